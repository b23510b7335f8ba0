"""A 3-5-1 ReLU network that predicts sales from advertising budgets, on shuffled batches."""

from typing import Any, Dict

import numpy as np
import tensorflow.compat.v1 as tf

BATCH_SIZE = 32


def dense(inputs: tf.Tensor, units: int, name: str, op_seed: int) -> tf.Tensor:
    with tf.variable_scope(name):
        glorot = tf.glorot_uniform_initializer(seed=op_seed)
        kernel = tf.get_variable("kernel", [inputs.shape[1], units], initializer=glorot)
        bias = tf.get_variable("bias", [units], initializer=tf.zeros_initializer())
        return tf.matmul(inputs, kernel) + bias


def build_model(inputs: tf.Tensor) -> tf.Tensor:
    hidden = tf.nn.relu(dense(inputs, 5, "hidden", op_seed=1))
    return dense(hidden, 1, "output", op_seed=2)


def train(
    x: np.ndarray,
    y: np.ndarray,
    x_test: np.ndarray,
    steps: int = 2500,
    learning_rate: float = 0.001,
    seed: int = 2,
) -> Dict[str, Any]:
    """With 140 rows an epoch is five steps, the last on 12 rows; 2,500 steps are 500 epochs."""
    with tf.Graph().as_default():
        tf.set_random_seed(seed)
        inputs = tf.placeholder(tf.float32, [None, 3])
        targets = tf.placeholder(tf.float32, [None, 1])
        predictions = build_model(inputs)
        loss = tf.losses.mean_squared_error(targets, predictions)
        train_step = tf.train.AdamOptimizer(learning_rate).minimize(loss)

        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            shuffler = np.random.RandomState(seed)
            steps_per_epoch = -(-len(x) // BATCH_SIZE)
            losses = []
            for step in range(steps):
                start = step % steps_per_epoch * BATCH_SIZE
                if start == 0:
                    order = shuffler.permutation(len(x))
                rows = order[start : start + BATCH_SIZE]
                feed = {inputs: x[rows], targets: y[rows]}
                losses.append(session.run([loss, train_step], feed)[0])

            return {
                "losses": np.array(losses),
                "parameters": session.run({v.op.name: v for v in tf.trainable_variables()}),
                "test_predictions": session.run(predictions, {inputs: x_test}),
            }
