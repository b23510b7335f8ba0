"""Linear regression on California housing: four ways down the gradient, and the closed form.

`x` is standardised and starts with a column of ones, so `theta[0]` is the intercept.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tf2_native.loop import compile_loop
from tf2_native.seeds import tf1_stream

XLA_PAYS_FROM = 1500


def train(
    x: np.ndarray,
    y: np.ndarray,
    method: str = "sgd",
    steps: int = 1000,
    learning_rate: float = 0.01,
    graph_seed: int | None = None,
    logdir: str | None = None,
) -> dict[str, Any]:
    """`method` is "manual", "autodiff", "sgd" or "momentum"."""
    rows, columns = x.shape
    # One row per feature: products along 20,640 values vectorise better than along 9.
    inputs, targets = tf.constant(x.T, tf.float32), tf.constant(y.T, tf.float32)
    initial = tf1_stream(graph_seed, op_seed=42).uniform([columns, 1], -1.0, 1.0)
    theta = tf.Variable(initial, name="theta")
    optimizer = keras.optimizers.SGD(learning_rate, momentum=0.9 if method == "momentum" else 0.0)
    optimizer.build([theta])

    def train_step(_step: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            error = tf.matmul(theta, inputs, transpose_a=True) - targets
            loss = tf.reduce_mean(tf.square(error), name="mse")

        if method == "manual":
            gradient = 2 / rows * tf.matmul(inputs, error, transpose_b=True)
            theta.assign_sub(learning_rate * gradient)
        elif method == "autodiff":
            gradient = tape.gradient(loss, theta)
            theta.assign_sub(learning_rate * gradient)
        elif method in ("sgd", "momentum"):
            optimizer.apply_gradients([(tape.gradient(loss, theta), theta)])
        else:
            raise ValueError(f"unknown method {method!r}")
        return loss

    if logdir:
        with tf.summary.create_file_writer(logdir).as_default():
            tf.summary.graph(tf.function(train_step).get_concrete_function(0).graph)

    run = compile_loop(train_step, steps, jit_compile=steps >= XLA_PAYS_FROM)
    return {
        "losses": run(),
        "parameters": {"theta": theta.numpy()},
        "predictions": tf.matmul(inputs, theta, transpose_a=True).numpy(),
    }


def solve(x: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    """The normal equation. Its one loss is that of the solution."""
    inputs, targets = tf.constant(x, tf.float32), tf.constant(y, tf.float32)
    theta = tf.linalg.lstsq(inputs, targets)
    predictions = tf.matmul(inputs, theta)
    loss = tf.reduce_mean(tf.square(predictions - targets))

    return {
        "losses": loss[None].numpy(),
        "parameters": {"theta": theta.numpy()},
        "predictions": predictions.numpy(),
    }
