"""The ways in which a port may lay out the numbers that a TF1 variable holds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Shape = tuple[int, ...]

# TF1 orders an LSTM's gates input, candidate, forget, output; Keras swaps the middle two.
LSTM_ORDER = (0, 2, 1, 3)


@dataclass(frozen=True)
class Source:
    """A legacy variable, as far as matching needs it."""

    key: Any
    name: str
    shape: Shape
    cell: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Piece:
    """One port variable, cut from one legacy variable or, for a GRU, from two."""

    keys: tuple[Any, ...]
    shape: Shape
    rows: tuple[int, int] | None = None
    gates: str | None = None
    forget_bias: float = 0.0
    transposed: bool = False

    @property
    def is_natural(self) -> bool:
        """Whole, or split as Keras splits a cell, rather than cut or turned by hand."""
        return not self.transposed and (self.rows is None or self.gates is not None)

    def values(self, arrays: Mapping[Any, np.ndarray]) -> np.ndarray:
        """TF1 adds an LSTM's forget bias at run time; Keras keeps it in the variable."""
        result = self.cut(arrays)
        if self.forget_bias:
            units = result.size // 4
            result = result + np.repeat([0, self.forget_bias, 0, 0], units).astype(result.dtype)
        return result

    def cut(self, arrays: Mapping[Any, np.ndarray]) -> np.ndarray:
        """For what has a variable's layout but not its offset: gradients, changes and slots."""
        array = arrays[self.keys[0]]
        if self.gates == "lstm":
            gates = np.split(array, 4, axis=-1)
            array = np.concatenate([gates[index] for index in LSTM_ORDER], axis=-1)
        elif self.gates == "gru":
            reset, update = np.split(array, 2, axis=-1)
            array = np.concatenate([update, reset, arrays[self.keys[1]]], axis=-1)
        if self.rows:
            array = array[slice(*self.rows)]
        return (array.T if self.transposed else array).reshape(self.shape)

    def overlaps(self, other: Piece) -> bool:
        if set(self.keys).isdisjoint(other.keys):
            return False
        if self.rows is None or other.rows is None:
            return True
        return self.rows[0] < other.rows[1] and other.rows[0] < self.rows[1]


def pieces_for(
    shape: Shape, name: str, cell: Mapping[str, Any] | None, sources: list[Source]
) -> Iterator[Piece]:
    """Every piece that a port variable of this shape could be, in the order of `sources`."""
    for source in sources:
        if cell and source.cell and (cell["layout"], source.cell["layout"]) == ("keras", "tf1"):
            if cell["kind"] == source.cell["kind"]:
                yield from _cell_pieces(shape, role_of(name), source, sources)
        else:
            yield from _plain_pieces(shape, source)


def covers(pieces: list[Piece], source: Source) -> bool:
    own = [piece for piece in pieces if source.key in piece.keys]
    if any(piece.rows is None for piece in own):
        return True
    return bool(own) and sum(p.rows[1] - p.rows[0] for p in own if p.rows) == source.shape[0]


def role_of(name: str) -> str:
    """ "kernel" of "dense_1/kernel:0"."""
    return name.rpartition("/")[2].partition(":")[0]


def squeezed(shape: Shape | list[int]) -> Shape:
    return tuple(size for size in shape if size != 1)


def _plain_pieces(shape: Shape, source: Source) -> Iterator[Piece]:
    keys = (source.key,)
    if squeezed(shape) == squeezed(source.shape):
        yield Piece(keys, shape)
    if len(source.shape) != 2:
        return
    height, width = source.shape
    if shape == (width, height) and min(shape) > 1:
        yield Piece(keys, shape, transposed=True)
    # A weight matrix with its bias as a first or last row, or a cell's input and state rows.
    count = int(np.prod(shape)) // width if width else 0
    if 0 < count < height and squeezed(shape) == squeezed((count, width)):
        yield Piece(keys, shape, rows=(0, count))
        yield Piece(keys, shape, rows=(height - count, height))


def _cell_pieces(shape: Shape, role: str, source: Source, sources: list[Source]) -> Iterator[Piece]:
    assert source.cell is not None
    kind, keys, width = source.cell["kind"], [source.key], source.shape[-1]
    if kind == "gru":
        wanted = source.name.replace("gates/", "candidate/")
        later = sources[sources.index(source) :] + sources
        candidate = next((s for s in later if s.name == wanted != source.name), None)
        if candidate is None:
            return
        keys.append(candidate.key)
        width += candidate.shape[-1]
    if len(shape) != len(source.shape) or shape[-1] != width:
        return
    if len(shape) == 1:
        yield Piece(tuple(keys), shape, gates=kind, forget_bias=source.cell["forget_bias"])
        return
    height = source.shape[0]
    split = height - width // {"lstm": 4, "gru": 3, "rnn": 1}[kind]
    rows = (split, height) if role.startswith("recurrent") else (0, split)
    if shape[0] == rows[1] - rows[0]:
        yield Piece(tuple(keys), shape, rows=rows, gates=kind)
