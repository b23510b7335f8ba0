"""The same port in each style of TF2; the argument picks one."""

import itertools
import sys

import numpy as np
import tensorflow as tf
from tensorflow import keras

style = sys.argv[1]
inputs = np.random.randn(64, 4).astype("float32")
targets = np.sin(inputs[:, :2] * 2)

first, second = keras.layers.Dense(4, "tanh", name="a"), keras.layers.Dense(4, "tanh", name="b")
if style == "reordered":
    second.build((None, 4))
model = keras.Sequential([first, keras.layers.Dropout(0.4), second, keras.layers.Dense(2)])
optimizer = keras.optimizers.Adam(0.01, epsilon=1e-8)


def step(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(x, training=True) - y))
    variables = model.trainable_variables
    optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))


@tf.function(jit_compile=True)
def epoch(x, y):
    for start in tf.range(0, 64, 16):
        step(tf.ensure_shape(x[start : start + 16], [16, 4]), y[start : start + 16])


if style.startswith("fit"):
    model.compile(optimizer, "mse", steps_per_execution=4 if style == "fit-fused" else 1)
    model.fit(inputs, targets, batch_size=16, epochs=3, shuffle=False, verbose=0)
elif style == "fused":
    model.build((None, 4))
    optimizer.build(model.trainable_variables)
    for _ in range(3):
        epoch(inputs, targets)
else:
    run = step if style == "eager" else tf.function(step)
    for _, start in itertools.product(range(3), range(0, 64, 16)):
        run(inputs[start : start + 16], targets[start : start + 16])
        if start == 48:
            error = model(inputs, training=style == "dropout-in-evaluation") - targets
            print(tf.reduce_mean(tf.square(error)).numpy())
