"""Keras optimizers set up to take TF1's steps."""

import keras
import numpy as np


def tf1_adam(learning_rate: float) -> keras.optimizers.Adam:
    """TF1's epsilon is 1e-8, not 1e-7, and it rounds each beta to float32 before `1 - beta`."""
    beta_1, beta_2 = float(np.float32(0.9)), float(np.float32(0.999))
    return keras.optimizers.Adam(learning_rate, beta_1, beta_2, epsilon=1e-8)
