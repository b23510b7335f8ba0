"""The MNIST loader that `tensorflow.examples` had."""

import gzip
import os
import types
from typing import Any

import keras
import numpy as np

MNIST_URL = "https://storage.googleapis.com/cvdf-datasets/mnist/"


class Digits:
    """Batches in the order that TF1's loader gave: shuffled by NumPy at the start of each epoch."""

    def __init__(self, images: np.ndarray, labels: np.ndarray, seed: int | None) -> None:
        # TF1's loader did this too: it seeded NumPy with the graph's seed, or else at random.
        np.random.seed(seed)
        self.images, self.labels = images, labels
        self.num_examples, self.epochs_completed, self.position = len(images), 0, 0

    def shuffle(self) -> None:
        order = np.arange(self.num_examples)
        np.random.shuffle(order)
        self.images, self.labels = self.images[order], self.labels[order]

    def next_batch(self, batch_size: int, shuffle: bool = True) -> tuple:
        if shuffle and self.epochs_completed == 0 and self.position == 0:
            self.shuffle()
        start, self.position = self.position, self.position + batch_size
        images, labels = self.images[start : self.position], self.labels[start : self.position]
        if self.position > self.num_examples:
            self.epochs_completed += 1
            self.position -= self.num_examples
            if shuffle:
                self.shuffle()
            images = np.concatenate([images, self.images[: self.position]])
            labels = np.concatenate([labels, self.labels[: self.position]])
        return images, labels


def read_mnist(
    train_dir: str,
    one_hot: bool = False,
    reshape: bool = True,
    validation_size: int = 5000,
    source_url: str = MNIST_URL,
    seed: int | None = None,
) -> Any:
    """The `train`, `validation` and `test` digits, scaled to [0, 1]. Missing files are fetched."""

    def read(name: str, header: int) -> np.ndarray:
        path = os.path.join(train_dir, f"{name}-ubyte.gz")
        if not os.path.exists(path):
            os.makedirs(train_dir, exist_ok=True)
            name, folder = os.path.basename(path), os.path.abspath(train_dir)
            keras.utils.get_file(name, source_url + name, cache_dir=folder, cache_subdir="")
        with gzip.open(path) as file:
            return np.frombuffer(file.read(), np.uint8, offset=header)

    def digits(prefix: str, part: slice) -> Digits:
        images = read(f"{prefix}-images-idx3", 16).reshape(
            (-1, 784) if reshape else (-1, 28, 28, 1)
        )
        labels = read(f"{prefix}-labels-idx1", 8)[part]
        scaled = images[part].astype(np.float32) * (1.0 / 255.0)
        return Digits(scaled, np.eye(10)[labels] if one_hot else labels, seed)

    return types.SimpleNamespace(
        train=digits("train", slice(validation_size, None)),
        validation=digits("train", slice(validation_size)),
        test=digits("t10k", slice(None)),
    )
