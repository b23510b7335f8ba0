"""The normal distribution, which policies and variational models use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfmigrate.convert.analysis.values import Value
from tfmigrate.convert.rules.rule import Family, op

if TYPE_CHECKING:
    from tfmigrate.convert.analysis.use import Use
    from tfmigrate.convert.writing.call import Call

rules = Family("Distributions")


def _normal(use: Use) -> Value:
    made = use.tensor("nested")
    made.type = "Normal"
    return made


def _method(call: Call) -> str:
    return call.passed(f"{call.operand('self')}.{call.rule.name.partition('.')[2]}")


rules.add(
    "distributions.Normal contrib.distributions.Normal",
    "loc scale validate_args- allow_nan_stats- name-",
    "@Normal",
    _normal,
)
rules.add("Normal.sample", "sample_shape seed name-", "the same", op("random"), _method)
rules.add("Normal.log_prob Normal.prob", "value name-", "the same", write=_method)
rules.add("Normal.entropy", "name-", "the same", write=_method)


@rules.writes(
    "distributions.kl_divergence contrib.distributions.kl_divergence",
    "distribution_a distribution_b",
    "Normal.kl_divergence",
)
def kl_divergence(call: Call) -> str:
    return f"{call.operand('distribution_a')}.kl_divergence({call['distribution_b']})"
