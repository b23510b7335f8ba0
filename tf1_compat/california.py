"""Linear regression on California housing: four ways down the gradient, and the closed form.

`x` is standardised and starts with a column of ones, so `theta[0]` is the intercept.
"""

from typing import Any, Dict, Optional

import numpy as np
import tensorflow.compat.v1 as tf


def train(
    x: np.ndarray,
    y: np.ndarray,
    method: str = "sgd",
    steps: int = 1000,
    learning_rate: float = 0.01,
    graph_seed: Optional[int] = None,
    logdir: Optional[str] = None,
) -> Dict[str, Any]:
    """`method` is "manual", "autodiff", "sgd" or "momentum"."""
    rows, columns = x.shape
    with tf.Graph().as_default() as graph:
        tf.set_random_seed(graph_seed)
        # Every step uses the whole table, and a constant is quicker than feeding it each time.
        inputs = tf.constant(x, tf.float32, name="inputs")
        targets = tf.constant(y, tf.float32, name="targets")
        theta = tf.Variable(tf.random_uniform([columns, 1], -1.0, 1.0, seed=42), name="theta")
        error = tf.matmul(inputs, theta) - targets
        loss = tf.reduce_mean(tf.square(error), name="mse")

        if method == "manual":
            gradient = 2 / rows * tf.matmul(tf.transpose(inputs), error)
            train_step = tf.assign(theta, theta - learning_rate * gradient)
        elif method == "autodiff":
            (gradient,) = tf.gradients(loss, [theta])
            train_step = tf.assign(theta, theta - learning_rate * gradient)
        elif method == "sgd":
            train_step = tf.train.GradientDescentOptimizer(learning_rate).minimize(loss)
        elif method == "momentum":
            train_step = tf.train.MomentumOptimizer(learning_rate, momentum=0.9).minimize(loss)
        else:
            raise ValueError(f"unknown method {method!r}")

        new_inputs = tf.placeholder(tf.float32, [None, columns], name="new_inputs")
        predictions = tf.matmul(new_inputs, theta, name="predictions")
        if logdir:
            tf.summary.FileWriter(logdir, graph).close()

        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            losses = [session.run([loss, train_step])[0] for _ in range(steps)]
            return {
                "losses": np.array(losses),
                "parameters": {"theta": session.run(theta)},
                "predictions": session.run(predictions, {new_inputs: x}),
            }


def solve(x: np.ndarray, y: np.ndarray) -> Dict[str, Any]:
    """The normal equation. Its one loss is that of the solution."""
    with tf.Graph().as_default():
        inputs = tf.placeholder(tf.float32, [None, x.shape[1]])
        targets = tf.placeholder(tf.float32, [None, 1])
        inverse = tf.matrix_inverse(tf.matmul(inputs, inputs, transpose_a=True))
        theta = tf.matmul(inverse, tf.matmul(inputs, targets, transpose_a=True))
        predictions = tf.matmul(inputs, theta)
        loss = tf.reduce_mean(tf.square(predictions - targets))

        with tf.Session() as session:
            return session.run(
                {"losses": loss[None], "parameters": {"theta": theta}, "predictions": predictions},
                {inputs: x, targets: y},
            )
