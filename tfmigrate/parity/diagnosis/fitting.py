"""Small fits that the hypotheses share."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

CLEAN = 0.01
GRID_POINTS = 13
REFINEMENTS = 6


def clean_multiple(base: np.ndarray, value: np.ndarray, noise: float = 0.0) -> float | None:
    """The factor by which `value` is `base`, if it leaves next to nothing unexplained."""
    base, value = base.ravel(), value.ravel()
    if not base.any():
        return None
    factor = float(base.dot(value) / base.dot(base))
    explained = min(np.linalg.norm(value), np.linalg.norm(value - base))
    residual = np.linalg.norm(value - factor * base)
    return factor if residual <= CLEAN * explained + noise else None


def best_value(misfit: Callable[[float], float], low: float, high: float) -> float:
    """Search a positive range on a logarithmic grid that closes in on its best point."""
    for _ in range(REFINEMENTS):
        grid = np.geomspace(low, high, GRID_POINTS)
        best = int(np.argmin(np.nan_to_num([misfit(value) for value in grid], nan=np.inf)))
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, GRID_POINTS - 1)]
    return float(f"{grid[best]:.4g}")
