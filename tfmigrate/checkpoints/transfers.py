"""Copying a piece of the checkpoint into a variable."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from tfmigrate.checkpoints.account import Outcome
from tfmigrate.checkpoints.reading import BLOCK_BYTES, Reader
from tfmigrate.checkpoints.targets import tf_variable
from tfmigrate.checkpoints.tracing import copies_of
from tfmigrate.parity.layouts import Piece


@dataclass(frozen=True)
class Transfer:
    piece: Piece
    destination: Callable[[], Any]
    """Called late, as a slot exists only once its optimizer is built."""
    label: str
    outcome: Outcome
    remark: str = ""
    scale: float = 1.0

    def run(self, reader: Reader) -> None:
        variable, piece = tf_variable(self.destination()), self.piece
        name = piece.keys[0]
        stored = reader.tensors[name]
        is_large = np.prod(stored.shape) * stored.dtype.size > BLOCK_BYTES
        if is_large and piece == Piece((name,), stored.shape):
            for place, values in reader.blocks(name):
                for copy in copies_of(variable):
                    _assign_block(copy, place, self._converted(values, variable))
        else:
            values = piece.values({key: reader.read(key) for key in piece.keys})
            variable.assign(self._converted(values, variable))

    def _converted(self, values: np.ndarray, variable: tf.Variable) -> np.ndarray:
        values = values.astype(variable.dtype.as_numpy_dtype, copy=False)
        return values if self.scale == 1 else values * values.dtype.type(self.scale)


def _assign_block(variable: tf.Variable, place: tuple[slice, ...], values: np.ndarray) -> None:
    """`variable[place].assign` would first read the variable, and so copy all of it."""
    place = place or (slice(0, len(values)),)
    begin, end = [part.start for part in place], [part.stop for part in place]
    with tf.device(variable.device):
        tf.raw_ops.ResourceStridedSliceAssign(
            ref=variable.handle, begin=begin, end=end, strides=[1] * len(place), value=values
        )
        # After a partial write, TensorFlow would go on copying the variable at every read.
        tf.raw_ops.DisableCopyOnRead(resource=variable.handle)
