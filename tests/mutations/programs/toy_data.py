"""Synthetic data for both sides. Importing it seeds NumPy's global generator."""

import numpy as np

np.random.seed(0)


def regression(rows, inputs, outputs=1):
    x = np.random.randn(rows, inputs)
    y = x @ np.random.randn(inputs, outputs) + 0.5 + 0.1 * np.random.randn(rows, outputs)
    return x.astype("float32"), y.astype("float32")


def classes(rows, shape, count):
    labels = np.random.randint(count, size=rows)
    x = 0.5 * np.random.randn(count, *shape)[labels] + np.random.randn(rows, *shape)
    return x.astype("float32"), labels.astype("int32")


def batches(arrays, size, steps):
    for _ in range(steps):
        rows = np.random.choice(len(arrays[0]), size, replace=False)
        yield [array[rows] for array in arrays]
