"""Distributions, which TF2 leaves to another package."""

from typing import Any

import numpy as np
import tensorflow as tf


class Normal:
    """The part of TF1's normal distribution that needs no TensorFlow Probability."""

    def __init__(self, loc: Any, scale: Any) -> None:
        loc = tf.convert_to_tensor(loc, dtype_hint=getattr(scale, "dtype", tf.float32))
        scale = tf.convert_to_tensor(scale, loc.dtype)
        self.loc, self.scale = loc * tf.ones_like(scale), scale * tf.ones_like(loc)

    def sample(self, sample_shape: Any = (), seed: int | None = None) -> tf.Tensor:
        shape = tf.concat(
            [tf.reshape(tf.cast(sample_shape, tf.int32), [-1]), tf.shape(self.loc)], 0
        )
        return self.loc + self.scale * tf.random.normal(shape, dtype=self.loc.dtype, seed=seed)

    def log_prob(self, value: Any) -> tf.Tensor:
        score = (tf.cast(value, self.loc.dtype) - self.loc) / self.scale
        return -0.5 * tf.square(score) - 0.5 * np.log(2 * np.pi) - tf.math.log(self.scale)

    def prob(self, value: Any) -> tf.Tensor:
        return tf.exp(self.log_prob(value))

    def entropy(self) -> tf.Tensor:
        return tf.math.log(self.scale) + 0.5 * np.log(2 * np.pi * np.e)

    def kl_divergence(self, other: Any) -> tf.Tensor:
        ratio = tf.square(self.scale / other.scale)
        return 0.5 * (
            tf.square((self.loc - other.loc) / other.scale) + ratio - 1 - tf.math.log(ratio)
        )
