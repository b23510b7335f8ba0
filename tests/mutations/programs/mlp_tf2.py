"""Lazily built Keras layers under tf.function."""

import keras
import tensorflow as tf
import toy_data

data = toy_data.classes(256, [24], 5)

penalty = keras.regularizers.L2(0.001)
first = keras.layers.Dense(24, "tanh", kernel_regularizer=penalty, name="first")
second = keras.layers.Dense(24, "tanh", kernel_regularizer=penalty, name="second")
head = keras.layers.Dense(5, kernel_regularizer=penalty, name="logits")
model = keras.Sequential([first, second, head])
cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
optimizer = keras.optimizers.Adam(0.01, epsilon=1e-8)


@tf.function
def train_step(x, y):
    with tf.GradientTape() as tape:
        loss = cross_entropy(y, model(x)) + sum(model.losses)
    variables = model.trainable_variables
    gradients = tape.gradient(loss, variables)
    optimizer.apply_gradients(zip(gradients, variables, strict=True))
    return loss


for inputs, labels in toy_data.batches(data, 32, 40):
    print(float(train_step(inputs, labels)))
