"""Why the same gradient moves a variable differently: find the rule that the port does follow."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from tfmigrate.parity.diagnosis import update_causes
from tfmigrate.parity.diagnosis.evidence import DENSE_GLOBAL_NORM, UpdateEvidence
from tfmigrate.parity.diagnosis.fitting import best_value, clean_multiple
from tfmigrate.parity.diagnosis.optimizers import CLIPPINGS, Rule, simulate
from tfmigrate.parity.diagnosis.update_patterns import diagnose_pattern
from tfmigrate.parity.findings import Diagnosis
from tfmigrate.parity.tolerances import EPSILON
from tfmigrate.recording.listener import WatchedVariable

# A hypothesis must leave no more than this share of the gap unexplained.
UNEXPLAINED = 0.05
COUNTERS = ((1, 1), (1, 2), (2, 2))
SWITCHES = (
    "nesterov",
    "centered",
    "rate_in_slot",
    "batch_rows_only",
    "bias_correction",
    "keeps_slots",
)
FITTED_SETTINGS = {
    "sgd": ("momentum",),
    "adam": ("epsilon", "beta1", "beta2"),
    "rmsprop": ("epsilon", "rho", "momentum"),
    "adagrad": ("accumulator",),
    "adadelta": ("epsilon", "rho"),
}

Misfit = Callable[[Rule], float]


def diagnose_update(variable: WatchedVariable, evidence: UpdateEvidence) -> Diagnosis | None:
    changes, start = evidence.changes, evidence.first_difference or 0
    expected = np.array([change.expected for change in changes])
    actual = np.array([change.actual for change in changes])
    noise = EPSILON * float(np.linalg.norm([change.weights for change in changes]))
    if not actual[start:].any():
        return update_causes.not_applied()
    factor = clean_multiple(expected, actual, noise)
    port = variable.optimizer() if variable.optimizer else None
    legacy = evidence.optimizer
    is_clipped = bool(legacy and legacy["clipping"]) or any((port or {}).get(k) for k in CLIPPINGS)
    if factor and actual.size > 1 and not is_clipped and start == 0:
        return update_causes.rate_factor(factor, changes[0].rate)
    found = _by_simulation(evidence, port, expected, actual, noise)
    return found or diagnose_pattern(evidence, is_clipped)


def _by_simulation(
    evidence: UpdateEvidence,
    port: dict[str, Any] | None,
    expected: np.ndarray,
    actual: np.ndarray,
    noise: float,
) -> Diagnosis | None:
    changes = evidence.changes
    if not evidence.is_from_start or any(change.gradient is None for change in changes):
        return None

    def misfit_to(target: np.ndarray) -> Misfit:
        return lambda rule: float(
            np.nan_to_num(np.linalg.norm(simulate(rule, changes) - target), nan=np.inf)
        )

    gap = float(np.linalg.norm(actual - expected))
    legacy = min(
        _legacy_rules(evidence, misfit_to(expected)), key=misfit_to(expected), default=None
    )
    if legacy is None or misfit_to(expected)(legacy) > 0.01 * np.linalg.norm(expected) + noise:
        return None
    # What the simulation misses on the legacy side, it misses on the port's too.
    misfit = misfit_to(actual - expected + simulate(legacy, changes))
    for candidates in (_declared_rules(legacy, port), _varied_rules(legacy, evidence, misfit)):
        rule = min(candidates, key=misfit, default=None)
        if rule and misfit(rule) <= min(UNEXPLAINED * gap + noise, 0.7 * gap):
            setting = _weightiest_setting(legacy, rule, evidence)
            return update_causes.differing_setting(setting, legacy, rule, port)
    return None


def _legacy_rules(evidence: UpdateEvidence, misfit: Misfit) -> Iterator[Rule]:
    description, count = evidence.optimizer, len(evidence.changes)
    if description is None:
        # Written by hand, and most likely plain gradient descent.
        rate = best_value(lambda rate: misfit(Rule("sgd", (rate,) * count)), 1e-7, 10)
        yield Rule("sgd", (rate,) * count)
        return
    rates = tuple(change.rate for change in evidence.changes if change.rate is not None)
    if description["rule"] is None or len(rates) < count:
        return
    rule = Rule.described_by(description, rates)
    rule = rule.but(batch_rows_only=evidence.is_sparse and rule.rule != "adam")
    if description["clipping"]:
        rule = _with_fitted_clipping(rule, description["clipping"], misfit)
    yield rule
    if rule.rule == "adam":
        yield from (rule.but(counter=counter) for counter in COUNTERS)
        yield rule.but(batch_rows_only=evidence.is_sparse)


def _declared_rules(legacy: Rule, port: dict[str, Any] | None) -> Iterator[Rule]:
    """What the port's optimizer says of itself, with all that its settings leave open."""
    if not port or port["rule"] is None:
        return
    steps = range(len(legacy.rates))
    schedules = [legacy.rates, *_mistimed(legacy.rates)]
    if "schedule" in port:
        schedules.append(tuple(port["schedule"](step) for step in steps))
    elif isinstance(port.get("rate"), float):
        schedules.append((port["rate"],) * len(steps))
    for rates, is_patched, counter in itertools.product(schedules, (False, True), COUNTERS):
        rule = Rule.described_by(port, rates).but(counter=counter)
        patches = {
            "clipping": rule.clipping or legacy.clipping,
            "accumulator": legacy.accumulator if rule.rule == "rmsprop" else rule.accumulator,
        }
        yield rule.but(**patches) if is_patched else rule


def _varied_rules(legacy: Rule, evidence: UpdateEvidence, misfit: Misfit) -> Iterator[Rule]:
    """The legacy rule with one thing changed, for ports that update by hand."""
    for switch in SWITCHES:
        yield legacy.but(**{switch: not getattr(legacy, switch)})
    yield from (legacy.but(rates=rates) for rates in _mistimed(legacy.rates))
    yield from (legacy.but(counter=counter) for counter in (*COUNTERS, (2, 1)))
    yield from (legacy.but(**{name: 0.0}) for name in ("momentum", "accumulator", "weight_decay"))
    yield legacy.but(clipping=None)
    if legacy.clipping:
        yield legacy.but(clipping=(DENSE_GLOBAL_NORM, legacy.clipping[1]))
    yield from (_with_fitted_clipping(legacy, kind, misfit) for kind in CLIPPINGS.values())
    yield from (legacy.but(rule=name) for name in FITTED_SETTINGS)
    for name in (*FITTED_SETTINGS[legacy.rule], "weight_decay"):
        yield _with_fitted(legacy, name, misfit)


def _with_fitted(rule: Rule, name: str, misfit: Misfit) -> Rule:
    is_decay = name in ("beta1", "beta2", "rho", "momentum")

    def changed(value: float) -> Rule:
        return rule.but(**{name: 1 - value if is_decay else value})

    return changed(best_value(lambda value: misfit(changed(value)), 1e-5 if is_decay else 1e-12, 1))


def _with_fitted_clipping(rule: Rule, kind: str, misfit: Misfit) -> Rule:
    limit = best_value(lambda limit: misfit(rule.but(clipping=(kind, limit))), 1e-4, 1e3)
    return rule.but(clipping=(kind, limit))


def _mistimed(rates: tuple[float, ...]) -> list[tuple[float, ...]]:
    """Frozen, a step ahead and a step behind."""
    ahead = rates[-1] ** 2 / rates[-2] if len(rates) > 1 and rates[-2] else rates[-1]
    return [(rates[0],) * len(rates), (*rates[1:], ahead), (rates[0], *rates[:-1])]


def _weightiest_setting(legacy: Rule, port: Rule, evidence: UpdateEvidence) -> str:
    """Of the settings that differ, the one with most effect up to the first differing step."""
    if legacy.rule != port.rule:
        return "rule"
    changes = evidence.changes[: (evidence.first_difference or 0) + 1]
    base = simulate(legacy, changes)

    def effect(name: str) -> float:
        changed = legacy.but(**{name: getattr(port, name)})
        return float(np.nan_to_num(np.linalg.norm(simulate(changed, changes) - base)))

    return max((field.name for field in fields(Rule)), key=effect)
