"""Checkpoints."""

import os
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf


class Checkpoints:
    """Writes TF2 checkpoints, and restores those as well as the ones that TF1 wrote.

    `named` returns the variables under their TF1 names. It is called late, as layers build late.
    """

    def __init__(self, named: Callable, optimizers: Any = (), max_to_keep: int | None = 5) -> None:
        self.named, self.optimizers, self.max_to_keep = named, optimizers, max_to_keep or None

    def checkpoint(self) -> tf.train.Checkpoint:
        slots = [optimizer.variables for optimizer in self.optimizers]
        values = tf.nest.map_structure(
            lambda v: v.value if isinstance(v, keras.Variable) else v, [self.named(), slots]
        )
        return tf.train.Checkpoint(variables=values[0], optimizers=values[1])

    def save(self, path: str, global_step: Any = None) -> str:
        folder, name = os.path.split(os.fspath(path))
        if global_step is not None:
            manager = tf.train.CheckpointManager(
                self.checkpoint(), folder or ".", self.max_to_keep, checkpoint_name=name
            )
            return manager.save(int(global_step))
        self.checkpoint().write(path)
        with open(os.path.join(folder, "checkpoint"), "w", encoding="utf-8") as latest:
            latest.write(f'model_checkpoint_path: "{name}"\n')
        return path

    def restore(self, path: str) -> None:
        saved = tf.train.load_checkpoint(path)
        if saved.has_tensor("_CHECKPOINTABLE_OBJECT_GRAPH"):
            self.checkpoint().read(path).expect_partial().assert_existing_objects_matched()
            return
        for name, variable in self.named().items():
            variable.assign(saved.get_tensor(name))
        for optimizer in self.optimizers:
            restore_tf1_slots(optimizer, saved, self.named())


def restore_tf1_slots(optimizer: Any, saved: Any, named: dict) -> None:
    """TF1 keeps a slot beside its variable, as `name/Adam`, and Adam's step as a power of beta."""
    names = {optimizer._var_key(variable): name for name, variable in named.items()}
    kinds = {
        "Adam": {"Adam": "_momentums", "Adam_1": "_velocities"},
        "Adagrad": {"Adagrad": "_accumulators"},
        "Adadelta": {"Adadelta": "_accumulated_grads", "Adadelta_1": "_accumulated_delta_vars"},
        "SGD": {"Momentum": "momentums"},
    }
    for index, variable in enumerate(optimizer._trainable_variables):
        if hasattr(optimizer, "starts"):
            slots = dict(zip(optimizer.starts, optimizer.slots[index], strict=True))
        else:
            lists = kinds[type(optimizer).__name__]
            slots = {name: getattr(optimizer, kept)[index] for name, kept in lists.items()}
        # The velocity of Keras has the rate in it, and points the other way.
        scale = -float(optimizer.learning_rate) if type(optimizer).__name__ == "SGD" else 1
        for name, slot in slots.items():
            if slot is not None:
                slot.assign(
                    scale * saved.get_tensor(f"{names[optimizer._var_key(variable)]}/{name}")
                )
    stored = saved.get_variable_to_shape_map()
    powers = {float(saved.get_tensor(name)) for name in stored if "beta2_power" in name}
    if hasattr(optimizer, "beta_2") and powers:
        if len(powers) > 1:
            raise ValueError("The checkpoint's Adam optimizers differ, and none says whose it is.")
        power = max(powers.pop(), float(np.finfo(np.float32).tiny))
        optimizer.iterations.assign(round(np.log(power) / np.log(np.float32(optimizer.beta_2))) - 1)
