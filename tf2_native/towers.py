"""One network trained on two devices, each taking half of every batch.

`train` is the same under either strategy. Create the strategy before any other TensorFlow op.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tf2_native.loop import compile_loop
from tf2_native.parameters import named_parameters
from tf2_native.seeds import TF1GlorotUniform

REPLICAS = 2
GLOBAL_BATCH_SIZE = 64


def mirrored_strategy() -> tf.distribute.Strategy:
    """Two logical CPUs in this process. With GPUs, `MirroredStrategy()` is all it takes."""
    cpu = tf.config.list_physical_devices("CPU")[0]
    halves = [tf.config.LogicalDeviceConfiguration()] * REPLICAS
    tf.config.set_logical_device_configuration(cpu, halves)
    return tf.distribute.MirroredStrategy(tf.config.list_logical_devices("CPU"))


def multi_worker_strategy() -> tf.distribute.Strategy:
    """One replica in each of the processes that the environment variable TF_CONFIG lists."""
    return tf.distribute.MultiWorkerMirroredStrategy()


def build_model(seed: int) -> keras.Sequential:
    hidden_glorot, output_glorot = TF1GlorotUniform(seed, 1), TF1GlorotUniform(seed, 2)
    hidden = keras.layers.Dense(32, "tanh", kernel_initializer=hidden_glorot, name="hidden")
    output = keras.layers.Dense(10, kernel_initializer=output_glorot, name="output")
    return keras.Sequential([keras.Input((64,)), hidden, output])


def train(
    x: np.ndarray,
    y: np.ndarray,
    x_test: np.ndarray,
    strategy: tf.distribute.Strategy,
    steps: int = 100,
    learning_rate: float = 0.2,
    seed: int = 42,
) -> dict[str, Any]:
    with strategy.scope():
        model = build_model(seed)
        optimizer = keras.optimizers.SGD(learning_rate)
        optimizer.build(model.trainable_variables)
    dataset = tf.data.Dataset.from_tensor_slices((x, y)).repeat()
    dataset = dataset.batch(GLOBAL_BATCH_SIZE, drop_remainder=True)
    batches = iter(strategy.experimental_distribute_dataset(dataset))

    def replica_step(inputs: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, model(inputs))
            # The replicas' gradients are added, not averaged, so a plain mean would double them.
            loss = tf.nn.compute_average_loss(losses, global_batch_size=GLOBAL_BATCH_SIZE)
        gradients = tape.gradient(loss, model.trainable_variables)
        optimizer.apply_gradients(zip(gradients, model.trainable_variables, strict=True))
        return loss

    def train_step(_step: tf.Tensor) -> tf.Tensor:
        return strategy.reduce("SUM", strategy.run(replica_step, next(batches)), axis=None)

    run = compile_loop(train_step, steps)
    return {
        "losses": run(),
        "parameters": named_parameters(model),
        "test_logits": model(x_test).numpy(),
    }
