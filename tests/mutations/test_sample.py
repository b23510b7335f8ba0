"""A few cases of the mutation suite. `nox -s mutations` runs them all."""

import pytest

from tests.mutations.cases import all_cases
from tests.mutations.scoring import score

SAMPLE = [
    "batch_norm/default-momentum",
    "cnn/correct",
    "cnn/keep-as-rate",
    "fit/steps-per-execution",
    "fit/unused-regularizer",
]


@pytest.mark.parametrize("program", sorted({name.split("/")[0] for name in SAMPLE}))
def test_faults_are_blamed_on_their_stage_and_rewrites_pass(program):
    cases = {case.name: case for case in all_cases()}
    for result in score([cases[name] for name in SAMPLE if cases[name].program == program]):
        assert result.right_stage if result.case.is_fault else not result.false_alarm, result
