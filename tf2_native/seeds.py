"""The random numbers of a seeded TF1 op, bit for bit. Keras's own `seed=` names other streams."""

import keras
import numpy as np
import tensorflow as tf

# What TF1 uses in place of the graph seed when only the op has one.
DEFAULT_GRAPH_SEED = 87654321


def tf1_stream(graph_seed: int | None, op_seed: int) -> tf.random.Generator:
    """One generator stands for one TF1 op. Draw outside XLA, which makes other floats."""
    key = DEFAULT_GRAPH_SEED if graph_seed is None else graph_seed
    return tf.random.Generator.from_key_counter(key, [0, op_seed], alg="philox")


class TF1Initializer(keras.initializers.Initializer):
    def __init__(self, graph_seed: int, op_seed: int) -> None:
        self.graph_seed, self.op_seed = graph_seed, op_seed

    def get_config(self) -> dict[str, int]:
        return {"graph_seed": self.graph_seed, "op_seed": self.op_seed}


class TF1Normal(TF1Initializer):
    """`tf.random_normal(shape, seed=op_seed)`, whose deviation is 1 where Keras's is 0.05."""

    def __call__(self, shape: tuple[int, ...], dtype: str | None = None) -> tf.Tensor:
        return tf1_stream(self.graph_seed, self.op_seed).normal(shape)


class TF1GlorotUniform(TF1Initializer):
    """TF1's `tf.glorot_uniform_initializer(seed=op_seed)`."""

    def __call__(self, shape: tuple[int, ...], dtype: str | None = None) -> tf.Tensor:
        fans = np.prod(shape[:-2]) * (shape[-2] + shape[-1])
        limit = np.sqrt(6 / fans)
        return tf1_stream(self.graph_seed, self.op_seed).uniform(shape, -limit, limit)
