"""The suite's labels, tested without the checker: right ports are right, and faults are faults."""

import numpy as np
import pytest

from tests.mutations.cases import PROGRAMS, all_cases
from tests.mutations.causes import CAUSES
from tfmigrate import child

CASES = all_cases()
CORRECT = [case for case in CASES if not case.edits]
# Shares of the largest printed number: round-off over a free run of some 40 steps, and the
# least by which a fault must move a run that would otherwise repeat exactly.
ROUND_OFF = 2e-5
LEAST_EFFECT = 1e-6


def test_the_suite_is_large_and_every_edit_applies():
    faults = [case for case in CASES if case.is_fault]
    assert len({case.program for case in CASES}) >= 12
    assert len(faults) >= 90
    assert len(CASES) - len(faults) - len(CORRECT) >= 35
    assert {case.cause for case in faults} == set(CAUSES)
    assert len({case.name for case in CASES}) == len(CASES)
    ports = {(case.port_text(), case.arguments) for case in CASES}
    assert len(ports) == len(CASES)
    for text, _ in ports:
        compile(text, "port.py", "exec")


def free_runs(cases, paths, is_legacy, python=None):
    request = {
        "programs": str(PROGRAMS),
        "is_legacy": is_legacy,
        "runs": [(str(path), case.arguments) for case, path in zip(cases, paths, strict=True)],
    }
    environment = {"PYTHONPATH": str(PROGRAMS.parent), "TF_USE_LEGACY_KERAS": str(int(is_legacy))}
    with child.start("free_run", request, python, environment=environment) as process:
        return dict(zip((case.name for case in cases), process.wait(), strict=True))


def gap(ours, theirs):
    for printed in (ours, theirs):
        assert not isinstance(printed, str), printed
    if len(ours) != len(theirs) or not np.isfinite(ours).all():
        return np.inf
    return np.abs(np.subtract(ours, theirs)).max() / np.abs(theirs).max()


@pytest.fixture(scope="module")
def ports(tmp_path_factory):
    paths = [case.write_port(tmp_path_factory.mktemp("port")) for case in CASES]
    return free_runs(CASES, paths, is_legacy=False)


@pytest.fixture(scope="module", params=["compat", "legacy"])
def originals(request):
    python = request.getfixturevalue("legacy_python") if request.param == "legacy" else None
    return free_runs(CORRECT, [case.legacy for case in CORRECT], True, python)


@pytest.mark.slow
@pytest.mark.parametrize("case", CORRECT, ids=lambda case: case.name)
def test_a_correct_port_prints_what_the_original_prints(case, ports, originals):
    assert gap(ports[case.name], originals[case.name]) < ROUND_OFF


@pytest.mark.slow
@pytest.mark.parametrize("case", [c for c in CASES if c.edits], ids=lambda case: case.name)
def test_an_edit_runs_and_changes_the_run_only_if_it_is_a_fault(case, ports):
    (correct,) = (c for c in CORRECT if (c.program, c.arguments) == (case.program, case.arguments))
    difference = gap(ports[case.name], ports[correct.name])
    if case.free_run:
        assert difference > LEAST_EFFECT if case.is_fault else difference < ROUND_OFF
