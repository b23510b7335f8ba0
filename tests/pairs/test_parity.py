"""Both sides of every pair, at full length. One process per side trains all that is needed."""

import re
from dataclasses import replace

import pytest

from tests.pairs.golden import golden_share, loss_share
from tests.pairs.variants import KIT, copy_kit, variant
from tfmigrate.pairs.catalog import BY_NAME, DEFAULT_NAMES, select
from tfmigrate.pairs.comparison import compare
from tfmigrate.pairs.training import Side, train

PLAIN_MEAN = (
    "tf.nn.compute_average_loss(losses, global_batch_size=GLOBAL_BATCH_SIZE)",
    "tf.reduce_mean(losses)",
)
# The right text, the wrong text, then the stage and the quantity that must get the blame.
FAULTS = {
    "add_layer": ("SGD(learning_rate)", "SGD(learning_rate * 1.001)", "loss", None),
    "california_manual": ("2 / rows", "2 / (rows - 20)", "loss", None),
    "california_autodiff": ("op_seed=42", "op_seed=43", "loss", None),
    "california_sgd": ('"momentum" else 0.0', '"momentum" else 0.001', "loss", None),
    "california_momentum": ("else 0.0)", "else 0.0, nesterov=True)", "loss", None),
    "california_normal_equation": (
        "lstsq(inputs, targets",
        "lstsq(inputs, targets, 2.0",
        "update",
        "theta",
    ),
    "boston_rooms": (
        "[loss, test_loss]",
        "[loss, half_mse(test_inputs, test_targets, weights)]",
        "loss",
        "test_losses",
    ),
    "boston_all": (
        "matmul(test_inputs, weights)",
        "matmul(test_inputs, weights * 1.001)",
        "output",
        "test_predictions",
    ),
    "advertising_mlp": ("/ tf.reduce_sum(is_real)", "/ BATCH_SIZE", "loss", None),
    "advertising_fit": ("batch[batch != PADDING]", "tf.maximum(batch, 0)", "loss", None),
    "digits_cnn": ("variance * count / (count - 1)", "variance", "update", "norm/moving_variance"),
    "sequence_lstm": (", mask=mask", "", "loss", None),
    "towers_mirrored": (*PLAIN_MEAN, "loss", None),
}
# Long runs switch to XLA. These copies do so at once, to be compared with the same TF1 runs.
XLA_NAMES = [
    name
    for name, pair in BY_NAME.items()
    if pair.module in ("add_layer", "california", "boston", "advertising")
    and pair.tf2_function == "train"
]
GRAPH_SEEDED = replace(
    BY_NAME["california_sgd"], name="graph_seeded", options={"method": "sgd", "graph_seed": 42}
)
TF1_INTERPRETERS = [
    pytest.param("compat_v1", marks=pytest.mark.matrix),
    pytest.param("real_1_15", marks=pytest.mark.legacy),
]
on_every_version = pytest.mark.parametrize("runs", TF1_INTERPRETERS, indirect=True)


@pytest.fixture(scope="module")
def runs(request, tmp_path_factory):
    real = request.param == "real_1_15"
    python = request.getfixturevalue("legacy_python") if real else None
    folder = tmp_path_factory.mktemp("kit")
    selected = {item.originalname for item in request.session.items}
    pairs = [*select(), GRAPH_SEEDED]
    with pytest.MonkeyPatch.context() as monkeypatch:
        copy_kit(folder, monkeypatch)
        copies = [
            variant(folder, name, "xla", "steps >= XLA_PAYS_FROM", "True") for name in XLA_NAMES
        ]
        if test_a_planted_fault_is_caught.__name__ in selected and not real:
            copies += [
                variant(folder, name, "faulty", *fault[:2]) for name, fault in FAULTS.items()
            ]
        tf1, tf2 = train(Side("tf1", pairs, python), Side("tf2", pairs + copies))
    assert tf1["add_layer"].tensorflow.startswith("1.15." if real else "2.")
    return tf1, tf2


def verdict(runs, name, label=""):
    tf1, tf2 = runs
    return compare(BY_NAME[name], tf1[name], tf2[name + label]).verdict


@on_every_version
@pytest.mark.parametrize("name", DEFAULT_NAMES)
def test_the_sides_are_equivalent(runs, name):
    result = verdict(runs, name)
    assert result.verdict == "equivalent", result
    assert BY_NAME[name].stable_steps in (None, result.steps)


@on_every_version
@pytest.mark.parametrize("name", XLA_NAMES)
def test_the_xla_path_is_equivalent(runs, name):
    result = verdict(runs, name, "_xla")
    assert result.verdict == "equivalent", result


@on_every_version
@pytest.mark.parametrize("name", DEFAULT_NAMES)
def test_both_sides_keep_the_golden_values(runs, name):
    assert max(golden_share(BY_NAME[name], side[name]) for side in runs) <= 1


@on_every_version
@pytest.mark.parametrize(
    ("name", "published"),
    [
        *(
            (f"california_{method}", {0: 2.754427, 100: 0.6322219, 900: 0.5293704})
            for method in ("manual", "autodiff", "sgd")
        ),
        # Printed by chapter 9 of the notebooks of Géron's Hands-On Machine Learning.
        ("graph_seeded", {0: 9.161542, 100: 0.7145004, 900: 0.5321473}),
    ],
)
def test_both_sides_hit_the_outside_values(runs, name, published):
    assert max(loss_share(side[name], published) for side in runs) <= 1


@pytest.mark.parametrize("runs", ["compat_v1"], indirect=True)
@pytest.mark.parametrize("name", DEFAULT_NAMES)
def test_a_planted_fault_is_caught(runs, name):
    result = verdict(runs, name, "_faulty")
    assert result.verdict == "diverged"
    assert (result.divergence.stage, result.divergence.variable) == FAULTS[name][2:]


@pytest.mark.slow
@pytest.mark.matrix
def test_two_worker_processes_match_the_towers_and_show_the_loss_scaling_trap(
    tmp_path, monkeypatch
):
    """Left out of the default run because the workers open ports."""
    pair = BY_NAME["towers_multi_worker"]
    copy_kit(tmp_path, monkeypatch)
    faulty = variant(tmp_path, pair.name, "faulty", *PLAIN_MEAN)
    doubled = replace(pair, name="doubled", options={"learning_rate": 0.4})
    runs = tf1, tf2 = train(Side("tf1", [pair, doubled]), Side("tf2", [pair, faulty]))

    assert verdict(runs, pair.name).verdict == "equivalent"
    assert golden_share(pair, tf2[pair.name]) <= 1
    assert verdict(runs, pair.name, "_faulty").verdict == "diverged"
    assert compare(pair, tf1["doubled"], tf2[faulty.name]).shares["update"] <= 1


@pytest.mark.parametrize("module", sorted({pair.module for pair in BY_NAME.values()}))
def test_each_side_is_written_in_its_own_style(module):
    legacy = (KIT / "tf1_compat" / f"{module}.py").read_text()
    assert "tf.placeholder(" in legacy
    assert "tf.Session(" in legacy
    assert not re.search(r"(from|import) (tfmigrate|tf2_native|keras)", legacy)


def test_the_native_side_stands_alone():
    for path in (KIT / "tf2_native").glob("*.py"):
        assert not re.search(r"compat\.v1|tf_keras|tfmigrate|tf1_compat", path.read_text()), path


def test_every_model_is_in_the_catalog():
    modules = {path.stem for path in (KIT / "tf1_compat").glob("[!_]*.py")}
    assert modules == {pair.module for pair in BY_NAME.values()}
