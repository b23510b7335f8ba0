"""An embedding and an LSTM that classify padded sequences of varying length."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tf2_native.loop import compile_loop
from tf2_native.optimizers import tf1_adam
from tf2_native.parameters import named_parameters
from tf2_native.seeds import TF1GlorotUniform

BATCH_SIZE = 32
VOCABULARY, EMBEDDING_SIZE, UNITS = 64, 8, 16
# TF1 adds this to the forget gate at run time; Keras keeps it in the bias.
FORGET_BIAS = np.repeat(np.array([0, 1, 0, 0], np.float32), UNITS)


def swap_middle_gates(weights: np.ndarray) -> np.ndarray:
    """TF1's order is input, candidate, forget, output; Keras's has forget before candidate."""
    first, second, third, fourth = np.split(weights, 4, axis=-1)
    return np.concatenate([first, third, second, fourth], axis=-1)


class SequenceClassifier(keras.Model):
    def __init__(self, seed: int) -> None:
        super().__init__()
        self.embedding = keras.layers.Embedding(
            VOCABULARY, EMBEDDING_SIZE, TF1GlorotUniform(seed, 1), name="embedding"
        )
        self.lstm = keras.layers.LSTM(UNITS, name="lstm")
        self.dense = keras.layers.Dense(
            10, kernel_initializer=TF1GlorotUniform(seed, 3), name="output"
        )
        self.embedding.build((None, None))
        self.lstm.build((None, None, EMBEDDING_SIZE))
        self.dense.build((None, UNITS))
        # TF1 draws one kernel for the input and the state together.
        kernel = TF1GlorotUniform(seed, 2)((EMBEDDING_SIZE + UNITS, 4 * UNITS)).numpy()
        self.lstm.set_weights([*np.split(swap_middle_gates(kernel), [EMBEDDING_SIZE]), FORGET_BIAS])

    def call(self, tokens: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        mask = tf.sequence_mask(lengths, tf.shape(tokens)[1])
        return self.dense(self.lstm(self.embedding(tokens), mask=mask))

    def tf1_parameters(self) -> dict[str, np.ndarray]:
        named = named_parameters(self)
        kernel = np.vstack([named.pop("lstm/kernel"), named.pop("lstm/recurrent_kernel")])
        bias = named.pop("lstm/bias") - FORGET_BIAS
        cell = {"lstm/cell/kernel": kernel, "lstm/cell/bias": bias}
        return named | {name: swap_middle_gates(value) for name, value in cell.items()}


def train(
    x: np.ndarray,
    lengths: np.ndarray,
    y: np.ndarray,
    x_test: np.ndarray,
    test_lengths: np.ndarray,
    steps: int = 100,
    learning_rate: float = 0.003,
    seed: int = 42,
) -> dict[str, Any]:
    tokens, token_counts, labels = (tf.constant(array, tf.int32) for array in (x, lengths, y))
    model = SequenceClassifier(seed)
    cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    optimizer = tf1_adam(learning_rate)
    optimizer.build(model.trainable_variables)

    def train_step(step: tf.Tensor) -> tf.Tensor:
        rows = (step * BATCH_SIZE + tf.range(BATCH_SIZE)) % len(x)
        with tf.GradientTape() as tape:
            logits = model(tf.gather(tokens, rows), tf.gather(token_counts, rows))
            loss = cross_entropy(tf.gather(labels, rows), logits)
        gradients = tape.gradient(loss, model.trainable_variables)
        # Keras 3's Adam mishandles an id that occurs twice in a sparse gradient.
        gradients = [tf.convert_to_tensor(gradient) for gradient in gradients]
        optimizer.apply_gradients(zip(gradients, model.trainable_variables, strict=True))
        return loss

    run = compile_loop(train_step, steps)
    return {
        "losses": run(),
        "parameters": model.tf1_parameters(),
        "test_logits": model(tf.constant(x_test), tf.constant(test_lengths)).numpy(),
    }
