"""The training loop of every model here: all steps in one call to TensorFlow.

On a small model a `tf.function` called once per step is slower than `Session.run`, because the
call costs more than the arithmetic. So the loop itself goes into the graph.
"""

from collections.abc import Callable

import numpy as np
import tensorflow as tf


def compile_loop(
    train_step: Callable[[tf.Tensor], tf.Tensor],
    steps: int,
    jit_compile: bool = False,
    shape: tuple[int, ...] = (),
) -> Callable[..., np.ndarray]:
    """Return `run(start=0, stop=steps)`, which trains those steps and returns their losses.

    `train_step(step)` returns a float32 tensor of the given shape. Build its variables, the
    optimizer's included, beforehand. XLA makes a step several times quicker but takes some tenths
    of a second to compile, so ask for it only on a run long enough to repay that.
    """

    def body(step: tf.Tensor, losses: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
        return step + 1, losses.write(step, train_step(step))

    # AutoGraph would write the same while_loop from `for step in tf.range(...)`, but converting
    # the source takes longer than a short run. Without it, a step that branches needs `tf.cond`.
    @tf.function(jit_compile=jit_compile, autograph=False)
    def loop(start: tf.Tensor, stop: tf.Tensor) -> tf.Tensor:
        losses = tf.TensorArray(tf.float32, steps, element_shape=shape)
        _, losses = tf.while_loop(
            lambda step, _: step < stop, body, (start, losses), parallel_iterations=1
        )
        return losses.stack()

    def run(start: int = 0, stop: int = steps) -> np.ndarray:
        # Tensors, since each new Python number would trace and compile the loop again.
        return loop(tf.constant(start), tf.constant(stop)).numpy()[start:stop]

    return run
