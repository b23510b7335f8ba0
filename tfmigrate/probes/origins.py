"""Which distribution a variable's initial value came from, known from the draw behind it."""

import functools
from collections import deque
from typing import Any, Callable, Deque, Dict, List, Optional, Tuple

import numpy as np

from tfmigrate.probes import frames
from tfmigrate.probes.patching import wrap
from tfmigrate.recording.fingerprint import is_round, sample

Origin = Dict[str, Any]

REMEMBERED_DRAWS = 32
# With fewer elements any two arrays lie on a line.
SMALLEST_FIT = 3
FAMILIES = ("uniform", "normal", "truncated_normal")
NUMPY_FAMILIES = {
    "normal": "normal",
    "randn": "normal",
    "standard_normal": "normal",
    "rand": "uniform",
    "random": "uniform",
    "random_sample": "uniform",
    "uniform": "uniform",
}

# The family, the standard draw, and what NumPy made of it.
_draws: Deque[Tuple[str, np.ndarray, Optional[Tuple[float, float]]]] = deque(
    maxlen=REMEMBERED_DRAWS
)


def watch_numpy() -> None:
    for name in NUMPY_FAMILIES:
        wrap(np.random, name, _numpy_watcher(name))
    if hasattr(np.random, "default_rng"):
        # Generator is compiled, and takes no new methods.
        watched = type("Generator", (np.random.Generator,), {})
        for name in set(NUMPY_FAMILIES) & set(dir(watched)):
            wrap(watched, name, _numpy_watcher(name, skipped=1))
        wrap(np.random, "default_rng", functools.partial(_watched_generator, watched))


def _watched_generator(watched: type, original: Callable[..., Any], *args: Any, **kw: Any) -> Any:
    generator = original(*args, **kw)
    return generator if isinstance(generator, watched) else watched(generator.bit_generator)


def remember(family: str, standard: np.ndarray) -> None:
    if family in FAMILIES:
        _draws.append((family, standard, None))


def origin_of(value: np.ndarray) -> Optional[Origin]:
    """`value` is `scale * draw + shift`. Too small a value gives the draw in place of those."""
    flat, size = sample(value).astype(np.float64), np.size(value)
    for index in reversed(range(len(_draws))):
        family, standard, line = _draws[index]
        if standard.size != size:
            continue
        origin = _explain(flat, sample(standard), line)
        if origin:
            del _draws[index]
            return {"family": family, "from_numpy": line is not None, **origin}
    if _draws and _draws[-1][2] is None and _draws[-1][1].size == size > 1 and np.ptp(flat):
        # Made from TensorFlow's last draw in some other way, as an orthogonal matrix is.
        _draws.pop()
        return {"family": "other"}
    return None


def _explain(
    value: np.ndarray, standard: np.ndarray, line: Optional[Tuple[float, float]]
) -> Optional[Origin]:
    if value.size >= SMALLEST_FIT:
        centred = standard - standard.mean(dtype=np.float64)
        scale = float(centred.dot(value) / (centred.dot(centred) or 1))
        line = scale, float(value.mean() - scale * standard.mean(dtype=np.float64))
    if line and line[0]:
        error = np.abs(line[0] * standard + line[1] - value).max()
        if error <= 1e-5 * (abs(line[0]) + abs(line[1])) and np.ptp(value) + (value.size == 1):
            return {"scale": line[0], "shift": line[1]}
    if value.size < SMALLEST_FIT and not is_round(value):
        return {"draw": standard.tolist()}
    return None


def _numpy_watcher(name: str, skipped: int = 0) -> Callable[..., Any]:
    def watcher(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        first, second = _bounds(name, list(args[skipped:]), kwargs)
        if np.ndim(first) == np.ndim(second) == 0 and frames.user_line():
            scale = second - first if name == "uniform" else second
            standard = np.array(result)
            if (first, scale) != (0, 1):
                standard = (standard - first) / (scale or 1)
            _draws.append((NUMPY_FAMILIES[name], standard, (float(scale), float(first))))
        return result

    return watcher


def _bounds(name: str, args: List[Any], kwargs: Dict[str, Any]) -> Tuple[Any, Any]:
    keywords = {"normal": ("loc", "scale"), "uniform": ("low", "high")}.get(name)
    if keywords is None:
        return 0.0, 1.0
    given = {**dict(zip(keywords, args)), **kwargs}
    return given.get(keywords[0], 0.0), given.get(keywords[1], 1.0)
