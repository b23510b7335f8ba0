"""The variables stage: the same variables exist, and the same ones train."""

from __future__ import annotations

from tfmigrate.parity.diagnosis import variables as causes
from tfmigrate.parity.findings import Findings
from tfmigrate.parity.holding import Holder
from tfmigrate.parity.matching import Matcher
from tfmigrate.parity.open_step import OpenStep, Part
from tfmigrate.parity.verdict import Divergence
from tfmigrate.recording.listener import GradientCall
from tfmigrate.recording.timeline import Timeline


class StructureJudge:
    def __init__(
        self, timeline: Timeline, matcher: Matcher, holder: Holder, findings: Findings
    ) -> None:
        self._timeline, self._matcher = timeline, matcher
        self._holder, self._findings = holder, findings

    def judge_call(self, step: OpenStep, parts: list[Part], call: GradientCall) -> None:
        self.require_counterparts(step, [key for part in parts for key in part.gradients], call)
        links = self._matcher.links
        for variable in call.variables:
            if variable not in links:
                gap = f"the legacy program has no variable of shape {variable.shape} for it"
                self._holder.report(step.index, "variables", variable, gap, causes.extra())
        for variable in call.disconnected:
            if any(part.owes(variable, links) for part in parts):
                gap = "its gradient is None in the port"
                self._holder.report(step.index, "variables", variable, gap, causes.disconnected())

    def require_all_gradients(self, step: OpenStep) -> None:
        for variable in step.owed(self._matcher.links)[:1]:
            gap = "the legacy program trains it, and the port takes no gradient for it"
            diagnosis = causes.not_trained(variable)
            self._holder.report(step.index, "variables", variable, gap, diagnosis)

    def require_state(self, step: OpenStep, changed: list[int]) -> None:
        # Beside a model of arrays, a scalar is a running average for the log, or a setting.
        has_scalars = any(step.before[key].ndim == 0 for key in step.trained)
        state = [
            key
            for key in changed
            if (step.before[key].ndim or has_scalars) and not self._matcher.is_auxiliary(key)
        ]
        self.require_counterparts(step, state)

    def require_counterparts(
        self, step: OpenStep, keys: list[int], call: GradientCall | None = None
    ) -> None:
        matcher = self._matcher
        if matcher.link_late(matcher.uncovered(keys)):
            self._holder.take_hold(step.index, is_untouched=False)
        lacking = matcher.uncovered(keys)
        if not lacking:
            return
        key = lacking[0]
        gap = f"the port has no variable of shape {step.before[key].shape} for it"
        port_location = call.location if call else None
        links, trained = matcher.links, call.variables if call else []
        spare = next((v for v in trained if v not in links or not links[v].is_natural), None)
        if spare:
            gap += f", and a spare one of shape {spare.shape}"
            port_location = spare.description["location"]
        label, location = matcher.legacy_label(key), self._timeline.variables[key]["location"]
        self._findings.add(
            Divergence(step.index, "variables", label, location, port_location, gap),
            lambda: causes.missing(spare, key in step.trained),
        )
