"""Judges two free runs of a pair by what float32 round-off can explain."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tfmigrate.pairs.catalog import Pair
from tfmigrate.pairs.datasets import Arrays
from tfmigrate.pairs.training import Run
from tfmigrate.parity.compare import share_of_tolerance
from tfmigrate.parity.verdict import Divergence, Stage, Verdict

EPSILON = float(np.finfo(np.float32).eps)
# A value passes through a few dozen roundings on its way through one step, counting the levels
# of its sums. Each is allowed a whole unit in the last place, and all may fall the same way.
ROUNDINGS_PER_STEP = 32


def relative_tolerance(steps: int | np.ndarray) -> np.ndarray:
    """The steps round independently of each other, so their errors add up as a random walk."""
    return ROUNDINGS_PER_STEP * EPSILON * np.sqrt(steps)


def loss_tolerance(losses: np.ndarray) -> np.ndarray:
    return relative_tolerance(np.arange(1, len(losses) + 1)) * np.abs(losses)


class Finding(NamedTuple):
    """How one quantity compares, and where to put the blame if `share` is above 1."""

    share: float
    divergence: Divergence


@dataclass
class Result:
    pair: Pair
    tf1: Run
    tf2: Run
    verdict: Verdict
    shares: dict[Stage, float]
    """The largest error as a share of its tolerance: "loss", "update" (parameters), "output"."""


def compare(pair: Pair, tf1: Run, tf2: Run) -> Result:
    steps = min(len(tf1.losses), len(tf2.losses))
    findings = list(_findings(pair, tf1, tf2))
    shares: dict[Stage, float] = {}
    for share, divergence in findings:
        shares[divergence.stage] = max(share, shares.get(divergence.stage, 0.0))
    faults = [finding.divergence for finding in findings if finding.share > 1]
    first = min(faults, key=lambda divergence: divergence.step, default=None)

    verdict = Verdict("diverged" if first else "equivalent", steps, first)
    verdict.margin = max(shares.values(), default=None)
    if not steps:
        verdict = Verdict("inconclusive", steps, reason="no step was trained")
    elif first and not any(np.isfinite(run.losses[: first.step + 1]).all() for run in (tf1, tf2)):
        reason = f"the loss is not finite on either side by step {first.step}; scale the data"
        verdict = Verdict("inconclusive", first.step, reason=reason)
    elif first and first.step >= (pair.stable_steps or np.inf) and verdict.margin != np.inf:
        reason = (
            f"the sides agree for {first.step} steps and then part, as correct runs of a network "
            f"can once it magnifies round-off; use --steps {pair.stable_steps} or fewer"
        )
        verdict = Verdict("inconclusive", first.step, reason=reason)
    return Result(pair, tf1, tf2, verdict, shares)


def _findings(pair: Pair, tf1: Run, tf2: Run) -> Iterator[Finding]:
    steps = len(tf1.losses)
    for name in sorted(_names(tf1) ^ _names(tf2)):
        yield Finding(np.inf, Divergence(0, "variables", name, gap="only one side has it"))
    yield _curve(None, tf1.losses, tf2.losses)
    yield from _finals("update", tf1.parameters, tf2.parameters, steps, pair.condition)
    for name, expected in tf1.outputs.items():
        if name.endswith("losses") and name in tf2.outputs:
            yield _curve(name, expected, tf2.outputs[name])
        else:
            yield from _finals("output", {name: expected}, tf2.outputs, steps, pair.condition)
    if pair.outside_solution:
        solution = pair.outside_solution(pair.load())
        for side, run in (("TF1", tf1), ("TF2", tf2)):
            for finding in _finals("update", solution, run.parameters, steps, pair.condition):
                finding.divergence.cause = f"the {side} side differs from scikit-learn"
                yield finding


def _names(run: Run) -> set[str]:
    return {*run.parameters, *run.outputs}


def _curve(name: str | None, expected: np.ndarray, actual: np.ndarray) -> Finding:
    if expected.shape != actual.shape:
        gap = f"{len(expected)} steps against {len(actual)}"
        return Finding(np.inf, Divergence(min(len(expected), len(actual)), "loss", name, gap=gap))
    tolerance = loss_tolerance(expected)
    share = share_of_tolerance(expected, actual, tolerance)
    if share <= 1:
        return Finding(share, Divergence(0, "loss", name))
    points = enumerate(zip(expected, actual, tolerance, strict=True))
    step = next(step for step, point in points if share_of_tolerance(*point) > 1)
    gap = f"{expected[step]:.8g} against {actual[step]:.8g}"
    return Finding(share, Divergence(step, "loss", name, gap=gap))


def _finals(
    stage: Stage, expected: Arrays, actual: Arrays, steps: int, condition: float
) -> Iterator[Finding]:
    """An element near zero is a difference of larger ones, so the largest one sets the scale."""
    for name, values in expected.items():
        if name in actual:
            tolerance = condition * relative_tolerance(steps) * np.max(np.abs(values))
            share = share_of_tolerance(values, actual[name], tolerance)
            gap = f"{share:.3g} times the tolerance"
            yield Finding(share, Divergence(max(steps - 1, 0), stage, name, gap=gap))
