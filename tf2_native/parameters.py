"""A Keras model's weights under the names that TF1 gives them."""

import keras
import numpy as np


def named_parameters(model: keras.Model) -> dict[str, np.ndarray]:
    """Keras 2 names a weight "hidden/kernel:0" and Keras 3 "kernel"; TF1 has "hidden/kernel"."""
    return {
        f"{layer.name}/{weight.name.split('/')[-1].removesuffix(':0')}": weight.numpy()
        for layer in model.layers
        for weight in layer.weights
    }
