"""legacy.py in TensorFlow 2. It looks right, and it learns, but not as the original does."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

angle = np.random.uniform(0.5, 9.0, 512)
labels = np.random.randint(0, 2, 512)
turned = angle + np.pi * labels
points = np.float32(np.c_[np.cos(turned), np.sin(turned)] * angle[:, None] / 4)

model = keras.Sequential(
    [keras.layers.Dense(32, "relu"), keras.layers.Dense(32, "relu"), keras.layers.Dense(2)]
)
cross_entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
optimizer = keras.optimizers.Adam(0.01)


@tf.function
def train(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    with tf.GradientTape() as tape:
        loss = cross_entropy(y, model(x))
    gradients = tape.gradient(loss, model.trainable_variables)
    optimizer.apply_gradients(zip(gradients, model.trainable_variables, strict=True))
    return loss


for step in range(1000):
    rows = np.random.choice(512, 64)
    value = train(points[rows], labels[rows])
    if step % 200 == 0:
        print(step, value.numpy())
