"""What became of every tensor of a checkpoint."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tfmigrate.parity.layouts import Piece, Shape

Outcome = Literal["weight", "slot", "step", "dropped"]


@dataclass(frozen=True)
class Entry:
    name: str
    shape: Shape
    outcome: Outcome
    destinations: tuple[str, ...] = ()
    detail: str = ""
    """The evidence for the match and any change of layout, or why it was dropped."""


@dataclass(frozen=True)
class Account:
    prefix: Path
    tensors: dict[str, Entry]
    untouched: tuple[str, ...]
    """The variables of the model that `match` left as they were."""
    step: int | None
    """What the optimizer's `iterations` was set to."""

    def __str__(self) -> str:
        width = max(map(len, self.tensors), default=0)
        lines = [f"{self.prefix}: {len(self.tensors)} tensors"]
        for name, entry in self.tensors.items():
            fate = f"-> {', '.join(entry.destinations)}" if entry.destinations else "dropped"
            lines.append(f"  {name:{width}}  {fate}" + f" ({entry.detail})" * bool(entry.detail))
        return "\n".join(lines + [f"  left as it was: {label}" for label in self.untouched])


def layout_changes(piece: Piece) -> list[str]:
    changes = {
        "gates reordered": piece.gates in ("lstm", "gru"),
        "split by rows": piece.rows is not None,
        "transposed": piece.transposed,
        f"forget bias {piece.forget_bias:g} added": piece.forget_bias != 0,
    }
    return [change for change, applies in changes.items() if applies]
