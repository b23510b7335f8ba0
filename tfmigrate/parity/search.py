"""When the first steps differ, perhaps the variables were matched wrongly.

The likeliest other matching is simply run again. Less likely ones are tried out on the following
steps of the same run, one matching a step, and run again only if a step agrees.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator

from tfmigrate.parity import tolerances
from tfmigrate.parity.findings import Findings
from tfmigrate.parity.matching import Links, Matcher, Pins, to_pins
from tfmigrate.parity.open_step import Compared, OpenStep
from tfmigrate.recording.format import Event
from tfmigrate.recording.listener import GradientCall

# Variables that start alike, such as zero biases, may take a step or two to show a mix-up.
EARLY_STEPS = 3
# Steps left to the original matching, to gather evidence on its difference.
EVIDENCE_STEPS = 3


class Search:
    def __init__(self, matcher: Matcher, tried: list[Pins]) -> None:
        self._matcher, self._tried = matcher, tried
        self._alternatives: Iterator[Links] = iter(())
        self._original: Links | None = None
        self._plan: Event | None = None
        self._is_considered = False
        self._countdown = 0
        self._agreements: list[bool] | None = None
        self._is_exhausted = False
        self.retry: Pins | None = None

    @property
    def is_running(self) -> bool:
        return self._original is not None

    def consider(self, step: OpenStep, findings: Findings, plan_runs: int) -> bool:
        """After each step. Returns whether to stop, and run again with `retry`."""
        first = findings.first("init", "update", "output")
        if first and not self._is_considered:
            self._is_considered = True
            if plan_runs <= EARLY_STEPS and step.calls:
                self.propose_by_use(step.plan, step.calls)
                self._plan, self._countdown = step.plan, EVIDENCE_STEPS
                self._alternatives = self._untried(step.plan, step.calls)
                self._countdown *= first.divergence.stage in ("loss", "gradient")
        elif self._countdown:
            self._countdown -= 1
            candidates = [] if self._countdown else list(self._alternatives)
            if candidates:
                self._original, self._alternatives = self._matcher.links, iter(candidates)
        return self.retry is not None

    def propose_by_use(
        self, plan: Event, calls: list[GradientCall], trained: Collection[int] = ()
    ) -> None:
        """`trained` are the legacy variables that the calls are for, if not all of the step's."""
        likeliest = next(self._matcher.alternatives(plan, calls, trained or plan["trained"]), None)
        if likeliest is not None and self._is_untried(likeliest):
            self.retry = to_pins(likeliest)

    def next_trial(self, plan: Event) -> None:
        self._agreements = None
        if plan is self._plan:
            links = next(self._alternatives, None)
            self._is_exhausted = links is None
            if links is not None:
                self._matcher.links, self._agreements = links, []

    def judge_trial(self, expected: float | None, actual: float, compared: list[Compared]) -> None:
        if self._agreements is not None:
            largest = max(one.size for one in compared)
            gaps = [tolerances.relative_gap(one.expected, one.actual, largest) for one in compared]
            is_close = expected is None or math.isclose(expected, actual, rel_tol=1e-4)
            self._agreements.append(is_close and max(gaps) < 100 * tolerances.GRADIENT)

    def has_ended(self) -> bool:
        if self._agreements and all(self._agreements):
            self.retry = to_pins(self._matcher.links)
        return self.retry is not None or self._is_exhausted

    def finish(self) -> None:
        if self._original is not None:
            self._matcher.links = self._original

    def _untried(self, plan: Event, calls: list[GradientCall]) -> Iterator[Links]:
        seen: list[Links] = []
        for links in self._matcher.alternatives(plan, calls, plan["trained"]):
            if links not in seen and self._is_untried(links):
                seen.append(links)
                yield links

    def _is_untried(self, links: Links) -> bool:
        return links != self._matcher.links and to_pins(links) not in self._tried
