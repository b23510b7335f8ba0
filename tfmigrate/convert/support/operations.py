"""Ops whose TF2 namesakes behave differently."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf


def divide(x: Any, y: Any) -> tf.Tensor:
    """TF1's `div` floors integers."""
    x = tf.convert_to_tensor(x, dtype_hint=getattr(y, "dtype", None))
    return x // y if x.dtype.is_integer else x / y


def where_rows(condition: Any, x: Any, y: Any) -> tf.Tensor:
    """A vector condition picks whole rows, as in TF1. `tf.where` would pick columns."""
    rows = tf.pad(tf.shape(condition), [[0, tf.rank(x) - tf.rank(condition)]], constant_values=1)
    x = tf.convert_to_tensor(x, dtype_hint=getattr(y, "dtype", None))
    return tf.ensure_shape(tf.where(tf.reshape(condition, rows), x, y), x.shape)


def scatter(method: Callable, indices: Any, updates: Any) -> tf.Tensor:
    return method(tf.IndexedSlices(tf.convert_to_tensor(updates), tf.convert_to_tensor(indices)))


def resize_images(
    images: Any, size: Any, method: str | int = "bilinear", align_corners: bool = False
) -> tf.Tensor:
    """TF1 samples at pixel corners. `tf.image.resize` samples at centres, and has no switch."""
    kernels = {
        "bilinear": tf.raw_ops.ResizeBilinear,
        "nearest": tf.raw_ops.ResizeNearestNeighbor,
        "bicubic": tf.raw_ops.ResizeBicubic,
        "area": tf.raw_ops.ResizeArea,
    }
    kernel = list(kernels.values())[method] if isinstance(method, int) else kernels[method]
    images = tf.convert_to_tensor(images)
    if images.shape.rank == 3:
        return kernel(images=images[tf.newaxis], size=size, align_corners=align_corners)[0]
    return kernel(images=images, size=size, align_corners=align_corners)


def linear_cosine_decay(
    learning_rate: float,
    global_step: Any,
    decay_steps: int,
    num_periods: float = 0.5,
    alpha: float = 0.0,
    beta: float = 0.001,
) -> tf.Tensor:
    """Keras has no such schedule."""
    done = tf.minimum(tf.cast(global_step, tf.float32), decay_steps) / decay_steps
    cosine = 0.5 * (1 + tf.cos(2 * np.pi * num_periods * done))
    return learning_rate * ((alpha + 1 - done) * cosine + beta)
