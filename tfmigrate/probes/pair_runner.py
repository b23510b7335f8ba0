"""Trains one side of the reference pairs, all in one process, so TensorFlow is imported once."""

import importlib
import inspect
import os
import sys
import threading
import time
from typing import Any, Dict

from tfmigrate.errors import CannotRun
from tfmigrate.probes import parent

try:
    import numpy as np
    import tensorflow as tf
except ImportError as error:
    raise CannotRun(f"{sys.executable} cannot import TensorFlow: {error}") from error


def load(job: Dict[str, Any], name: str) -> Any:
    return getattr(importlib.import_module(job["module"]), name)


def train(job: Dict[str, Any], strategy: Any) -> float:
    """Store what the job's function returns as arrays, and return the seconds that it took."""
    function = load(job, job["function"])
    with np.load(job["data"]) as archive:
        offered = dict(archive, strategy=strategy)
    wanted = inspect.signature(function).parameters
    arguments = {name: value for name, value in offered.items() if name in wanted}
    started = time.perf_counter()
    result = function(**arguments, **job["options"])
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
    jobs = request["jobs"]
    # A strategy lays out the devices, which TensorFlow allows only before its first op.
    makers = {job["strategy"]: load(job, job["strategy"]) for job in jobs if job["strategy"]}
    strategies = {name: make() for name, make in makers.items()}
    seconds = {job["name"]: train(job, strategies.get(job["strategy"])) for job in jobs}
    if not request["is_chief"]:
        # The chief may still be receiving from this worker; the command ends it afterwards.
        threading.Event().wait()
    return {"seconds": seconds, "tensorflow": tf.__version__}
