"""Trains the sides of the pairs, each in a child process of its own, at the same time."""

import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from tfmigrate import child
from tfmigrate.pairs.catalog import Pair
from tfmigrate.pairs.datasets import Arrays

SideName = Literal["tf1", "tf2"]

RUNNER = "tfmigrate.probes.pair_runner"
PACKAGES = {"tf1": "tf1_compat", "tf2": "tf2_native"}
# The tolerances are those of float32, and a GPU may multiply in a shorter format.
CPU_ONLY = {"CUDA_VISIBLE_DEVICES": "-1"}
ENVIRONMENTS = {"tf1": CPU_ONLY, "tf2": {**CPU_ONLY, "KERAS_BACKEND": "tensorflow"}}


@dataclass(frozen=True)
class Side:
    """What one interpreter is to train."""

    name: SideName
    pairs: Sequence[Pair]
    python: str | None = None


@dataclass
class Run:
    """What one side of one pair returned."""

    losses: np.ndarray
    parameters: Arrays
    outputs: Arrays
    """Predictions, and whatever else the model returns."""
    seconds: float
    tensorflow: str


def train(
    sides: Sequence[Side],
    steps: int | None = None,
    tensorboard: Path | None = None,
    on_progress: Callable[[int], None] = lambda _: None,
) -> list[dict[str, Run]]:
    """For each side, its runs by pair name. `on_progress` gets the number of finished runs."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tfmigrate-")))
        children = []
        for number, side in enumerate(sides):
            jobs = [
                _job(side.name, pair, folder / f"{number}-{pair.name}.npz", steps, tensorboard)
                for pair in side.pairs
            ]
            request = {"side": side.name, "jobs": jobs}
            started = child.start(RUNNER, request, side.python, environment=ENVIRONMENTS[side.name])
            children.append(stack.enter_context(started))
        _wait(children, on_progress)
        return [_collect(side.pairs, runner) for side, runner in zip(sides, children, strict=True)]


def _job(
    side: SideName, pair: Pair, data_file: Path, steps: int | None, tensorboard: Path | None
) -> dict[str, Any]:
    arrays: Mapping[str, Any] = pair.load()
    np.savez(data_file, **arrays)
    options = dict(pair.options)
    if steps is not None and not pair.closed_form:
        options["steps"] = steps
    if tensorboard and pair.writes_graph:
        options["logdir"] = str(tensorboard.absolute() / pair.name / side)
    return {
        "name": pair.name,
        "module": f"{PACKAGES[side]}.{pair.module}",
        "function": pair.tf1_function if side == "tf1" else pair.tf2_function,
        "data": str(data_file),
        "options": options,
    }


def _wait(children: Sequence[child.Child], on_progress: Callable[[int], None]) -> None:
    """Return when all have ended, or raise as soon as one of them fails."""
    running = list(children)
    while running:
        time.sleep(child.POLL_SECONDS)
        for runner in [runner for runner in running if runner.process.poll() is not None]:
            runner.wait()
            running.remove(runner)
        on_progress(sum(len(list(runner.folder.glob("*.npz"))) for runner in children))


def _collect(pairs: Sequence[Pair], runner: child.Child) -> dict[str, Run]:
    result = runner.wait()
    runs = {}
    for pair in pairs:
        with np.load(runner.folder / f"{pair.name}.npz") as archive:
            outputs = dict(archive)
        stored = [name for name in outputs if name.startswith("parameters/")]
        parameters = {name.removeprefix("parameters/"): outputs.pop(name) for name in stored}
        losses = outputs.pop("losses")
        seconds = result["seconds"][pair.name]
        runs[pair.name] = Run(losses, parameters, outputs, seconds, result["tensorflow"])
    return runs
