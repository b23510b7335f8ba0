"""A small convolutional network with batch norm and dropout, on 8x8 images of digits.

It uses ELU and average pooling: at the kinks of ReLU and max pooling, round-off alone parts two
runs. From TensorFlow 2.16 on, `tf.layers` needs tf-keras and TF_USE_LEGACY_KERAS=1.
"""

from typing import Any, Dict

import numpy as np
import tensorflow.compat.v1 as tf

BATCH_SIZE = 32


def build_model(images: tf.Tensor, training: tf.Tensor, keep_prob: tf.Tensor) -> tf.Tensor:
    glorot = tf.glorot_uniform_initializer
    features = tf.layers.conv2d(
        images, 8, 3, padding="same", use_bias=False, kernel_initializer=glorot(seed=1), name="conv"
    )
    features = tf.layers.batch_normalization(features, momentum=0.9, training=training, name="norm")
    features = tf.layers.average_pooling2d(tf.nn.elu(features), 2, 2)
    features = tf.nn.dropout(tf.layers.flatten(features), keep_prob, seed=3)
    return tf.layers.dense(features, 10, kernel_initializer=glorot(seed=2), name="output")


def train(
    x: np.ndarray,
    y: np.ndarray,
    x_test: np.ndarray,
    steps: int = 200,
    learning_rate: float = 0.02,
    seed: int = 42,
) -> Dict[str, Any]:
    with tf.Graph().as_default():
        tf.set_random_seed(seed)
        images = tf.placeholder(tf.float32, [None, 8, 8, 1])
        labels = tf.placeholder(tf.int32, [None])
        training = tf.placeholder(tf.bool, [])
        keep_prob = tf.placeholder(tf.float32, [])
        logits = build_model(images, training, keep_prob)
        model_variables = tf.global_variables()
        loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
        with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
            train_step = tf.train.MomentumOptimizer(learning_rate, 0.9).minimize(loss)

        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            losses = []
            for step in range(steps):
                rows = (step * BATCH_SIZE + np.arange(BATCH_SIZE)) % len(x)
                feed = {images: x[rows], labels: y[rows], training: True, keep_prob: 0.75}
                losses.append(session.run([loss, train_step], feed)[0])

            test_feed = {images: x_test, training: False, keep_prob: 1.0}
            return {
                "losses": np.array(losses),
                "parameters": session.run({v.op.name: v for v in model_variables}),
                "test_logits": session.run(logits, test_feed),
            }
