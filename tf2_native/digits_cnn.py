"""A small convolutional network with batch norm and dropout, on 8x8 images of digits.

It uses ELU and average pooling: at the kinks of ReLU and max pooling, round-off alone parts two
runs.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tf2_native.loop import compile_loop
from tf2_native.parameters import named_parameters
from tf2_native.seeds import TF1GlorotUniform, tf1_stream

BATCH_SIZE = 32


class FusedBatchNormalization(keras.layers.BatchNormalization):
    """TF1's batch norm on images, whose moving variance has the n/(n-1) that Keras 3 leaves out."""

    def call(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        if not training:
            return super().call(inputs, training=False)
        mean, variance = tf.nn.moments(inputs, axes=[0, 1, 2])
        count = tf.cast(tf.size(inputs) // tf.size(mean), tf.float32)
        unbiased = variance * count / (count - 1)
        for moving, value in ((self.moving_mean, mean), (self.moving_variance, unbiased)):
            moving.assign_sub((moving - value) * (1 - self.momentum))
        return tf.nn.batch_normalization(
            inputs, mean, variance, self.beta, self.gamma, self.epsilon
        )


class TF1Dropout(keras.layers.Layer):
    """Dropout with TF1's masks. Use `keras.layers.Dropout` once the port is proven."""

    def __init__(self, rate: float, graph_seed: int, op_seed: int) -> None:
        super().__init__()
        self.rate = rate
        self.stream = tf1_stream(graph_seed, op_seed)

    def call(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        if not training:
            return inputs
        kept = self.stream.uniform(tf.shape(inputs)) >= self.rate
        return inputs / (1 - self.rate) * tf.cast(kept, inputs.dtype)


def build_model(seed: int) -> keras.Sequential:
    conv_glorot, output_glorot = TF1GlorotUniform(seed, 1), TF1GlorotUniform(seed, 2)
    layers = [
        keras.layers.Conv2D(
            8, 3, padding="same", use_bias=False, kernel_initializer=conv_glorot, name="conv"
        ),
        FusedBatchNormalization(momentum=0.9, name="norm"),
        keras.layers.Activation("elu"),
        keras.layers.AveragePooling2D(2),
        keras.layers.Flatten(),
        TF1Dropout(1 - 0.75, seed, op_seed=3),
        keras.layers.Dense(10, kernel_initializer=output_glorot, name="output"),
    ]
    return keras.Sequential([keras.Input((8, 8, 1)), *layers])


def train(
    x: np.ndarray,
    y: np.ndarray,
    x_test: np.ndarray,
    steps: int = 200,
    learning_rate: float = 0.02,
    seed: int = 42,
) -> dict[str, Any]:
    images, labels = tf.constant(x, tf.float32), tf.constant(y, tf.int32)
    model = build_model(seed)
    cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    optimizer = keras.optimizers.SGD(learning_rate, momentum=0.9)
    optimizer.build(model.trainable_variables)

    def train_step(step: tf.Tensor) -> tf.Tensor:
        rows = (step * BATCH_SIZE + tf.range(BATCH_SIZE)) % len(x)
        with tf.GradientTape() as tape:
            logits = model(tf.gather(images, rows), training=True)
            loss = cross_entropy(tf.gather(labels, rows), logits)
        gradients = tape.gradient(loss, model.trainable_variables)
        optimizer.apply_gradients(zip(gradients, model.trainable_variables, strict=True))
        return loss

    # No XLA: it would draw other dropout masks.
    run = compile_loop(train_step, steps)
    return {
        "losses": run(),
        "parameters": named_parameters(model),
        "test_logits": model(x_test, training=False).numpy(),
    }
