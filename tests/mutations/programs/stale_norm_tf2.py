"""Eager Keras that keeps the original's fault."""

import keras
import tensorflow as tf
import toy_data
from keras import layers

data = toy_data.classes(128, [4, 4, 3], 3)

model = keras.Sequential(
    [
        keras.Input((4, 4, 3)),
        layers.Conv2D(8, 2),
        layers.LeakyReLU(0.2),
        layers.GroupNormalization(1, epsilon=1e-12, center=False, scale=False),
        layers.Flatten(),
        layers.BatchNormalization(momentum=1.0, scale=False),
        layers.Activation(lambda x: tf.clip_by_value(0.2 * x + 0.5, 0, 1)),
        layers.Dense(3),
    ]
)
cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
optimizer = keras.optimizers.Adadelta(0.5, epsilon=1e-8)

for inputs, labels in toy_data.batches(data, 16, 30):
    with tf.GradientTape() as tape:
        loss = cross_entropy(labels, model(inputs, training=True))
    optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    print(float(loss))
print(float(cross_entropy(data[1], model(data[0]))))
