"""An embedding and an LSTM that classify padded sequences of varying length.

From TensorFlow 2.16 on, `tf.nn.rnn_cell` needs tf-keras and TF_USE_LEGACY_KERAS=1.
"""

from typing import Any, Dict

import numpy as np
import tensorflow.compat.v1 as tf

BATCH_SIZE = 32
VOCABULARY, EMBEDDING_SIZE, UNITS = 64, 8, 16


def build_model(tokens: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    glorot = tf.glorot_uniform_initializer
    embeddings = tf.get_variable(
        "embedding/embeddings", [VOCABULARY, EMBEDDING_SIZE], initializer=glorot(seed=1)
    )
    cell = tf.nn.rnn_cell.LSTMCell(UNITS, initializer=glorot(seed=2), name="cell")
    vectors = tf.nn.embedding_lookup(embeddings, tokens)
    _, state = tf.nn.dynamic_rnn(cell, vectors, lengths, dtype=tf.float32, scope="lstm")
    return tf.layers.dense(state.h, 10, kernel_initializer=glorot(seed=3), name="output")


def train(
    x: np.ndarray,
    lengths: np.ndarray,
    y: np.ndarray,
    x_test: np.ndarray,
    test_lengths: np.ndarray,
    steps: int = 100,
    learning_rate: float = 0.003,
    seed: int = 42,
) -> Dict[str, Any]:
    with tf.Graph().as_default():
        tf.set_random_seed(seed)
        tokens = tf.placeholder(tf.int32, [None, None])
        token_counts = tf.placeholder(tf.int32, [None])
        labels = tf.placeholder(tf.int32, [None])
        logits = build_model(tokens, token_counts)
        loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
        train_step = tf.train.AdamOptimizer(learning_rate).minimize(loss)

        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            losses = []
            for step in range(steps):
                rows = (step * BATCH_SIZE + np.arange(BATCH_SIZE)) % len(x)
                feed = {tokens: x[rows], token_counts: lengths[rows], labels: y[rows]}
                losses.append(session.run([loss, train_step], feed)[0])

            return {
                "losses": np.array(losses),
                "parameters": session.run({v.op.name: v for v in tf.trainable_variables()}),
                "test_logits": session.run(logits, {tokens: x_test, token_counts: test_lengths}),
            }
