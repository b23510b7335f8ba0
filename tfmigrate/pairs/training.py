"""Trains the sides of the pairs, each in a child process of its own, all at the same time."""

import json
import socket
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from tfmigrate import child
from tfmigrate.pairs.catalog import Pair
from tfmigrate.pairs.datasets import Arrays

SideName = Literal["tf1", "tf2"]
# The processes that train one list of pairs together. The first one's results count.
Team = list[child.Child]

RUNNER = "tfmigrate.probes.pair_runner"
LOOPBACK = "127.0.0.1"
PACKAGES = {"tf1": "tf1_compat", "tf2": "tf2_native"}
# The tolerances are those of float32, and a GPU may multiply in a shorter format.
CPU_ONLY = {"CUDA_VISIBLE_DEVICES": "-1"}
ENVIRONMENTS = {
    "tf1": {**CPU_ONLY, "TF_USE_LEGACY_KERAS": "1"},
    "tf2": {**CPU_ONLY, "TF_USE_LEGACY_KERAS": "0", "KERAS_BACKEND": "tensorflow"},
}


@dataclass(frozen=True)
class Side:
    """What one interpreter is to train."""

    name: SideName
    pairs: Sequence[Pair]
    python: str | None = None
    steps: int | None = None
    tensorboard: Path | None = None

    def workers(self, pair: Pair) -> int:
        return pair.workers if self.name == "tf2" else 1


@dataclass
class Run:
    """What one side of one pair returned."""

    losses: np.ndarray
    parameters: Arrays
    outputs: Arrays
    """Predictions, and whatever else the model returns."""
    seconds: float
    tensorflow: str


def train(*sides: Side, on_progress: Callable[[int], None] | None = None) -> list[dict[str, Run]]:
    """For each side, its runs by pair name. `on_progress` gets the number of finished runs."""
    with ExitStack() as stack:
        teams = [
            (number, stack.enter_context(_start(side, workers)))
            for number, side in enumerate(sides)
            for workers in {side.workers(pair) for pair in side.pairs}
        ]
        while not all([_has_ended(team) for _, team in teams]):  # noqa: C419 (asks every team)
            time.sleep(child.POLL_SECONDS)
            if on_progress:
                on_progress(sum(len(list(team[0].folder.glob("*.npz"))) for _, team in teams))
        runs: list[dict[str, Run]] = [{} for _ in sides]
        for number, team in teams:
            runs[number].update(_collect(team[0]))
        return runs


@contextmanager
def _start(side: Side, workers: int) -> Iterator[Team]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tfmigrate-")))
        jobs = [_job(side, pair, folder) for pair in side.pairs if side.workers(pair) == workers]
        team = []
        for index, cluster in enumerate(_cluster(workers) if workers > 1 else [{}]):
            request = {"side": side.name, "jobs": jobs, "is_chief": index == 0}
            environment = {**ENVIRONMENTS[side.name], **cluster}
            runner = child.start(RUNNER, request, side.python, environment=environment)
            team.append(stack.enter_context(runner))
        yield team


def _job(side: Side, pair: Pair, folder: Path) -> dict[str, Any]:
    arrays: Mapping[str, Any] = pair.load()
    np.savez(folder / f"{pair.name}.npz", **arrays)
    options = dict(pair.options)
    if side.steps is not None and not pair.closed_form:
        options["steps"] = side.steps
    if side.tensorboard and pair.writes_graph:
        options["logdir"] = str(side.tensorboard.absolute() / pair.name / side.name)
    return {
        "name": pair.name,
        "module": f"{PACKAGES[side.name]}.{pair.module}",
        "function": pair.tf1_function if side.name == "tf1" else pair.tf2_function,
        "strategy": pair.strategy if side.name == "tf2" else None,
        "data": str(folder / f"{pair.name}.npz"),
        "options": options,
    }


def _cluster(workers: int) -> list[dict[str, str]]:
    """The environment of each worker, on ports that were free a moment ago."""
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(workers)]
        cluster = {"worker": [f"{LOOPBACK}:{server.getsockname()[1]}" for server in servers]}
    tasks = [{"cluster": cluster, "task": {"type": "worker", "index": n}} for n in range(workers)]
    return [{"TF_CONFIG": json.dumps(task), "no_grpc_proxy": LOOPBACK} for task in tasks]


def _has_ended(team: Team) -> bool:
    """Raises if a member failed. The others may abort once the first is gone, which is no fault."""
    ended = [member for member in reversed(team) if member.process.poll() is not None]
    if ended:
        ended[-1].wait()
    return bool(ended)


def _collect(runner: child.Child) -> Iterator[tuple[str, Run]]:
    result = runner.wait()
    for name, seconds in result["seconds"].items():
        with np.load(runner.folder / f"{name}.npz") as archive:
            outputs = dict(archive)
        stored = [key for key in outputs if key.startswith("parameters/")]
        parameters = {key.removeprefix("parameters/"): outputs.pop(key) for key in stored}
        yield name, Run(outputs.pop("losses"), parameters, outputs, seconds, result["tensorflow"])
