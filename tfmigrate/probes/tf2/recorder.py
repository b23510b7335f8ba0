"""Records a program written with GradientTape, so that it too can be the reference."""

import sys
from typing import Any, Callable, Dict, List, NoReturn, Optional, Tuple

import numpy as np

from tfmigrate.errors import CannotRun
from tfmigrate.probes import parent
from tfmigrate.probes.tf2.watcher import Watcher
from tfmigrate.recording.journal import Journal
from tfmigrate.recording.listener import Gradient, GradientCall, Listener, WatchedVariable


class TapeRecorder(Listener):
    """A step is the gradients taken until a tape is entered with some trained value changed."""

    def __init__(self, journal: Journal) -> None:
        super().__init__(journal.clock)
        self._journal = journal
        self._watcher: Optional[Watcher] = None
        self._ids: Dict[WatchedVariable, int] = {}
        self._waiting: List[WatchedVariable] = []
        self._before: Dict[WatchedVariable, np.ndarray] = {}
        self._calls: List[GradientCall] = []
        self._draws: List[Dict[str, Any]] = []
        self._early_draws: List[Dict[str, Any]] = []
        self._forward: List[Dict[str, Any]] = []
        self._plans: Dict[Tuple[Any, ...], int] = {}
        self._is_open = False

    def install(self) -> None:
        self._watcher = Watcher(sys.modules["tensorflow"], self)

    def end(self, finished: bool) -> NoReturn:
        if self._watcher is None:
            self._journal.end({}, finished)
        with self._watcher.callbacks.unwatched():
            self._write_step()
            values = {key: variable.read() for variable, key in self._ids.items()}
            self._journal.end(values, finished, self.traces)

    def variable_created(self, variable: WatchedVariable) -> None:
        if variable.description["bookkeeping"]:
            return
        self._waiting.append(variable)
        for draws in (self._draws, self._early_draws):
            if draws and variable.description["origin"] and draws[-1]["shape"] == [*variable.shape]:
                draws.pop()
        if self._is_open and not self._calls:
            self._announce()

    def variable_assigned(
        self, variable: WatchedVariable, find_origin: Callable[[np.ndarray], Any]
    ) -> None:
        if variable in self._waiting:
            variable.description["origin"] = find_origin(variable.read())

    def tape_entered(self) -> None:
        trained = [variable for call in self._calls for variable in call.variables]
        if trained and all(np.array_equal(v.read(), self._before[v]) for v in trained):
            return
        self._begin_step()

    def drawn(self, draw: Dict[str, Any]) -> List[np.ndarray]:
        in_step = self._is_open and not self._calls
        described = {**draw, "source": None, "in_loop": False}
        (self._draws if in_step else self._early_draws).append(described)
        return list(draw["values"])

    def differentiated(self, call: GradientCall) -> List[Gradient]:
        if any(earlier.variables == call.variables for earlier in self._calls):
            # Gradients that are accumulated, or a step that changed nothing.
            before = self._before
            self._write_step()
            self._before = before
        if self._journal.is_full:
            self.end(finished=False)
        self._announce()
        self._draws, self._early_draws = self._draws + self._early_draws, []
        copies = [[np.array(array) for array in gradient] for gradient in call.gradients]
        self._calls.append(call._replace(gradients=copies))
        return call.gradients

    def wants_forward_pass(self) -> bool:
        return len(self._calls) == 1 and self._plan_key() not in self._plans

    def forward_pass(self, nodes: List[Dict[str, Any]]) -> None:
        self._forward = nodes

    def output(self, output: Dict[str, Any]) -> None:
        """Never called: only a Session program's results are recorded."""

    def unsupported(self, reason: str) -> None:
        raise CannotRun(reason)

    def _begin_step(self) -> None:
        self._write_step()
        if self._journal.is_full:
            self.end(finished=False)
        self._is_open = True
        self._draws, self._early_draws = self._draws + self._early_draws, []
        self._before = {variable: variable.read() for variable in self._ids}
        self._announce()

    def _announce(self) -> None:
        for variable in self._waiting:
            self._before[variable] = variable.read()
            self._ids[variable] = self._journal.add_variable(
                variable.description, self._before[variable]
            )
        self._waiting = []

    def _plan_key(self) -> Tuple[Any, ...]:
        return tuple((call.location, *call.variables) for call in self._calls)

    def _write_step(self) -> None:
        if not self._calls:
            return
        ids = self._ids
        trained = list(dict.fromkeys(v for call in self._calls for v in call.variables if v in ids))
        optimizers = [variable.optimizer() for variable in trained[:1] if variable.optimizer]
        if self._plan_key() not in self._plans:
            self._plans[self._plan_key()] = self._write_plan(trained, optimizers)
        losses = [
            {
                "value": call.loss,
                "gradients": [
                    [ids[v], *g] for v, g in zip(call.variables, call.gradients) if v in ids
                ],
            }
            for call in self._calls
        ]
        self._journal.add_step(
            {ids[variable]: value for variable, value in self._before.items()},
            plan=self._plans[self._plan_key()],
            losses=losses,
            near_kink=any(call.kinks for call in self._calls),
            draws=self._draws,
            batch=[],
            rates=[_rate_just_used(optimizer) for optimizer in optimizers],
        )
        self._calls, self._draws = [], []
        self.clock.tick()
        parent.report_progress(self._journal.steps)

    def _write_plan(self, trained: List[WatchedVariable], optimizers: List[Dict[str, Any]]) -> int:
        ids = self._ids
        used = [variable for call in self._calls for variable in call.used if variable in ids]
        model = list(dict.fromkeys(used + trained))
        described = [
            {
                **{name: value for name, value in optimizer.items() if not callable(value)},
                "location": trained[0].update_location,
                "variables": [ids[variable] for variable in trained],
                "rate_varies": "schedule" in optimizer,
                "clipping": None,
            }
            for optimizer in optimizers
        ]
        return self._journal.add_plan(
            variables=[ids[variable] for variable in model],
            trained=[ids[variable] for variable in model if variable in trained],
            auxiliary=[
                key
                for variable, key in ids.items()
                if variable.shape == () and variable not in model
            ],
            writes=[[ids[variable], variable.update_location] for variable in model],
            losses=[
                {"location": call.loss_location, "gradient_location": call.location}
                for call in self._calls
            ],
            optimizers=described,
            unreplayable=[],
            random_input=self.random_input,
            forward=self._forward,
        )


def _rate_just_used(optimizer: Dict[str, Any]) -> Any:
    if "schedule" in optimizer:
        return optimizer["schedule"](optimizer["iterations"] - 1)
    return None if callable(optimizer.get("rate")) else optimizer.get("rate")
