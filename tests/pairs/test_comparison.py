from dataclasses import replace

import numpy as np
import pytest

from tfmigrate.pairs.catalog import BY_NAME, least_squares
from tfmigrate.pairs.comparison import compare
from tfmigrate.pairs.training import Run

LINEAR, NETWORK = BY_NAME["boston_all"], BY_NAME["sequence_lstm"]
LOSSES = np.linspace(2, 1, 200)
RUN = Run(LOSSES, {"w": np.array([1.0, 0.0])}, {"predictions": np.ones(3)}, 0.1, "2.0")


def with_loss(step, value):
    losses = LOSSES.copy()
    losses[step] = value
    return replace(RUN, losses=losses)


def test_round_off_passes_and_shows_its_margin():
    verdict = compare(LINEAR, RUN, with_loss(0, 2 * (1 + 2**-20))).verdict
    assert (verdict.verdict, verdict.steps, verdict.margin) == ("equivalent", 200, 0.25)


@pytest.mark.parametrize(
    ("port", "blame"),
    [
        (with_loss(0, 2.00002), (0, "loss", None)),
        (with_loss(150, 1.0), (150, "loss", None)),
        (with_loss(7, np.nan), (7, "loss", None)),
        (replace(RUN, losses=LOSSES[:-1]), (199, "loss", None)),
        (replace(RUN, parameters={}), (0, "variables", "w")),
        (replace(RUN, parameters={**RUN.parameters, "b": np.ones(1)}), (0, "variables", "b")),
        (replace(RUN, parameters={"w": np.array([1.0, 1e-3])}), (199, "update", "w")),
        (replace(RUN, parameters={"w": np.array([[1.0, 0.0]])}), (199, "update", "w")),
        (replace(RUN, outputs={}), (0, "variables", "predictions")),
        (replace(RUN, outputs={"predictions": np.zeros(3)}), (199, "output", "predictions")),
    ],
)
def test_the_first_difference_gets_the_blame(port, blame):
    verdict = compare(LINEAR, RUN, port).verdict
    divergence = verdict.divergence
    assert verdict.verdict == "diverged"
    assert (divergence.step, divergence.stage, divergence.variable) == blame


@pytest.mark.parametrize(
    "run", [with_loss(3, np.nan), with_loss(3, np.inf), replace(RUN, losses=LOSSES[:0])]
)
def test_equal_runs_that_prove_nothing_are_inconclusive(run):
    assert compare(LINEAR, run, run).verdict.verdict == "inconclusive"


@pytest.mark.parametrize(
    ("port", "outcome"),
    [
        (with_loss(99, 1.0), "diverged"),
        (with_loss(150, 1.0), "inconclusive"),
        (with_loss(150, np.nan), "diverged"),
        (replace(RUN, outputs={}), "diverged"),
    ],
)
def test_only_a_parting_past_the_stable_steps_may_be_round_off(port, outcome):
    assert compare(NETWORK, RUN, port).verdict.verdict == outcome


@pytest.mark.parametrize(("scale", "outcome"), [(1, "equivalent"), (1.001, "diverged")])
def test_the_closed_form_must_also_agree_with_scikit_learn(scale, outcome):
    pair = BY_NAME["california_normal_equation"]
    theta = least_squares(pair.load())["theta"] * scale
    run = replace(RUN, losses=np.ones(1), parameters={"theta": theta})
    assert compare(pair, run, run).verdict.verdict == outcome
