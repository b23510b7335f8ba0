"""What each stage keeps, in bounded memory, so that a difference can be explained afterwards."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tfmigrate.parity.layouts import Piece
from tfmigrate.parity.open_step import OpenStep
from tfmigrate.parity.replay import Mismatches
from tfmigrate.recording.fingerprint import sample
from tfmigrate.recording.format import Event

Node = dict[str, Any]

DENSE_GLOBAL_NORM = "clip_by_global_norm of dense gradients"
FOLLOWED_ELEMENTS = 96
# An optimizer can be simulated only from its first step, so this many steps are kept whole.
FOLLOWED_STEPS = 300
STEPS_AFTER_DIFFERENCE = 8


@dataclass
class LossEvidence:
    step: int
    plan: Event
    batch: list[dict[str, Any]]
    inputs_seen: set[int] | None
    """The inputs that the port was seen to share at the first step, or None if this is it."""
    draws: Mismatches
    variables: dict[int, Event]
    is_out_of_order: bool
    legacy_shuffles: bool
    port_forward: list[Node] = field(default_factory=list)
    port_input_is_random: bool = False
    losses: list[tuple[float, float]] = field(default_factory=list)
    penalties: list[dict[int, tuple[int, float, float]]] = field(default_factory=list)
    """For each of those steps and each variable: its rank, sum of squares and sum of sizes."""

    def add(self, legacy: float, port: float, weights: dict[int, np.ndarray]) -> None:
        self.losses.append((legacy, port))
        self.penalties.append(
            {
                key: (
                    w.ndim,
                    float(np.square(w, dtype=float).sum()),
                    float(np.abs(w).sum(dtype=float)),
                )
                for key, w in weights.items()
            }
        )


@dataclass
class GradientEvidence:
    first_pass: LossEvidence | None
    """Both forward passes at the first step."""
    samples: dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]] = field(default_factory=dict)
    """By variable: the legacy gradient, the port's, and the weights."""


@dataclass
class StateEvidence:
    label: str
    plan: Event
    before: np.ndarray
    expected: np.ndarray
    actual: np.ndarray


@dataclass
class Change:
    """One step of a few elements of one variable."""

    weights: np.ndarray
    expected: np.ndarray
    actual: np.ndarray
    rate: float | None
    gradient: np.ndarray | None = None
    repeats: np.ndarray | None = None
    """How often the port's sparse gradient holds each element's row."""
    norms: dict[str, float] = field(default_factory=dict)
    """By the kind of clipping that goes by each."""


class UpdateEvidence:
    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.steps = 0
        self.first_difference: int | None = None
        self.is_from_start = True
        self.optimizer: dict[str, Any] | None = None
        self.is_sparse = False
        self._elements: np.ndarray | None = None
        self._gradient: tuple[np.ndarray, list[np.ndarray], dict[str, float]] | None = None

    def add_gradient(
        self, gradient: np.ndarray, rows: list[np.ndarray], norms: dict[str, float]
    ) -> None:
        self._gradient = gradient, rows, norms

    def add_change(
        self,
        step: OpenStep,
        piece: Piece,
        before: np.ndarray,
        expected: np.ndarray,
        actual: np.ndarray,
    ) -> None:
        self.steps += 1
        gradient, self._gradient = self._gradient, None
        if self.first_difference is None and len(self.changes) >= FOLLOWED_STEPS:
            self.changes, self.is_from_start = self.changes[-1:], False
        first = self.first_difference
        if first is not None and len(self.changes) > first + STEPS_AFTER_DIFFERENCE:
            return
        if self._elements is None:
            self._elements = _telling_elements(before, expected, actual)
        old, new, got = (a.take(self._elements).astype(float) for a in (before, expected, actual))
        change = Change(old, new - old, got - old, self._note_optimizer(step, piece.keys[0]))
        if gradient:
            dense, rows, change.norms = gradient
            change.gradient = dense.take(self._elements).astype(float)
            if rows:
                counts = np.bincount(rows[0], minlength=len(dense))
                change.repeats = counts[self._elements // (dense.size // len(dense))]
        self.changes.append(change)

    def mark_difference(self) -> None:
        self.first_difference = len(self.changes) - 1

    def _note_optimizer(self, step: OpenStep, key: int) -> float | None:
        self.is_sparse = any(len(part.gradients.get(key, ())) == 2 for part in step.parts)
        for event, plan in step.events:
            for optimizer, rate in zip(plan["optimizers"], event["rates"], strict=False):
                if key in optimizer["variables"]:
                    self.optimizer = optimizer
                    return rate
        return None


def _telling_elements(before: np.ndarray, expected: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Some spread evenly, those that move most, and those that differ most."""
    count = FOLLOWED_ELEMENTS
    if before.size <= 3 * count:
        return np.arange(before.size)
    pool = sample(np.arange(before.size), 100_000)
    new = expected.take(pool).astype(float)
    extremes = [np.argsort(-np.abs(new - other.take(pool)))[:count] for other in (before, actual)]
    return np.unique(np.concatenate([sample(pool, count), *(pool[order] for order in extremes)]))
