"""One network trained on two devices, each taking half of every batch.

From TensorFlow 2.16 on, `tf.layers` needs tf-keras and TF_USE_LEGACY_KERAS=1.
"""

from typing import Any, Dict

import numpy as np
import tensorflow.compat.v1 as tf

REPLICAS = 2
GLOBAL_BATCH_SIZE = 64


def build_model(inputs: tf.Tensor) -> tf.Tensor:
    glorot = tf.glorot_uniform_initializer
    hidden = tf.layers.dense(inputs, 32, tf.tanh, kernel_initializer=glorot(seed=1), name="hidden")
    return tf.layers.dense(hidden, 10, kernel_initializer=glorot(seed=2), name="output")


def train(
    x: np.ndarray,
    y: np.ndarray,
    x_test: np.ndarray,
    steps: int = 100,
    learning_rate: float = 0.2,
    seed: int = 42,
) -> Dict[str, Any]:
    with tf.Graph().as_default(), tf.variable_scope("", reuse=tf.AUTO_REUSE):
        tf.set_random_seed(seed)
        inputs = tf.placeholder(tf.float32, [None, 64])
        labels = tf.placeholder(tf.int32, [None])
        logits = build_model(inputs)
        variables = tf.trainable_variables()

        tower_losses, tower_gradients = [], []
        shards = zip(tf.split(inputs, REPLICAS), tf.split(labels, REPLICAS))
        for tower, (tower_inputs, tower_labels) in enumerate(shards):
            with tf.device(f"/cpu:{tower}"):
                tower_logits = build_model(tower_inputs)
                tower_loss = tf.losses.sparse_softmax_cross_entropy(tower_labels, tower_logits)
                tower_losses.append(tower_loss)
                tower_gradients.append(tf.gradients(tower_loss, variables))

        loss = tf.reduce_mean(tower_losses)
        gradients = [tf.reduce_mean(each, axis=0) for each in zip(*tower_gradients)]
        optimizer = tf.train.GradientDescentOptimizer(learning_rate)
        # No variable may change while a tower still reads it for another gradient.
        with tf.control_dependencies(gradients):
            train_step = optimizer.apply_gradients(zip(gradients, variables))

        with tf.Session(config=tf.ConfigProto(device_count={"CPU": REPLICAS})) as session:
            session.run(tf.global_variables_initializer())
            losses = []
            for step in range(steps):
                rows = (step * GLOBAL_BATCH_SIZE + np.arange(GLOBAL_BATCH_SIZE)) % len(x)
                feed = {inputs: x[rows], labels: y[rows]}
                losses.append(session.run([loss, train_step], feed)[0])

            return {
                "losses": np.array(losses),
                "parameters": session.run({v.op.name: v for v in variables}),
                "test_logits": session.run(logits, {inputs: x_test}),
            }
