"""Linear regression on Boston housing, with the test loss watched at every step."""

from typing import Any, Dict

import numpy as np
import tensorflow.compat.v1 as tf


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
) -> Dict[str, Any]:
    """`x` and `x_test` hold a column of ones, whose weight is the intercept."""
    columns = x.shape[1]
    with tf.Graph().as_default():
        inputs = tf.placeholder(tf.float32, [None, columns])
        targets = tf.placeholder(tf.float32, [None, 1])
        test_inputs = tf.placeholder(tf.float32, [None, columns])
        test_targets = tf.placeholder(tf.float32, [None, 1])
        initial = np.random.RandomState(seed).randn(columns, 1)
        weights = tf.Variable(initial, dtype=tf.float32, name="weights")
        predictions = tf.matmul(inputs, weights)

        loss = half_mse(inputs, targets, weights)
        test_loss = half_mse(test_inputs, test_targets, weights)
        # The gradient does not need the test loss, so without this it would race the update.
        with tf.control_dependencies([test_loss]):
            train_step = tf.train.GradientDescentOptimizer(learning_rate).minimize(loss)

        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            feed = {inputs: x, targets: y, test_inputs: x_test, test_targets: y_test}
            losses = np.array(
                [session.run([loss, test_loss, train_step], feed)[:2] for _ in range(steps)]
            )
            return {
                "losses": losses[:, 0],
                "test_losses": losses[:, 1],
                "parameters": {"weights": session.run(weights)},
                "predictions": session.run(predictions, {inputs: x}),
                "test_predictions": session.run(predictions, {inputs: x_test}),
            }
