"""Trains one side of the reference pairs, all in one process, so TensorFlow is imported once."""

import importlib
import inspect
import os
import sys
import time
from typing import Any, Dict

from tfmigrate.errors import CannotRun
from tfmigrate.probes import parent

try:
    import numpy as np
    import tensorflow as tf
except ImportError as error:
    raise CannotRun(f"{sys.executable} cannot import TensorFlow: {error}") from error


def train(job: Dict[str, Any]) -> float:
    """Store what the job's function returns as arrays, and return the seconds that it took."""
    function = getattr(importlib.import_module(job["module"]), job["function"])
    wanted = inspect.signature(function).parameters
    with np.load(job["data"]) as archive:
        arrays = {name: archive[name] for name in archive if name in wanted}
    started = time.perf_counter()
    result = function(**arrays, **job["options"])
    seconds = time.perf_counter() - started
    parameters = {"parameters/" + name: value for name, value in result.pop("parameters").items()}
    np.savez(os.path.join(parent.folder, job["name"] + ".npz"), **result, **parameters)
    return seconds


def main(request: Dict[str, Any]) -> Dict[str, Any]:
    if request["side"] == "tf2" and (tf.__version__.startswith("1.") or sys.version_info < (3, 10)):
        raise CannotRun(
            f"the TF2 side needs TensorFlow 2 on Python 3.10 or newer, but {sys.executable} has "
            f"TensorFlow {tf.__version__} on Python {sys.version.split()[0]}"
        )
    seconds = {job["name"]: train(job) for job in request["jobs"]}
    return {"seconds": seconds, "tensorflow": tf.__version__}
