"""TF1's RNN cells."""

import collections
from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

LSTMState = collections.namedtuple("LSTMState", ["c", "h"])


class Cell(tf.Module):
    """A step of an RNN, with TF1's weights: one kernel for the input and the state together.

    Keras cells split and initialize it differently, and order gates and state differently too.
    """

    built = False

    def build_for(self, input_size: int, dtype: Any) -> None:
        if not self.built:
            with tf.init_scope():
                self.build(input_size, dtype)
            self.built = True

    def zero_state(self, batch_size: Any, dtype: Any = tf.float32) -> Any:
        return tf.nest.map_structure(lambda n: tf.zeros([batch_size, n], dtype), self.state_size)

    def __call__(self, inputs: Any, state: Any) -> tuple:
        self.build_for(inputs.shape[-1], inputs.dtype)
        return self.step(inputs, state)


def new_weight(name: str, shape: list, dtype: Any, initializer: Any = None) -> tf.Variable:
    draw = keras.initializers.get(initializer or "glorot_uniform")
    return tf.Variable(draw(shape, dtype=dtype.name), name=name)


class RNNCell(Cell):
    def __init__(
        self, num_units: int, activation: Callable | None = None, kernel_initializer: Any = None
    ) -> None:
        super().__init__()
        self.state_size = self.output_size = num_units
        self.activation, self.initializer = activation or tf.tanh, kernel_initializer

    def build(self, input_size: int, dtype: Any) -> None:
        units = self.output_size
        self.kernel = new_weight("kernel", [input_size + units, units], dtype, self.initializer)
        self.bias = new_weight("bias", [units], dtype, "zeros")

    def step(self, inputs: Any, state: Any) -> tuple:
        output = self.activation(tf.concat([inputs, state], 1) @ self.kernel + self.bias)
        return output, output


class LSTMCell(Cell):
    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        activation: Callable | None = None,
        initializer: Any = None,
        cell_clip: float | None = None,
    ) -> None:
        super().__init__()
        self.state_size, self.output_size = LSTMState(num_units, num_units), num_units
        self.forget_bias, self.cell_clip = forget_bias, cell_clip
        self.activation, self.initializer = activation or tf.tanh, initializer

    def build(self, input_size: int, dtype: Any) -> None:
        units = self.output_size
        self.kernel = new_weight("kernel", [input_size + units, 4 * units], dtype, self.initializer)
        self.bias = new_weight("bias", [4 * units], dtype, "zeros")

    def zero_state(self, batch_size: Any, dtype: Any = tf.float32) -> Any:
        zeros = tf.zeros([batch_size, self.output_size], dtype)
        return LSTMState(zeros, zeros)

    def step(self, inputs: Any, state: Any) -> tuple:
        c, h = state
        i, new, f, o = tf.split(tf.concat([inputs, h], 1) @ self.kernel + self.bias, 4, axis=1)
        c = c * tf.sigmoid(f + self.forget_bias) + tf.sigmoid(i) * self.activation(new)
        if self.cell_clip is not None:
            c = tf.clip_by_value(c, -self.cell_clip, self.cell_clip)
        h = self.activation(c) * tf.sigmoid(o)
        return h, LSTMState(c, h)


class GRUCell(Cell):
    def __init__(
        self,
        num_units: int,
        activation: Callable | None = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
    ) -> None:
        super().__init__()
        self.state_size = self.output_size = num_units
        self.activation = activation or tf.tanh
        self.initializer, self.bias_initializer = kernel_initializer, bias_initializer

    def build(self, input_size: int, dtype: Any) -> None:
        units, bias = self.output_size, self.bias_initializer
        rows = input_size + units
        self.gates_kernel = new_weight("gates/kernel", [rows, 2 * units], dtype, self.initializer)
        self.gates_bias = new_weight("gates/bias", [2 * units], dtype, bias or "ones")
        self.candidate_kernel = new_weight(
            "candidate/kernel", [rows, units], dtype, self.initializer
        )
        self.candidate_bias = new_weight("candidate/bias", [units], dtype, bias or "zeros")

    def step(self, inputs: Any, state: Any) -> tuple:
        gates = tf.sigmoid(tf.concat([inputs, state], 1) @ self.gates_kernel + self.gates_bias)
        reset, update = tf.split(gates, 2, axis=1)
        joined = tf.concat([inputs, reset * state], 1)
        candidate = self.activation(joined @ self.candidate_kernel + self.candidate_bias)
        output = update * state + (1 - update) * candidate
        return output, output


class StackedCells(Cell):
    def __init__(self, cells: list) -> None:
        super().__init__()
        self.cells, self.output_size = list(cells), cells[-1].output_size

    def build(self, input_size: int, dtype: Any) -> None:
        for cell in self.cells:
            cell.build_for(input_size, dtype)
            input_size = cell.output_size

    def zero_state(self, batch_size: Any, dtype: Any = tf.float32) -> Any:
        return tuple(cell.zero_state(batch_size, dtype) for cell in self.cells)

    def step(self, inputs: Any, state: Any) -> tuple:
        states = []
        for index, cell in enumerate(self.cells):
            inputs, new = cell(inputs, state[index])
            states.append(new)
        return inputs, tuple(states)


class DropoutCell(Cell):
    """Draws a new mask at every time step, as TF1 did. Keras keeps one for the whole sequence."""

    def __init__(
        self,
        cell: Cell,
        input_keep_prob: Any = 1.0,
        output_keep_prob: Any = 1.0,
        state_keep_prob: Any = 1.0,
        seed: int | None = None,
    ) -> None:
        super().__init__()
        self.cell, self.output_size, self.seed = cell, cell.output_size, seed
        self.keep_input, self.keep_output = input_keep_prob, output_keep_prob
        self.keep_state = state_keep_prob

    def build(self, input_size: int, dtype: Any) -> None:
        self.cell.build_for(input_size, dtype)

    def zero_state(self, batch_size: Any, dtype: Any = tf.float32) -> Any:
        return self.cell.zero_state(batch_size, dtype)

    def dropped(self, values: Any, keep: Any) -> tf.Tensor:
        keeps_all = not tf.is_tensor(keep) and keep == 1
        return values if keeps_all else tf.nn.dropout(values, 1 - keep, seed=self.seed)

    def step(self, inputs: Any, state: Any) -> tuple:
        output, state = self.cell(self.dropped(inputs, self.keep_input), state)
        if hasattr(state, "h"):
            state = state._replace(h=self.dropped(state.h, self.keep_state))
        elif tf.is_tensor(state):
            state = self.dropped(state, self.keep_state)
        return self.dropped(output, self.keep_output), state


class ProjectedCell(Cell):
    """A cell with a linear layer on its outputs."""

    def __init__(self, cell: Cell, output_size: int, activation: Callable | None = None) -> None:
        super().__init__()
        self.cell, self.output_size, self.activation = cell, output_size, activation or tf.identity

    def build(self, input_size: int, dtype: Any) -> None:
        self.cell.build_for(input_size, dtype)
        self.kernel = new_weight("kernel", [self.cell.output_size, self.output_size], dtype)
        self.bias = new_weight("bias", [self.output_size], dtype, "zeros")

    def zero_state(self, batch_size: Any, dtype: Any = tf.float32) -> Any:
        return self.cell.zero_state(batch_size, dtype)

    def step(self, inputs: Any, state: Any) -> tuple:
        output, state = self.cell(inputs, state)
        return self.activation(output @ self.kernel + self.bias), state


def state_only(cell: Any) -> Any:
    """The cell without dropout on its outputs, for a loop of which only the last state is used."""
    if hasattr(cell, "cells"):
        return type(cell)([*cell.cells[:-1], state_only(cell.cells[-1])])
    if hasattr(cell, "keep_output"):
        return type(cell)(cell.cell, cell.keep_input, 1.0, cell.keep_state, cell.seed)
    return cell
