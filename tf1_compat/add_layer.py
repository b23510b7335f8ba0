"""A 1-10-1 ReLU network fitted to a noisy parabola, built with the `add_layer` helper."""

from typing import Any, Callable, Dict, Optional

import numpy as np
import tensorflow.compat.v1 as tf

SNAPSHOTS = 10


def add_layer(
    inputs: tf.Tensor,
    in_size: int,
    out_size: int,
    name: str,
    op_seed: int,
    activation: Optional[Callable[[tf.Tensor], tf.Tensor]] = None,
) -> tf.Tensor:
    with tf.name_scope(name):
        kernel = tf.Variable(tf.random_normal([in_size, out_size], seed=op_seed), name="kernel")
        bias = tf.Variable(tf.fill([out_size], 0.1), name="bias")
        outputs = tf.matmul(inputs, kernel) + bias
        return activation(outputs) if activation else outputs


def train(
    x: np.ndarray, y: np.ndarray, steps: int = 1000, learning_rate: float = 0.1, seed: int = 42
) -> Dict[str, Any]:
    with tf.Graph().as_default():
        tf.set_random_seed(seed)
        inputs = tf.placeholder(tf.float32, [None, 1])
        targets = tf.placeholder(tf.float32, [None, 1])
        hidden = add_layer(inputs, 1, 10, "hidden", op_seed=1, activation=tf.nn.relu)
        predictions = add_layer(hidden, 10, 1, "output", op_seed=2)
        loss = tf.reduce_mean(tf.reduce_sum(tf.square(targets - predictions), axis=1))
        train_step = tf.train.GradientDescentOptimizer(learning_rate).minimize(loss)

        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            losses, fits = [], []
            every = -(-steps // SNAPSHOTS)
            for step in range(steps):
                if step % every == 0:
                    fits.append(session.run(predictions, {inputs: x}))
                losses.append(session.run([loss, train_step], {inputs: x, targets: y})[0])

            return {
                "losses": np.array(losses),
                "parameters": session.run({v.op.name: v for v in tf.trainable_variables()}),
                "predictions": session.run(predictions, {inputs: x}),
                "fits": np.array(fits),
            }
