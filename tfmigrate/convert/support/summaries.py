"""Summaries that are computed in one place and written in another."""

from typing import Any

import tensorflow as tf


def summary_tag(name: str) -> str:
    return f"{tf.get_current_name_scope()}/{name}".lstrip("/")


def scalar_summary(name: str, tensor: Any) -> tf.Tensor:
    """A summary to write later. `tf.summary.scalar` needs the writer and the step at once."""
    return tf.raw_ops.ScalarSummary(tags=summary_tag(name), values=tensor)


def histogram_summary(name: str, values: Any) -> tf.Tensor:
    """A summary to write later. `tf.summary.histogram` needs the writer and the step at once."""
    return tf.raw_ops.HistogramSummary(tag=summary_tag(name), values=values)


def image_summary(name: str, tensor: Any, max_outputs: int = 3) -> tf.Tensor:
    """A summary to write later. `tf.summary.image` needs the writer and the step at once."""
    return tf.raw_ops.ImageSummary(tag=summary_tag(name), tensor=tensor, max_images=max_outputs)


def collected(summaries: list, summary: tf.Tensor) -> tf.Tensor:
    summaries.append(summary)
    return summary


def merged_summaries(inputs: list) -> tf.Tensor:
    """Serialized protocol buffers are merged by joining them."""
    return tf.strings.join(["", *inputs])


def write_summary(writer: Any, summary: bytes, step: Any) -> None:
    with writer.as_default():
        tf.summary.experimental.write_raw_pb(summary, step=int(step))
