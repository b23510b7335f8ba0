"""The verdict on a finished lock step, with all that it does not cover."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tfmigrate.parity.diagnosis import variables as causes
from tfmigrate.parity.findings import Finding
from tfmigrate.parity.lockstep import LockStep
from tfmigrate.parity.verdict import Divergence, StepTimes, Verdict
from tfmigrate.recording.format import Event

RATE_CLOSENESS = 1e-4


def conclude(run: LockStep) -> Verdict:
    matcher, timeline = run.matcher, run.timeline
    unchecked_rates = [] if timeline.is_finished else list(_check_rates(run))
    verdict = Verdict(
        "equivalent",
        run.steps,
        margin=min(run.findings.margin, 1e30) if run.steps else None,
        legacy_faults=list(timeline.faults),
        notes=[*run.notes, *_notes(run)],
        matches=[(matcher.label(v), matcher.port_label(v)) for v in matcher.links],
        legacy_times=StepTimes(
            timeline.upcoming.get("seconds"), timeline.upcoming.get("traces", 0)
        ),
        port_times=StepTimes(run.clock.median(), run.traces),
        history=run.findings.history(),
    )
    first = run.findings.first()
    if run.findings.has("variables") or (run.steps and not first):
        matcher.check_explicit_names()
    if first:
        return _diverged(verdict, first)
    reason = run.undecided or _why_nothing_was_compared(run)
    if reason:
        return replace(verdict, verdict="inconclusive", reason=reason)
    verdict.not_covered = [*_later_steps(run), *unchecked_rates, *_unseen(run)]
    return verdict


def _diverged(verdict: Verdict, finding: Finding) -> Verdict:
    divergence, diagnosis = finding.divergence, finding.diagnose()
    if diagnosis and diagnosis.is_undecidable:
        reason = f"At step {divergence.step}, {diagnosis.cause} {diagnosis.fix}"
        return replace(verdict, verdict="inconclusive", steps=divergence.step, reason=reason)
    if diagnosis:
        divergence = replace(
            divergence,
            stage=diagnosis.stage or divergence.stage,
            gap=diagnosis.gap or divergence.gap,
            legacy_location=diagnosis.legacy_location or divergence.legacy_location,
            port_location=diagnosis.port_location or divergence.port_location,
            cause=diagnosis.cause,
            fix=diagnosis.fix or None,
            diagnosis=diagnosis.name or None,
        )
    return replace(verdict, verdict="diverged", steps=max(verdict.steps, 1), divergence=divergence)


def _why_nothing_was_compared(run: LockStep) -> str | None:
    if run.steps:
        return None
    if not run.timeline.plans:
        return "The legacy program ended without a training step, so there is nothing to compare"
    return (
        "The port ended without taking a gradient of its variables with tf.GradientTape. Does it "
        "train when it is run with these arguments, and without a Session?"
    )


def _later_steps(run: LockStep) -> Iterator[str]:
    timeline = run.timeline
    if not timeline.is_finished:
        is_stored = timeline.at_end and run.settings.steps != run.steps
        advice = "Record it with more --steps" if is_stored else "--steps all compares them"
        yield f"Steps after the first {run.steps}: the legacy program trains on. {advice}."


def _unseen(run: LockStep) -> Iterator[str]:
    if not run.wants_outputs:
        yield "What evaluation and prediction return."
    untrained = [
        run.matcher.legacy_label(key)
        for key, legacy in run.timeline.variables.items()
        if legacy["trainable"] and not run.matcher.is_auxiliary(key)
        if not any(key in plan["variables"] for plan in run.timeline.plans.values())
        if legacy["replaces"] is None and run.matcher.uncovered([key])
    ]
    unmatched = run.matcher.uncovered(sorted(run.timeline.changed))
    scalars = [run.matcher.legacy_label(k) for k in unmatched if not run.matcher.is_auxiliary(k)]
    if scalars:
        yield f"Scalars that change, and that the port lacks: {', '.join(scalars)}."
    if untrained:
        yield f"Variables that no compared step used, and the port lacks: {', '.join(untrained)}."


def _notes(run: LockStep) -> Iterator[str]:
    if run.replay.restarted and not run.replay.is_stuck:
        yield (
            f"The draw at {run.replay.restarted['location']} repeats an earlier one: a seeded op "
            "starts again in every trace. Draw from one tf.random.Generator made outside."
        )


def _check_rates(run: LockStep) -> Iterator[str]:
    """Compare schedules beyond the compared steps, and name the rates that cannot be."""
    for plan in run.timeline.plans.values():
        for index, legacy in enumerate(plan["optimizers"]):
            variable = next(
                (v for v, p in run.matcher.links.items() if p.keys[0] in legacy["variables"]), None
            )
            port = variable.optimizer() if variable and variable.optimizer else {}
            if not (legacy["rate_varies"] or "schedule" in port):
                continue
            table = _table(run, plan, index)
            is_in_step = variable and port.get("iterations") == run.updates.evidence[variable].steps
            if table and "schedule" in port and is_in_step and variable:
                _compare_schedule(run, table, port, legacy["location"], variable.update_location)
            else:
                yield (
                    f"The learning rate of the optimizer at {legacy['location']} can change, and "
                    f"was not compared after step {run.steps}.{_first_change(table, run.steps)}"
                )


def _table(run: LockStep, plan: Event, index: int) -> list[tuple[int, float]]:
    for table in run.timeline.schedules:
        if (table["plan"], table["optimizer"]) == (plan["id"], index):
            return list(zip(table["steps"], table["rates"], strict=True))
    legacy = plan["optimizers"][index]
    is_constant = not legacy["rate_varies"] and legacy.get("rate")
    return [(2**power - 1, legacy["rate"]) for power in range(21)] if is_constant else []


def _compare_schedule(
    run: LockStep,
    table: list[tuple[int, float]],
    port: dict[str, Any],
    legacy_location: str | None,
    port_location: str | None,
) -> None:
    largest = max(abs(rate) for _, rate in table)
    for step, rate in table:
        actual = port["schedule"](step)
        if step >= run.steps and not math.isclose(
            rate, actual, rel_tol=RATE_CLOSENESS, abs_tol=1e-6 * largest
        ):
            gap = (
                f"the {run.steps} compared steps agree, but by step {step} the rate is "
                f"{actual:.6g} in the port and {rate:.6g} in the legacy program"
            )
            divergence = Divergence(step, "update", None, legacy_location, port_location, gap)
            run.findings.add(divergence, causes.later_schedule)
            return


def _first_change(table: list[tuple[int, float]], steps: int) -> str:
    known = [rate for step, rate in table if step < steps]
    later = [(step, rate) for step, rate in table if known and step >= steps and rate != known[-1]]
    return f" By step {later[0][0]} the legacy rate is {later[0][1]:.6g}." if later else ""
