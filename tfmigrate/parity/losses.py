"""The loss stage."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from tfmigrate.parity import tolerances
from tfmigrate.parity.compare import share_of_tolerance
from tfmigrate.parity.diagnosis.data import inputs_found
from tfmigrate.parity.diagnosis.evidence import LossEvidence, Node
from tfmigrate.parity.diagnosis.loss import diagnose_loss
from tfmigrate.parity.findings import Findings
from tfmigrate.parity.matching import Matcher
from tfmigrate.parity.open_step import OpenStep, Part
from tfmigrate.parity.replay import Replay
from tfmigrate.parity.verdict import Divergence
from tfmigrate.recording.listener import GradientCall
from tfmigrate.recording.timeline import Timeline

EVIDENCE_STEPS = 4


class LossJudge:
    def __init__(
        self, timeline: Timeline, matcher: Matcher, replay: Replay, findings: Findings
    ) -> None:
        self._timeline, self._replay, self._findings = timeline, replay, findings
        self._matcher = matcher
        self._largest: dict[object, float] = defaultdict(float)
        self._inputs_seen: dict[object, set[int]] = {}
        self._evidence: LossEvidence | None = None
        self._evidence_key: object = None
        self._awaited: Part | None = None
        self.port_op_types: dict[int, list[str]] = {}

    def agrees(
        self, step: OpenStep, parts: list[Part], expected: float, call: GradientCall
    ) -> bool:
        part = parts[0]
        key, index = _key(part), part.step["index"]
        self._largest[key] = max(self._largest[key], abs(expected))
        share = self._share(step, parts, expected, call.loss)
        self._findings.measure(index, "loss", "loss", share)
        self._awaited = None if key in self._inputs_seen else part
        if share > 1:
            self._note_difference(step, part, expected, call)
        return share <= 1

    def wants_forward_pass(self) -> bool:
        return self._awaited is not None

    def forward_pass(self, nodes: list[Node], random_input: bool) -> None:
        part, self._awaited = self._awaited, None
        assert part is not None
        if self._evidence and not self._evidence.port_forward:
            self._evidence.port_forward = nodes
            self._evidence.port_input_is_random = random_input
        if _key(part) not in self._inputs_seen:
            self._inputs_seen[_key(part)] = inputs_found(part.step["batch"], nodes)
            self.port_op_types.setdefault(part.plan["id"], []).extend(n["type"] for n in nodes)

    def _share(self, step: OpenStep, parts: list[Part], expected: float, actual: float) -> float:
        def share(sensitivity: float) -> float:
            tolerance = tolerances.loss(expected, sensitivity, self._largest[_key(parts[0])])
            return share_of_tolerance(expected, actual, tolerance)

        # The sensitivity costs a pass over all weights, and most losses pass easily without it.
        if share(0.0) < 0.1:
            return share(0.0)
        gradients = step.dense_gradients(parts).items()
        effects = [tolerances.norm(step.before[key] * gradient) for key, gradient in gradients]
        return share(float(np.linalg.norm(effects)))

    def _note_difference(
        self, step: OpenStep, part: Part, expected: float, call: GradientCall
    ) -> None:
        if self._evidence is None:
            self._evidence = evidence = LossEvidence(
                plan=part.plan,
                batch=part.step["batch"],
                inputs_seen=self._inputs_seen.get(_key(part)),
                draws=self._replay.mismatches(part.step["draws"]),
                variables=self._timeline.variables,
                is_out_of_order=step.is_out_of_order(part, call, self._matcher.links),
                legacy_shuffles=bool(self._timeline.shuffle_seeds),
            )
            self._evidence_key, self._awaited = _key(part), part
            divergence = Divergence(
                part.step["index"],
                "loss",
                legacy_location=part.locations["location"],
                port_location=call.loss_location,
                gap=f"loss {call.loss:.7g} in the port, {expected:.7g} in the legacy program",
            )
            self._findings.add(divergence, lambda: diagnose_loss(evidence))
        if _key(part) == self._evidence_key and len(self._evidence.losses) < EVIDENCE_STEPS:
            weights = {key: step.before[key] for key in part.gradients}
            self._evidence.add(expected, call.loss, weights)


def _key(part: Part) -> object:
    return part.plan["id"], id(part.locations)
