"""The child that runs the port in lock step with the recording on its input stream."""

import importlib
import itertools
import math
from typing import Any, Dict, List, NoReturn

from tfmigrate.errors import CannotRun
from tfmigrate.probes import origins, parent, private, program, shuffles
from tfmigrate.probes.patching import after_import
from tfmigrate.probes.scratch import shell
from tfmigrate.probes.tf2.watcher import Watcher
from tfmigrate.recording.format import read_events
from tfmigrate.recording.timeline import Timeline


def main(request: Dict[str, Any]) -> None:
    try:
        from tfmigrate.parity.conclusion import conclude
        from tfmigrate.parity.lockstep import LockStep, Settings
        from tfmigrate.parity.matching import to_pins
    except (SyntaxError, TypeError):
        raise CannotRun("the port's interpreter must be Python 3.10 or newer") from None

    observers = {name: importlib.import_module(name) for name in request["observers"]}
    shuffle_numbers = itertools.count()
    watchers: List[Watcher] = []

    def stop(run: LockStep) -> NoReturn:
        run.notes += [f"The port's command `{line}` was skipped." for line in shell.skipped]
        behaviour = run.findings.first("init")
        reach = behaviour.rank if behaviour else (-1 if run.search.retry else math.inf, 0)
        parent.finish(
            {
                "verdict": conclude(run).to_dict(),
                "pins": to_pins(run.matcher.links),
                "retry": run.search.retry,
                "reach": [*reach, not run.findings.has("init")],
                "observed": {name: observer.result() for name, observer in observers.items()},
            }
        )

    def recorded_seeds(own: shuffles.Seeds) -> shuffles.Seeds:
        run.random_input = True
        recorded = timeline.shuffle_seeds
        return recorded[min(next(shuffle_numbers), len(recorded) - 1)] if recorded else own

    def watch(tensorflow: Any) -> None:
        with program.probing():
            if private.is_tensorflow_1():
                raise CannotRun("the port's interpreter has TensorFlow 1, and a port needs 2")
            # Only now, so that both sides import TensorFlow at the same time.
            timeline.start()
            watchers.append(Watcher(tensorflow, run))
            run.begin()
            shuffles.Shuffles(timeline.manifest["seed"], recorded_seeds)

    # The parent has verified a stored recording.
    timeline = Timeline(read_events(parent.input_stream(), request["recording"], checksums=False))
    if request["settings"]["outputs"] and not timeline.manifest["outputs"]:
        raise CannotRun(f"{request['recording']} was recorded without --outputs")
    run = LockStep(timeline, Settings(**request["settings"]), stop)
    after_import("tensorflow", watch)
    origins.watch_numpy()
    for observer in observers.values():
        observer.install()
    program.run({**request["program"], "seed": timeline.manifest["seed"]})
    if not watchers:
        timeline.start()
        run.unsupported("The port never imported TensorFlow")
    with watchers[0].callbacks.unwatched():
        run.program_ended()
