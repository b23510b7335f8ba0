"""Whether two fingerprints are of the same values."""

from __future__ import annotations

import math

from tfmigrate.recording.fingerprint import Fingerprint

# Loose beside round-off, and far tighter than what two different tensors share by chance.
CLOSENESS = 2e-5
MOMENTS = ("mean", "rms", "min", "max")


def size_of(value: Fingerprint) -> int:
    return math.prod(value["shape"])


def agree(one: Fingerprint, other: Fingerprint, fields: tuple[str, ...]) -> bool:
    tolerance = CLOSENESS * max(one["rms"], abs(one["min"]) / 4, abs(one["max"]) / 4)
    return size_of(one) == size_of(other) and all(
        abs(one[field] - other[field]) <= tolerance for field in fields
    )


def same_values(one: Fingerprint | None, other: Fingerprint | None) -> bool:
    if one is None or other is None:
        return one is other
    return agree(one, other, (*MOMENTS, "order"))


def same_data(one: Fingerprint, other: Fingerprint) -> bool:
    """One-hot and integer labels are the same data."""
    return any(
        same_values(mine, theirs)
        for mine in (one, one.get("labels", one))
        for theirs in (other, other.get("labels", other))
    )
