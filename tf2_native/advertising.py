"""A 3-5-1 ReLU network that predicts sales from advertising budgets, on shuffled batches."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tf2_native.loop import compile_loop
from tf2_native.optimizers import tf1_adam
from tf2_native.parameters import named_parameters
from tf2_native.seeds import TF1GlorotUniform

BATCH_SIZE = 32
PADDING = -1
XLA_PAYS_FROM = 7000


def dense(units: int, name: str, seed: int, op_seed: int, **options: Any) -> keras.layers.Layer:
    glorot = TF1GlorotUniform(seed, op_seed)
    return keras.layers.Dense(units, kernel_initializer=glorot, name=name, **options)


def build_model(seed: int) -> keras.Sequential:
    hidden = dense(5, "hidden", seed, op_seed=1, activation="relu")
    return keras.Sequential([keras.Input((3,)), hidden, dense(1, "output", seed, op_seed=2)])


def shuffled_batches(rows: int, steps: int, seed: int) -> tf.Tensor:
    """The row numbers of each step. XLA wants one shape, so an epoch's last batch is padded."""
    shuffler = np.random.RandomState(seed)
    steps_per_epoch = -(-rows // BATCH_SIZE)
    epochs = [shuffler.permutation(rows) for _ in range(0, steps, steps_per_epoch)]
    padded = np.pad(epochs, [(0, 0), (0, -rows % BATCH_SIZE)], constant_values=PADDING)
    return tf.constant(padded.reshape(-1, BATCH_SIZE)[:steps], tf.int32)


def train(
    x: np.ndarray,
    y: np.ndarray,
    x_test: np.ndarray,
    steps: int = 2500,
    learning_rate: float = 0.001,
    seed: int = 2,
) -> dict[str, Any]:
    """With 140 rows an epoch is five steps, the last on 12 rows; 2,500 steps are 500 epochs."""
    inputs, targets = tf.constant(x, tf.float32), tf.constant(y, tf.float32)
    batches = shuffled_batches(len(x), steps, seed)
    model = build_model(seed)
    optimizer = tf1_adam(learning_rate)
    optimizer.build(model.trainable_variables)

    def train_step(step: tf.Tensor) -> tf.Tensor:
        batch = tf.gather(batches, step)
        rows, is_real = tf.maximum(batch, 0), tf.cast(batch != PADDING, tf.float32)
        with tf.GradientTape() as tape:
            errors = tf.gather(targets, rows) - model(tf.gather(inputs, rows))
            loss = tf.reduce_sum(tf.square(errors) * is_real[:, None]) / tf.reduce_sum(is_real)
        gradients = tape.gradient(loss, model.trainable_variables)
        optimizer.apply_gradients(zip(gradients, model.trainable_variables, strict=True))
        return loss

    run = compile_loop(train_step, steps, jit_compile=steps >= XLA_PAYS_FROM)
    return {
        "losses": run(),
        "parameters": named_parameters(model),
        "test_predictions": model(x_test).numpy(),
    }


class StepLosses(keras.metrics.Metric):
    """Keeps the loss of every batch. `fit` reports only a running mean, to callbacks too."""

    def __init__(self, steps: int) -> None:
        super().__init__(name="last_loss")
        self.history = tf.Variable(tf.zeros(steps), trainable=False)
        self.count = tf.Variable(0, trainable=False)

    def update_state(self, y_true: tf.Tensor, y_pred: tf.Tensor, sample_weight: Any = None) -> None:
        loss = tf.reduce_mean(tf.square(y_true - y_pred))
        self.history.scatter_nd_update([[self.count]], [loss])
        self.count.assign_add(1)

    def result(self) -> tf.Tensor:
        return self.history.sparse_read(self.count - 1)

    def reset_state(self) -> None:
        self.count.assign(0)


def fit(
    x: np.ndarray,
    y: np.ndarray,
    x_test: np.ndarray,
    steps: int = 2500,
    learning_rate: float = 0.001,
    seed: int = 2,
) -> dict[str, Any]:
    """The same training through `compile` and `fit`.

    `fit(x, y, epochs=500)` spends nearly all its time starting epochs. Here all the epochs are one
    data set, which `fit` takes for a single epoch and runs in a single call.
    """

    def take(batch: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        rows = batch[batch != PADDING]
        return tf.gather(x, rows), tf.gather(y, rows)

    batches = tf.data.Dataset.from_tensor_slices(shuffled_batches(len(x), steps, seed)).map(take)
    model = build_model(seed)
    step_losses = StepLosses(steps)
    model.compile(tf1_adam(learning_rate), "mse", metrics=[step_losses], steps_per_execution=steps)
    model.fit(batches, shuffle=False, verbose=0)
    return {
        "losses": step_losses.history.numpy(),
        "parameters": named_parameters(model),
        "test_predictions": model(x_test).numpy(),
    }
