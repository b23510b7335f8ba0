"""The TF2 side of the reference pairs against the quicker Session loop, compile time included.

    python benchmarks/pairs.py [--legacy-python EXE] [--port-python EXE]

One process runs at a time. Every timed run is also compared, and a divergence is a failure.
"""

import argparse
import importlib
import inspect
import os
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

from tfmigrate import child
from tfmigrate.pairs import datasets
from tfmigrate.pairs.catalog import BY_NAME, Pair, select
from tfmigrate.pairs.comparison import compare
from tfmigrate.pairs.training import ENVIRONMENTS, Run, Side, train

# Steps, and the speed-up to reach there.
TARGETS = {
    "add_layer": (100_000, 10),
    "boston_rooms": (100_000, 10),
    "boston_all": (100_000, 10),
    "california_manual": (30_000, 2),
    "california_autodiff": (30_000, 2),
    "california_sgd": (30_000, 2),
    "california_momentum": (30_000, 2),
    "advertising_mlp": (25_000, 2),
}


def report(pairs: Sequence[Pair], ports: dict[str, Run], pythons: Sequence[str | None]) -> bool:
    """Time the TF1 side on each interpreter, print a table, and say whether no pair diverged."""
    baselines = [train(Side("tf1", pairs, python))[0] for python in pythons]
    versions = [f"Session on {runs[pairs[0].name].tensorflow}" for runs in baselines]
    print("\n| pair | steps |", " | ".join([*versions, "TF2", "speed-up", "verdict"]), "|")
    print("|---" * (len(versions) + 5) + "|")
    passed = True
    for pair in pairs:
        port, sessions = ports[pair.name], [runs[pair.name] for runs in baselines]
        verdicts = {compare(pair, run, port).verdict.verdict for run in sessions}
        passed &= "diverged" not in verdicts
        speed_up = f"{min(run.seconds for run in sessions) / port.seconds:.1f}x"
        if "steps" in pair.options:
            speed_up += f" (target {TARGETS[pair.name][1]}x)"
        seconds = [f"{run.seconds:.2f} s" for run in (*sessions, port)]
        cells = [pair.name, f"{len(port.losses):,}", *seconds, speed_up, "/".join(sorted(verdicts))]
        print("|", " | ".join(cells), "|", flush=True)
    return passed


def main(_request: dict[str, Any]) -> dict[str, float]:
    """In a child: the seconds that the paths not taken need at the tutorials' own step counts."""
    import numpy as np
    import tensorflow as tf

    from tf2_native import advertising

    def loop_in_python(train_step: Any, steps: int, **_: Any) -> Callable[..., np.ndarray]:
        step = tf.function(train_step)
        return lambda start=0, stop=steps: np.array([step(n) for n in tf.range(start, stop)])

    def naive_fit() -> None:
        model = advertising.build_model(seed=2)
        model.compile("adam", "mse")
        model.fit(table["x"], table["y"], epochs=500, verbose=0)

    def seconds(function: Callable[..., Any], **arguments: Any) -> float:
        started = time.perf_counter()
        function(**arguments)
        return time.perf_counter() - started

    times = {}
    for pair in select(["add_layer", "california_sgd", "boston_all", "advertising_mlp"]):
        module = importlib.import_module(f"tf2_native.{pair.module}")
        wanted = inspect.signature(module.train).parameters
        arguments = {name: array for name, array in pair.load().items() if name in wanted}
        module.train(**arguments, **pair.options, steps=1)
        paths = {
            "whole loop": ("XLA_PAYS_FROM", sys.maxsize),
            "whole loop with XLA": ("XLA_PAYS_FROM", 0),
            "one call per step": ("compile_loop", loop_in_python),
        }
        for label, patch in paths.items():
            with mock.patch.object(module, *patch):
                times[f"{pair.name}, {label}"] = seconds(module.train, **arguments, **pair.options)
    table = datasets.advertising()
    arrays = {name: table[name] for name in ("x", "y", "x_test")}
    times["advertising_fit"] = seconds(advertising.fit, **arrays)
    times["fit(x, y, epochs=500)"] = seconds(naive_fit)
    return times


def run_benchmark(legacy_python: str | None, port_python: str | None) -> bool:
    if not legacy_python:
        print("No TensorFlow 1.15 was given, so compat.v1 is the only baseline.")
    pythons = [legacy_python, port_python] if legacy_python else [port_python]

    long_runs = [
        replace(BY_NAME[name], options={**BY_NAME[name].options, "steps": steps})
        for name, (steps, _) in TARGETS.items()
    ]
    # A fresh process for each, so that each pays for starting XLA.
    ports = {pair.name: train(Side("tf2", [pair], port_python))[0][pair.name] for pair in long_runs}
    passed = report(long_runs, ports, pythons)

    defaults = [pair for pair in select() if not pair.closed_form]
    passed &= report(defaults, train(Side("tf2", defaults, port_python))[0], pythons)

    script = Path(__file__).resolve()
    environment = {**ENVIRONMENTS["tf2"], "PYTHONPATH": str(script.parent)}
    with child.start(script.stem, {}, port_python, environment=environment) as timer:
        print()
        for label, seconds in timer.wait().items():
            print(f"{label:42}{seconds:6.2f} s")
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--legacy-python", default=os.environ.get("TFMIGRATE_LEGACY_PYTHON"))
    parser.add_argument("--port-python")
    sys.exit(0 if run_benchmark(**vars(parser.parse_args())) else 1)
