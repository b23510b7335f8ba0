"""A Sequential model under tf.function."""

import sys

import keras
import tensorflow as tf
import toy_data
from keras import layers

seed, steps = map(int, sys.argv[1:] or [0, 30])
keras.utils.set_random_seed(seed)
data = toy_data.classes(512, [12, 12, 1], 4)


def start():
    return {
        "kernel_initializer": keras.initializers.TruncatedNormal(stddev=0.1),
        "bias_initializer": keras.initializers.Constant(0.1),
    }


model = keras.Sequential(
    [
        keras.Input((12, 12, 1)),
        layers.Conv2D(8, 3, padding="same", activation="relu", **start()),
        layers.MaxPooling2D(),
        layers.Conv2D(16, 3, padding="same", activation="relu", **start()),
        layers.MaxPooling2D(),
        layers.Flatten(),
        layers.Dense(32, activation="relu", **start()),
        layers.Dropout(0.25),
        layers.Dense(4, **start()),
    ]
)
cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
optimizer = keras.optimizers.Adam(0.001, epsilon=1e-8)


@tf.function
def train_step(images, labels):
    with tf.GradientTape() as tape:
        loss = cross_entropy(labels, model(images, training=True))
    optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    return loss


for step, (images, labels) in enumerate(toy_data.batches(data, 16, steps)):
    if step % 10 == 0:
        print(float(cross_entropy(labels, model(images))))
    print(float(train_step(images, labels)))
