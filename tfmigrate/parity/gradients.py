"""The gradient stage."""

from __future__ import annotations

import math
from collections import defaultdict, deque
from dataclasses import dataclass

import numpy as np

from tfmigrate.parity import tolerances
from tfmigrate.parity.diagnosis.evidence import GradientEvidence, LossEvidence
from tfmigrate.parity.diagnosis.gradient import diagnose_gradient
from tfmigrate.parity.findings import Findings
from tfmigrate.parity.matching import Matcher
from tfmigrate.parity.open_step import Compared, Part
from tfmigrate.parity.verdict import Divergence
from tfmigrate.recording.fingerprint import sample
from tfmigrate.recording.listener import GradientCall

# Kinks spoil some steps. A fault spoils more than this share of a window's steps.
WINDOW = 40
FAULTY_SHARE = 0.75


@dataclass
class Suspect:
    divergence: Divergence
    evidence: GradientEvidence
    share: float


class GradientJudge:
    def __init__(
        self, matcher: Matcher, findings: Findings, first_passes: dict[object, LossEvidence]
    ) -> None:
        self._matcher, self._findings = matcher, findings
        self._first_passes = first_passes
        self._factors: dict[object, float | None] = {}
        self._largest: dict[object, float] = defaultdict(float)
        self._windows: dict[object, deque[Suspect | None]] = defaultdict(
            lambda: deque(maxlen=WINDOW)
        )

    def judge(self, part: Part, call: GradientCall, compared: list[Compared]) -> None:
        key = part.key
        largest = max(self._largest[key], *(one.size for one in compared))
        self._largest[key] = largest
        limit = tolerances.GRADIENT_AT_KINKS if part.step["near_kink"] else tolerances.GRADIENT
        gaps = [tolerances.relative_gap(c.expected, c.actual, largest) for c in compared]
        evidence = None
        for one, gap in zip(compared, gaps, strict=True):
            label = self._matcher.label(one.variable)
            self._findings.measure(part.step["index"], "gradient", label, gap / limit)
            suspect = None
            if gap > tolerances.GRADIENT or self._is_rescaled(one, gap, largest):
                evidence = evidence or self._evidence(part, compared)
                suspect = Suspect(
                    _divergence(part, call, one, label), evidence, gap / tolerances.GRADIENT
                )
                if gap > limit:
                    self._report(suspect)
            window = self._windows[key, one.variable]
            window.append(suspect)
            if len(window) == WINDOW:
                self._judge_window(window)

    def finish(self) -> None:
        for window in self._windows.values():
            self._judge_window(window)

    def _is_rescaled(self, one: Compared, gap: float, largest: float) -> bool:
        """Even under the noise floor, a steady multiple of the right gradient is wrong."""
        is_small = gap and 0 < one.size < tolerances.NOISE_FLOOR * largest
        is_off = is_small and tolerances.distance(one.expected, one.actual) > 1e-3 * one.size
        factor, last = (
            _clean_factor(one, largest) if is_off else None,
            self._factors.get(one.variable),
        )
        self._factors[one.variable] = factor
        if factor is None or one.expected.size >= 4:
            return factor is not None
        return last is not None and math.isclose(factor, last, rel_tol=1e-3)

    def _judge_window(self, window: deque[Suspect | None]) -> None:
        suspects = [suspect for suspect in window if suspect]
        if len(suspects) > FAULTY_SHARE * len(window):
            self._report(suspects[0])
            for suspect in suspects:
                where = suspect.divergence
                self._findings.measure(where.step, "gradient", where.variable or "", suspect.share)

    def _report(self, suspect: Suspect) -> None:
        label = suspect.divergence.variable or ""
        self._findings.add(suspect.divergence, lambda: diagnose_gradient(suspect.evidence, label))

    def _evidence(self, part: Part, compared: list[Compared]) -> GradientEvidence:
        evidence = GradientEvidence(self._first_passes.get(part.key))
        for one in compared:
            arrays = (sample(one.expected), sample(one.actual), sample(one.weights))
            evidence.samples[self._matcher.label(one.variable)] = arrays
        return evidence


def _clean_factor(one: Compared, largest: float) -> float | None:
    expected, actual = (a.reshape(-1) / np.float64(one.size) for a in (one.expected, one.actual))
    factor = float(actual.dot(expected))
    is_mere_noise = factor == 0 and one.size < 1e-5 * largest
    is_clean = tolerances.norm(actual - factor * expected) < 0.01 * abs(factor - 1)
    return factor if abs(factor - 1) > 1e-3 and is_clean and not is_mere_noise else None


def _divergence(part: Part, call: GradientCall, one: Compared, label: str) -> Divergence:
    error, size = tolerances.norm(one.actual - one.expected), tolerances.norm(one.expected)
    return Divergence(
        part.step["index"],
        "gradient",
        label,
        part.locations["gradient_location"],
        call.location,
        gap=f"the loss agrees, but this gradient of norm {size:.3g} is off by {error:.3g}",
    )
