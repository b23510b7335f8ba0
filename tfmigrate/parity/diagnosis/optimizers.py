"""TF1's and Keras's update rules in NumPy, run on recorded gradients to test a hypothesis."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from tfmigrate.parity.diagnosis.evidence import Change

CLIPPINGS = {
    "global_clipnorm": "clip_by_global_norm",
    "clipnorm": "clip_by_norm",
    "clipvalue": "clip_by_value",
}


@dataclass(frozen=True)
class Rule:
    """The defaults are TF1's."""

    rule: str
    rates: tuple[float, ...]
    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8
    momentum: float = 0.0
    rho: float = 0.9
    nesterov: bool = False
    centered: bool = False
    amsgrad: bool = False
    accumulator: float = 0.0
    weight_decay: float = 0.0
    """The share of each weight that one step removes."""
    clipping: tuple[str, float] | None = None
    rate_in_slot: bool = False
    batch_rows_only: bool = False
    bias_correction: bool = True
    keeps_slots: bool = True
    counter: tuple[int, int] = (1, 1)
    """Adam's count at the first step, and how much it grows each step."""

    def but(self, **settings: Any) -> Rule:
        return replace(self, **settings)

    @classmethod
    def described_by(cls, description: dict[str, Any], rates: tuple[float, ...]) -> Rule:
        names = {field.name for field in fields(cls)}
        settings = {k: v for k, v in description.items() if k in names and v is not None}
        settings["clipping"] = None
        if description["keras"]:
            settings["rate_in_slot"] = description["rule"] == "sgd"
            settings["weight_decay"] = settings.get("weight_decay", 0.0) * rates[0]
            for keyword, kind in CLIPPINGS.items():
                if description.get(keyword):
                    settings["clipping"] = (kind, description[keyword])
        elif description["rule"] == "rmsprop":
            settings["accumulator"] = 1.0
        return cls(**{**settings, "rates": rates})


def simulate(rule: Rule, changes: list[Change]) -> np.ndarray:
    size = changes[0].weights.size
    slots = np.zeros((3, size))
    slots[1] = rule.accumulator
    steps = []
    with np.errstate(all="ignore"):
        for index, change in enumerate(changes):
            gradient, earlier = _clipped(rule, change), slots.copy()
            step = _step(rule, index, gradient, slots) - rule.weight_decay * change.weights
            if rule.batch_rows_only:
                absent = gradient == 0
                slots[:, absent], step[absent] = earlier[:, absent], 0.0
            if not rule.keeps_slots:
                slots[:] = earlier
            steps.append(step)
    return np.array(steps)


def _clipped(rule: Rule, change: Change) -> np.ndarray:
    assert change.gradient is not None
    if rule.clipping is None:
        return change.gradient
    kind, limit = rule.clipping
    if kind == "clip_by_value":
        return np.clip(change.gradient, -limit, limit)
    return change.gradient * limit / max(change.norms[kind], limit)


def _step(rule: Rule, index: int, gradient: np.ndarray, slots: np.ndarray) -> np.ndarray:
    rate, (velocity, squares, other) = rule.rates[index], slots
    if rule.rule == "adam":
        velocity += (1 - rule.beta1) * (gradient - velocity)
        squares += (1 - rule.beta2) * (gradient**2 - squares)
        other[:] = np.maximum(other * rule.amsgrad, squares)
        count = rule.counter[0] + rule.counter[1] * index * rule.keeps_slots
        if rule.bias_correction:
            rate *= np.sqrt(1 - rule.beta2**count) / (1 - rule.beta1**count)
        return -rate * velocity / (np.sqrt(other) + rule.epsilon)
    if rule.rule == "adagrad":
        squares += gradient**2
        return -rate * gradient / np.sqrt(squares)
    if rule.rule == "adadelta":
        squares += (1 - rule.rho) * (gradient**2 - squares)
        delta = gradient * np.sqrt((other + rule.epsilon) / (squares + rule.epsilon))
        other += (1 - rule.rho) * (delta**2 - other)
        return -rate * delta
    if rule.rule == "rmsprop":
        squares += (1 - rule.rho) * (gradient**2 - squares)
        other += (1 - rule.rho) * (gradient - other) * rule.centered
        velocity *= rule.momentum
        velocity += rate * gradient / np.sqrt(squares - other**2 + rule.epsilon)
        return -velocity
    inner, outer = (rate, 1.0) if rule.rate_in_slot else (1.0, rate)
    velocity *= rule.momentum
    velocity += inner * gradient
    return -outer * (inner * gradient + rule.momentum * velocity if rule.nesterov else velocity)
