"""The pieces of a checkpoint that each variable of the model could be."""

import difflib
from collections.abc import Mapping
from dataclasses import replace

import tensorflow as tf

from tfmigrate.checkpoints.contents import Contents, tf1_cell
from tfmigrate.checkpoints.names import ROLES, roles_differ
from tfmigrate.checkpoints.targets import Target, tf_variable
from tfmigrate.errors import CannotRun
from tfmigrate.parity.layouts import Piece, Source, pieces_for, role_of


def spelled(piece: Piece) -> str:
    """How `match` names a piece: `w`, `w.T` or `w[0:3]`."""
    if piece.is_natural:
        return str(piece.keys[0])
    return piece.keys[0] + (f"[{piece.rows[0]}:{piece.rows[1]}]" if piece.rows else ".T")


class Candidates:
    def __init__(self, sources: list[Source], contents: Contents) -> None:
        self.sources, self._tensors, self._counters = sources, contents.tensors, contents.counters
        self._by_name = {source.name: source for source in sources}
        self._cache: dict[tuple, list[Piece]] = {}

    def likely(self, target: Target) -> list[Piece]:
        """Those that need no word from the user: not turned or cut by hand, nor in another role.

        They have no shape yet, so that a `[1, n]` and an `[n]` variable are seen to compete.
        """
        role, dtype = role_of(target.name), tf_variable(target.variable).dtype
        key = (target.shape, role if role in ROLES else "", str(target.cell), dtype)
        if key not in self._cache:
            pieces = [piece for piece in self.possible(target) if self._is_likely(target, piece)]
            self._cache[key] = [replace(piece, shape=()) for piece in pieces]
        if target.shape:
            return self._cache[key]
        # Most checkpoints have a counter to spare, so being the only one says nothing.
        unnamed = {name for name in self._counters if role_of(name).casefold() not in target.words}
        return [piece for piece in self._cache[key] if piece.keys[0] not in unnamed]

    def possible(self, target: Target, sources: list[Source] | None = None) -> list[Piece]:
        kind = _kind_of(tf_variable(target.variable).dtype)
        return [
            piece
            for piece in pieces_for(target.shape, target.name, target.cell, sources or self.sources)
            if _kind_of(self._tensors[piece.keys[0]].dtype) == kind != _kind_of(tf.string)
        ]

    def explicit(self, target: Target, wanted: str) -> Piece:
        wanted = wanted.removesuffix(":0")
        name = wanted if wanted in self._tensors else wanted.removesuffix(".T").rpartition("[")[0]
        name = name or wanted.removesuffix(".T")
        if name not in self._tensors:
            raise CannotRun(
                f"match: the checkpoint has no {wanted}{nearest(wanted, self._tensors)}"
            )
        # A GRU's variables are cut from two tensors.
        names = dict.fromkeys([name, name.replace("gates/", "candidate/")])
        sources = [self._named(each, target) for each in names if each in self._tensors]
        for piece in self.possible(target, sources):
            if spelled(piece) == wanted:
                return piece
        others = " or ".join(spelled(p) for p in self.possible(target, sources))
        raise CannotRun(
            f"match: {target.label} {target.shape} cannot be {wanted}, which is "
            f"{self._tensors[name].dtype.name} {self._tensors[name].shape}"
            + (f". It could be {others}" if others else "")
        )

    def _named(self, name: str, target: Target) -> Source:
        """To map a tensor onto a Keras cell is to say that it is of the TF1 cell of that kind."""
        source = self._by_name.get(name) or Source(name, name, self._tensors[name].shape)
        if target.cell and not source.cell and source.shape:
            return replace(source, cell=tf1_cell(target.cell["kind"]))
        return source

    def _is_likely(self, target: Target, piece: Piece) -> bool:
        source = self._by_name[piece.keys[0]]
        if piece.gates:
            return True
        # The gates of a hand-written cell may be in any order.
        if target.cell and not source.cell:
            return False
        # A 1x7 convolution is not a 7x1 one.
        if len(source.shape) == len(target.shape) > 2 and source.shape != target.shape:
            return False
        return piece.is_natural and not roles_differ(target.name, source.name)


def _kind_of(dtype: tf.DType) -> tuple[bool, ...]:
    return dtype.is_floating, dtype.is_integer, dtype.is_complex, dtype.is_bool


def nearest(name: str, names: Mapping[str, object]) -> str:
    close = difflib.get_close_matches(name, list(names), n=5, cutoff=0.3)
    return f". Nearest: {', '.join(close)}" if close else ""
