"""Layers that are made as objects, from `tf.layers` or `tf.keras.layers`, and used in a graph."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from tfmigrate.convert.analysis.values import Node, Value
from tfmigrate.convert.rules import layers
from tfmigrate.convert.rules.rule import Family

if TYPE_CHECKING:
    from tfmigrate.convert.analysis.use import Use

rules = Family("Layer objects")
WEIGHTS = (
    "activation use_bias kernel_initializer bias_initializer * kernel_regularizer bias_regularizer "
    "trainable name input_shape-"
)
GEOMETRY = "filters kernel_size strides padding data_format dilation_rate"
POOL = "pool_size strides padding data_format * name"
# The arguments of each, its TF1 name and its weights.
LAYERS = {
    "Dense": (f"units {WEIGHTS}", "dense", "kernel bias"),
    "Conv1D": (f"{GEOMETRY} {WEIGHTS}", "conv1d", "kernel bias"),
    "Conv2D": (f"{GEOMETRY} {WEIGHTS}", "conv2d", "kernel bias"),
    "MaxPooling2D": (POOL, "", ""),
    "AveragePooling2D": (POOL, "", ""),
    "Flatten": ("data_format * name", "", ""),
}


def _layer(base: str, weights: str) -> Callable[[Use], Value]:
    def model(use: Use) -> Node:
        kept = [
            each for each in weights.split() if each != "bias" or use.constant("use_bias", True)
        ]
        made = (
            layers.make_layer(use, use.scoped_name("name", base), kept)
            if kept
            else use.node("object")
        )
        made.type = "Layer"
        return made

    return model


for name, (signature, base, weights) in LAYERS.items():
    rules.add(
        f"layers.{name} keras.layers.{name}",
        signature,
        f"keras.layers.{name}",
        _layer(base, weights),
    )
rules.add(
    "Layer.__call__ Layer.apply",
    "inputs",
    "a call of the layer",
    write=lambda call: f"{call['self']}({call['inputs']})",
)
