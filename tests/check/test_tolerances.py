import numpy as np
import pytest

from tfmigrate.parity import tolerances
from tfmigrate.parity.compare import share_of_tolerance
from tfmigrate.parity.findings import MAX_HISTORY, Findings


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_what_is_not_finite_never_passes(value):
    assert share_of_tolerance([1.0, value], [1.0, value], 1e9) == np.inf


def test_shapes_are_never_broadcast():
    assert share_of_tolerance(np.ones((3, 1)), np.ones(3), 1.0) == np.inf


def test_a_tolerance_of_zero_passes_equal_values_only():
    assert share_of_tolerance([2, 3], [2, 3], 0.0) == 0
    assert share_of_tolerance([2, 3], [2, 4], 0.0) > 1


@pytest.mark.parametrize("scale", [1e-30, 1.0, 1e30])
def test_norms_neither_overflow_nor_vanish(scale):
    assert tolerances.norm(np.float32([3, 4]) * np.float32(scale)) == pytest.approx(
        5 * scale, rel=1e-6, abs=0
    )


@pytest.mark.parametrize(("factor", "passes"), [(1.0, True), (1.001, False)])
def test_an_update_is_judged_by_its_change_to_the_last_element(factor, passes):
    generator = np.random.default_rng(0)
    before = generator.uniform(-1, 1, 3 * tolerances.CHUNK + 1).astype(np.float32)
    change = np.full_like(before, 0.01)
    expected = before + change
    change[-1] *= factor
    actual = np.nextafter(before + change, np.float32(2))
    share = tolerances.update_share(before, expected, actual, np.zeros_like(before))
    assert (share <= 1) == passes


def test_a_long_history_is_thinned_and_keeps_its_worst_error():
    findings = Findings()
    for step in range(5000):
        findings.measure(step, "loss", "loss", 0.9 if step == 1237 else 0.1)
    history = findings.history()
    assert len(history.steps) <= MAX_HISTORY
    assert max(history.errors["loss"]["loss"]) == 0.9
