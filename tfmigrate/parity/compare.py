"""The one comparer: how far two arrays are apart, as a share of what round-off allows."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike


def share_of_tolerance(expected: ArrayLike, actual: ArrayLike, tolerance: ArrayLike) -> float:
    """The largest `|actual - expected| / tolerance`; 1 or less passes.

    Unequal shapes and values that are not finite never pass, even if both sides have them.
    """
    expected, actual = np.asarray(expected), np.asarray(actual)
    if expected.shape != actual.shape:
        return math.inf
    precision = np.result_type(expected, actual, np.float32)
    with np.errstate(all="ignore"):
        error = np.atleast_1d(np.subtract(actual, expected, dtype=precision))
        np.abs(error, out=error)
        share = (error / np.add(tolerance, np.finfo(precision).tiny)).max(initial=0.0)
    return math.inf if np.isnan(share) else float(share)
