"""A 1-10-1 ReLU network fitted to a noisy parabola, built with the `add_layer` helper."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tf2_native.loop import compile_loop
from tf2_native.parameters import named_parameters
from tf2_native.seeds import TF1Normal

SNAPSHOTS = 10
XLA_PAYS_FROM = 10_000


def add_layer(
    out_size: int, name: str, seed: int, op_seed: int, activation: str | None = None
) -> keras.layers.Layer:
    # The TF1 helper both made variables and computed; a layer does the first once, in `build`.
    return keras.layers.Dense(
        out_size,
        activation,
        kernel_initializer=TF1Normal(seed, op_seed),
        bias_initializer=keras.initializers.Constant(0.1),
        name=name,
    )


def train(
    x: np.ndarray, y: np.ndarray, steps: int = 1000, learning_rate: float = 0.1, seed: int = 42
) -> dict[str, Any]:
    inputs, targets = tf.constant(x, tf.float32), tf.constant(y, tf.float32)
    hidden = add_layer(10, "hidden", seed, op_seed=1, activation="relu")
    output = add_layer(1, "output", seed, op_seed=2)
    model = keras.Sequential([keras.Input((1,)), hidden, output])
    optimizer = keras.optimizers.SGD(learning_rate)
    optimizer.build(model.trainable_variables)

    def train_step(_step: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.reduce_sum(tf.square(targets - model(inputs)), axis=1))
        gradients = tape.gradient(loss, model.trainable_variables)
        optimizer.apply_gradients(zip(gradients, model.trainable_variables, strict=True))
        return loss

    run = compile_loop(train_step, steps, jit_compile=steps >= XLA_PAYS_FROM)
    losses, fits = [], []
    every = -(-steps // SNAPSHOTS)
    for step in range(0, steps, every):
        fits.append(model(inputs).numpy())
        losses.append(run(step, min(step + every, steps)))

    return {
        "losses": np.concatenate(losses),
        "parameters": named_parameters(model),
        "predictions": model(inputs).numpy(),
        "fits": np.array(fits),
    }
