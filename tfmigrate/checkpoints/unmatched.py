"""The error for a matching that is not complete, with the arguments that would complete it."""

from collections import Counter

from tfmigrate.checkpoints.candidates import Candidates, spelled
from tfmigrate.checkpoints.evidence import Matching
from tfmigrate.checkpoints.names import natural_order
from tfmigrate.checkpoints.targets import Target
from tfmigrate.errors import CannotRun
from tfmigrate.parity.assignments import assignments
from tfmigrate.parity.layouts import Piece, Source, covers

SHOWN = 6


class UnmatchedVariables(CannotRun):
    """`match` and `ignore` are the proposal that the message shows. Nothing supports it."""

    match: dict[str, str | None]
    ignore: list[str]


def require_complete(
    matching: Matching, candidates: Candidates, needed: list[Source], given: dict[str, str | None]
) -> None:
    linked = [link.piece for link in matching.links.values()]
    whole = {key for piece in linked if not piece.rows for key in piece.keys}
    left = [source for source in needed if source.name not in whole and not covers(linked, source)]
    if not matching.open and not left:
        return
    options = {
        target: sorted(
            pieces or (candidates.possible(target, left) if left else []),
            key=lambda piece: natural_order(piece.keys[0]),
        )
        for target, pieces in matching.open.items()
    }
    proposal = _proposal(options)
    proposed = linked + [piece for piece in proposal.values() if piece]
    spare = [source for source in left if not covers(proposed, source)]
    lines = ["the model and the checkpoint do not match up, so nothing was loaded."]
    lines += [_describe(target, pieces, matching) for target, pieces in options.items()]
    lines += [f"  {source.name} {source.shape} has no place in the model" for source in spare]
    match = given | {t.label: spelled(piece) if piece else None for t, piece in proposal.items()}
    ignore = [source.name for source in spare]
    if proposal:
        lines += [
            "Check this map against the TF1 code, and pass it. None leaves a variable as it is."
        ]
        lines += ["  match={", *(f"      {k!r}: {v!r}," for k, v in match.items()), "  },"]
    if ignore:
        lines += ["To leave tensors out on purpose, add them to `ignore`.", f"  ignore={ignore!r},"]
    error = UnmatchedVariables("\n".join(lines))
    error.match, error.ignore = match, ignore
    raise error


def _proposal(options: dict[Target, list[Piece]]) -> dict[Target, Piece | None]:
    """Variables with the same candidates take them in turn."""
    turns: Counter[tuple[Piece, ...]] = Counter()
    choices: list[list[Piece | None]] = []
    for pieces in map(tuple, options.values()):
        choices.append([*pieces[turns[pieces] :][:SHOWN], None])
        turns[pieces] += 1
    chosen = next(assignments(choices, lambda _: True), [None] * len(choices))
    return dict(zip(options, chosen, strict=True))


def _describe(target: Target, pieces: list[Piece], matching: Matching) -> str:
    subject = f"  {target.label} {target.shape}"
    if target.name not in (target.label, "Variable"):
        subject += f", named {target.name},"
    if getattr(target.layer, "reset_after", False) and not pieces:
        return f"{subject} matches nothing: TF1's GRU cell is GRU(reset_after=False)"
    if not pieces:
        return f"{subject} matches nothing in the checkpoint"
    shown = " or ".join(spelled(piece) for piece in pieces[:SHOWN])
    more = f" or {len(pieces) - SHOWN} more" if len(pieces) > SHOWN else ""
    doubt = "; names and data flow disagree" if target in matching.crossed else ""
    return f"{subject} could be {shown}{more}{doubt}"
