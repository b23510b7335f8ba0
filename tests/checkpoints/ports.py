"""Ports of the networks of tf1_programs.py, and what the tests do with them."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers

from tfmigrate import CannotRun, load_tf1_checkpoint
from tfmigrate.checkpoints.targets import targets_of

# Float32 round-off over five steps, on predictions of about 1.
TOLERANCE = 5e-6


def sequential(*stack):
    return keras.Sequential([keras.Input((4,)), *stack])


MLP_MATCH = {"layers/0/kernel": "dense/kernel", "layers/1/kernel": "dense_1/kernel"}


def mlp():
    return sequential(*[layers.Dense(4, "tanh") for _ in range(3)])


def recurrent(*stack):
    return sequential(layers.Reshape((2, 2)), *stack)


def heads(first=None, second=None):
    gate, mean, x = (
        layers.Dense(4, "tanh", name=second),
        layers.Dense(4, name=first),
        keras.Input((4,)),
    )
    return keras.Model(x, mean(x) * gate(x))


def adam(rate=0.02, beta_1=0.9, beta_2=0.999):
    betas = float(np.float32(beta_1)), float(np.float32(beta_2))
    return keras.optimizers.Adam(rate, *betas, epsilon=1e-8)


def gap(model, folder, *, resumed=False):
    """From what TF1 predicted when it saved, or five steps later."""
    run = np.load(folder / "run.npz")
    return np.abs(np.asarray(model(run["probe"])) - run["at"][int(resumed)]).max()


def train(model, optimizer, folder):
    for x, y in zip(*np.load(folder / "run.npz")["data"], strict=True):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(model(x, training=True) - y))
        variables = model.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))


def refusal(path, model, optimizer=None, **options):
    """The error of a load that must fail, and must change nothing."""

    def state():
        variables = [target.variable for target in targets_of(model)]
        return [each.numpy() for each in variables + list(getattr(optimizer, "variables", []))]

    before = state()
    with pytest.raises(CannotRun) as caught:
        load_tf1_checkpoint(path, model, optimizer, **options)
    np.testing.assert_equal(state(), before)
    return caught.value


def saved(folder, tensors):
    """A checkpoint with just these tensors and no graph."""
    prefix = str(folder / "plain")
    values = [tf.constant(value) for value in tensors.values()]
    names, slices = list(tensors), [""] * len(tensors)
    tf.raw_ops.SaveV2(prefix=prefix, tensor_names=names, shape_and_slices=slices, tensors=values)
    return prefix


def random(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)
