"""Iterators."""

from typing import Any

import tensorflow as tf


class Restartable:
    """An iterator that can start again. A `tf.function` would keep reading the old `iter(...)`."""

    def __init__(self, dataset: Any = None) -> None:
        self.dataset, self.handle = dataset, None
        if dataset is not None:
            self.prepare(dataset)

    def prepare(self, dataset: Any) -> None:
        self.spec = dataset.element_spec
        parts = tf.nest.flatten(self.spec)
        self.types = {
            "output_types": [part.dtype for part in parts],
            "output_shapes": [part.shape for part in parts],
        }
        with tf.init_scope():
            self.handle = tf.raw_ops.AnonymousIteratorV3(**self.types)

    def start(self, dataset: Any = None) -> None:
        dataset = self.dataset if dataset is None else dataset
        if self.handle is None:
            self.prepare(dataset)
        variant = tf.data.experimental.to_variant(dataset)
        tf.raw_ops.MakeIterator(dataset=variant, iterator=self.handle)

    def get_next(self) -> Any:
        parts = tf.raw_ops.IteratorGetNext(iterator=self.handle, **self.types)
        return tf.nest.pack_sequence_as(self.spec, [tf.stop_gradient(part) for part in parts])
