"""A few numbers that tell whether two tensors hold the same values, without keeping them."""

import functools
from typing import Any, Dict, Optional

import numpy as np

Fingerprint = Dict[str, Any]

SAMPLE_SIZE = 4096
LARGE_SAMPLE_SIZE = 1 << 17


def is_numeric(value: Any) -> bool:
    return np.asarray(value).dtype.kind in "biuf"


def filling_of(value: np.ndarray) -> Optional[float]:
    """The one number that an array holds throughout, if it does."""
    return float(value.flat[0]) if value.size > 1 and value.min() == value.max() else None


def is_round(value: np.ndarray) -> bool:
    """Typed in, by the look of it: a draw has more than four digits."""
    return all(np.float32(f"{number:.4g}") == np.float32(number) for number in value.flat)


def fingerprint(value: Any) -> Optional[Fingerprint]:
    array = np.asarray(value)
    if not is_numeric(array) or not array.size:
        return None
    flat = sample(array, LARGE_SAMPLE_SIZE).astype(np.float64)
    # Not dot: BLAS would start threads that go on spinning while the program trains.
    with np.errstate(all="ignore"):
        result = {
            "shape": list(array.shape),
            "mean": float(flat.mean()),
            "rms": float(np.sqrt(np.einsum("i,i", flat, flat) / flat.size)),
            "order": float(np.einsum("i,i", flat, _position_weights(flat.size))),
            "min": float(flat.min()),
            "max": float(flat.max()),
        }
    if _is_one_hot(array, result):
        result["labels"] = fingerprint(array.argmax(-1))
    return result


def sample(value: Any, size: int = SAMPLE_SIZE) -> np.ndarray:
    """At most `size` elements, evenly spread, in a flat copy."""
    flat = np.asarray(value).reshape(-1)
    if flat.size <= size:
        return flat.copy()
    return flat[np.linspace(0, flat.size - 1, size).astype(np.int64)]


@functools.lru_cache(maxsize=8)
def _position_weights(size: int) -> np.ndarray:
    """Of norm about one, so that `order` has the scale of `rms`."""
    return np.cos(np.arange(size) * 2.399963 + 1) / np.sqrt(size)


def _is_one_hot(array: np.ndarray, moments: Fingerprint) -> bool:
    if array.ndim < 2 or array.shape[-1] < 2 or (moments["min"], moments["max"]) != (0, 1):
        return False
    return bool((array.sum(-1) == 1).all() and (array.max(-1) == 1).all())
