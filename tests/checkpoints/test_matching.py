"""A variable is matched on evidence, or not at all."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from keras import layers

from tests.checkpoints import ports
from tests.checkpoints.ports import TOLERANCE, gap, random, refusal, saved
from tfmigrate import CannotRun, load_tf1_checkpoint


class Chain(keras.Model):
    """Creates its layers in the order given, and calls them by number."""

    def __init__(self, order):
        super().__init__()
        self.stack = {str(number): layers.Dense(4, "tanh") for number in order}
        self(tf.zeros([1, 4]))

    def call(self, x):
        for number in sorted(self.stack):
            x = self.stack[number](x)
        return x


class Mixed(tf.Module):
    """`trainable_variables` misses the layer."""

    def __init__(self):
        self.weights = [tf.Variable(tf.zeros([4])), tf.Variable(tf.zeros([4, 4]))]
        self.layer = layers.Dense(4, "tanh")
        self.layer.build((None, 4))

    def __call__(self, x):
        return self.layer(x) @ self.weights[1] + self.weights[0]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_data_flow_decides_whatever_the_order_of_creation(written, order):
    model = Chain(order)
    account = load_tf1_checkpoint(written / "adam", model)
    assert gap(model, written / "adam") < TOLERANCE
    assert account.tensors["dense_1/kernel"].destinations == ("stack/1/kernel",)
    assert account.tensors["dense_1/kernel"].detail == "by data flow"


def test_automatic_names_of_keras_are_no_evidence(written):
    model = ports.sequential(*[layers.Dense(4, "tanh", name=f"dense_{n}") for n in (1, 2, 3)])
    load_tf1_checkpoint(written / "adam", model)
    assert gap(model, written / "adam") < TOLERANCE


def test_a_module_is_traced_on_an_example(written):
    folder, model = written / "backwards", Mixed()
    assert "could be Variable or Variable_1" in str(refusal(folder, model))
    assert "cannot trace" in str(refusal(folder, model, example=np.zeros((1, 9), np.float32)))
    load_tf1_checkpoint(folder, model, example=np.zeros((1, 4), np.float32))
    assert gap(model, folder) < TOLERANCE


def test_the_numbers_of_unnamed_variables_are_no_evidence(copy_of):
    model = ports.sequential(layers.Dense(4, "tanh"), layers.Dense(4))
    assert "match={" in str(refusal(copy_of("backwards", meta=False), model))


def test_without_a_graph_layer_numbers_are_no_evidence(copy_of):
    folder, model = copy_of("adam", meta=False), ports.mlp()
    assert "'layers/1/kernel': 'dense_1/kernel'" in str(refusal(folder, model))
    load_tf1_checkpoint(folder, model, match=ports.MLP_MATCH)
    assert gap(model, folder) < TOLERANCE


def test_parallel_branches_need_names(written):
    model = ports.heads("mean", "gate")
    load_tf1_checkpoint(written / "named_heads", model)
    assert gap(model, written / "named_heads") < TOLERANCE
    error = refusal(written / "heads", model)
    assert "mean/kernel (4, 4)" in str(error)
    assert "could be dense/kernel or dense_1/kernel" in str(error)
    load_tf1_checkpoint(written / "heads", model, match={"mean/kernel": "dense/kernel"})
    assert gap(model, written / "heads") < TOLERANCE


def test_the_map_in_the_message_can_be_pasted_for_a_model_built_anew(written):
    error = refusal(written / "heads", ports.heads())
    pasted = eval("dict(" + str(error)[str(error).index("match={") :] + ")")
    assert pasted == {"match": error.match}
    account = load_tf1_checkpoint(written / "heads", ports.heads(), **pasted)
    assert account.tensors["dense/bias"].detail == "by match"


def test_names_that_contradict_the_data_flow_are_refused(written):
    model = ports.sequential(layers.Dense(4, "tanh", name="fc2"), layers.Dense(4, name="fc1"))
    assert "names and data flow disagree" in str(refusal(written / "named_chain", model))
    match = {f"fc{a}/{w}": f"fc{b}/{w}" for a, b in ("12", "21") for w in ("kernel", "bias")}
    load_tf1_checkpoint(written / "named_chain", model, match=match)
    assert gap(model, written / "named_chain") < TOLERANCE


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.integers(2, 4),
    *[st.tuples(st.sampled_from(["fc", "dense_", "Variable_"]), st.integers(-1, 1))] * 2,
    st.sampled_from(["", "/kernel"]),
)
def test_series_that_start_at_other_numbers_load_rightly_or_not_at_all(
    tmp_path_factory, count, legacy, port, role
):
    def series(stem, start):
        numbers = range(start, start + count)
        return [f"{stem}{n}{role}" if n >= 0 else stem.rstrip("_") + role for n in numbers]

    tensors = {name: [float(index)] for index, name in enumerate(series(*legacy))}
    prefix = saved(tmp_path_factory.mktemp("series"), tensors)
    model = [tf.Variable([-1.0], name=name) for name in series(*port)]
    try:
        load_tf1_checkpoint(prefix, model[::-1])
    except CannotRun:
        assert legacy != port
    else:
        assert [variable.numpy().item() for variable in model] == list(range(count))


def test_a_longer_name_wins_and_an_equal_one_does_not(tmp_path):
    prefix = saved(tmp_path, {"online/fc/w": [1.0], "target/fc/w": [2.0]})
    model = {"target": {"w": tf.Variable([0.0])}, "main": {"w": tf.Variable([0.0])}}
    load_tf1_checkpoint(prefix, model)
    assert (model["main"]["w"].numpy(), model["target"]["w"].numpy()) == (1, 2)
    refusal(prefix, [tf.Variable([0.0], name="fc/w"), tf.Variable([0.0], name="fc/w")])


def test_what_is_missing_or_left_over_is_an_error_until_it_is_meant(tmp_path):
    prefix = saved(tmp_path, {"w": random(4, 3), "head": random(3, 9), "epoch": 3, "note": "hi"})
    model = {"w": tf.Variable(tf.zeros([4, 3])), "head": tf.Variable(tf.zeros([3, 2]))}
    error = refusal(prefix, model)
    assert "head (3, 2) matches nothing" in str(error)
    assert "head (3, 9) has no place" in str(error)
    account = load_tf1_checkpoint(prefix, model, match=error.match, ignore=error.ignore)
    assert account.untouched == ("head",)
    assert str(account).splitlines()[1:] == [
        "  epoch  dropped (a counter, for which the model has no variable)",
        "  head   dropped (in `ignore`)",
        "  note   dropped (not a number)",
        "  w      -> w (by shape)",
        "  left as it was: head",
    ]


def test_shapes_that_differ_only_in_ones_compete(tmp_path):
    prefix = saved(tmp_path, {"net/a": [[1.0, 1.0]], "b": [[2.0, 2.0]]})
    refusal(prefix, {"net": [tf.Variable(tf.zeros([2])), tf.Variable(tf.zeros([1, 2]))]})
    prefix = saved(tmp_path, {"Variable": [[1.0, 1.0]], "Variable_1": [2.0, 2.0]})
    model = [tf.Variable(tf.zeros([2])), tf.Variable(tf.zeros([1, 2]))]
    load_tf1_checkpoint(prefix, model)
    assert [variable.numpy().tolist() for variable in model] == [[2, 2], [[1, 1]]]


def test_a_counter_goes_to_the_variable_of_its_name(tmp_path):
    model = {"global_step": tf.Variable(0, dtype=tf.int64)}
    load_tf1_checkpoint(saved(tmp_path, {"train/global_step": 7, "epoch": 2}), model)
    assert model["global_step"].numpy() == 7


def test_turning_and_cutting_are_offered_but_never_assumed(tmp_path):
    whole = random(5, 3)
    prefix, turned = saved(tmp_path, {"w": whole}), {"v": tf.Variable(tf.zeros([3, 5]))}
    assert refusal(prefix, turned).match == {"v": "w.T"}
    load_tf1_checkpoint(prefix, turned, match={"v": "w.T"})
    np.testing.assert_array_equal(turned["v"], whole.T)
    cut = {"k": tf.Variable(tf.zeros([4, 3])), "b": tf.Variable(tf.zeros([3]))}
    refusal(prefix, cut)
    load_tf1_checkpoint(prefix, cut, match={"k": "w[1:5]", "b": "w[0:1]"})
    np.testing.assert_array_equal(np.vstack([cut["b"], cut["k"]]), whole)


@pytest.mark.parametrize(
    ("tensors", "variable"),
    [
        ({"bn/gamma": random(3)}, lambda: tf.Variable(tf.zeros([3]), name="bias")),
        ({"conv": random(1, 7, 2, 2)}, lambda: tf.Variable(tf.zeros([7, 1, 2, 2]))),
        ({"global_step": 7}, lambda: tf.Variable(0, name="epoch")),
        ({"counts": [1, 2]}, lambda: tf.Variable(tf.zeros([2]))),
    ],
)
def test_the_same_size_is_not_enough(tmp_path, tensors, variable):
    refusal(saved(tmp_path, tensors), [variable()])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"match": {"dense/kernl": "dense/kernel"}}, "the model has no dense/kernl"),
        ({"match": {"kernel": "dense/kernel"}}, "may mean layers/0/kernel or"),
        ({"match": {"layers/0/kernel": "dense/kernl"}}, "Nearest: dense/kernel"),
        ({"match": {"layers/0/kernel": "dense/bias"}}, "cannot be dense/bias"),
        ({"ignore": ["logits/*"]}, "the checkpoint has no logits/*"),
        ({"step": -1}, "whole number"),
    ],
)
def test_mistakes_in_the_arguments(written, options, message):
    assert message in str(refusal(written / "adam", ports.mlp(), **options))


def test_a_model_that_is_not_built(written):
    assert "no variables yet" in str(refusal(written / "adam", keras.Sequential([layers.Dense(4)])))


def test_the_forget_bias_is_not_guessed(copy_of):
    folder, model = copy_of("own_lstm", meta=False), ports.recurrent(layers.LSTM(4, name="rnn_a"))
    refusal(folder, model, forget_bias=0.25)
    cell = "rnn/multi_rnn_cell/cell_0/memory"
    match = dict.fromkeys(["kernel", "recurrent_kernel"], f"{cell}/kernel") | {
        "bias": f"{cell}/bias"
    }
    assert "forget_bias=1.0" in str(refusal(folder, model, match=match))
    load_tf1_checkpoint(folder, model, match=match, forget_bias=0.25)
    assert gap(model, folder) < TOLERANCE


def test_the_default_gru_of_keras_is_another_cell(written):
    model = ports.recurrent(layers.GRU(4, return_sequences=True), layers.SimpleRNN(4))
    assert "reset_after=False" in str(refusal(written / "gru", model))


def test_an_lstm_of_tf1s_keras_keeps_its_layout(tmp_path):
    weights = {"kernel": random(2, 8), "recurrent_kernel": random(2, 8, seed=1), "bias": random(8)}
    model = ports.recurrent(layers.LSTM(2))
    load_tf1_checkpoint(saved(tmp_path, {f"lstm_cell/{k}": v for k, v in weights.items()}), model)
    np.testing.assert_equal(model.get_weights(), list(weights.values()))
