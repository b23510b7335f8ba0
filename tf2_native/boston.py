"""Linear regression on Boston housing, with the test loss watched at every step."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tf2_native.loop import compile_loop

XLA_PAYS_FROM = 15_000


def half_mse(inputs: tf.Tensor, targets: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    return 0.5 * tf.reduce_mean(tf.square(targets - tf.matmul(inputs, weights)))


def train(
    x: np.ndarray,
    y: np.ndarray,
    x_test: np.ndarray,
    y_test: np.ndarray,
    learning_rate: float,
    seed: int,
    steps: int = 2001,
) -> dict[str, Any]:
    """`x` and `x_test` hold a column of ones, whose weight is the intercept."""
    columns = x.shape[1]
    inputs, targets = tf.constant(x, tf.float32), tf.constant(y, tf.float32)
    test_inputs, test_targets = tf.constant(x_test, tf.float32), tf.constant(y_test, tf.float32)
    initial = np.random.RandomState(seed).randn(columns, 1)
    weights = tf.Variable(initial, dtype=tf.float32, name="weights")
    optimizer = keras.optimizers.SGD(learning_rate)
    optimizer.build([weights])

    def train_step(_step: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = half_mse(inputs, targets, weights)
        # Reads and writes of a variable keep the order in which they are written.
        test_loss = half_mse(test_inputs, test_targets, weights)
        optimizer.apply_gradients([(tape.gradient(loss, weights), weights)])
        return tf.stack([loss, test_loss])

    run = compile_loop(train_step, steps, jit_compile=steps >= XLA_PAYS_FROM, shape=(2,))
    losses = run()
    return {
        "losses": losses[:, 0],
        "test_losses": losses[:, 1],
        "parameters": {"weights": weights.numpy()},
        "predictions": tf.matmul(inputs, weights).numpy(),
        "test_predictions": tf.matmul(test_inputs, weights).numpy(),
    }
