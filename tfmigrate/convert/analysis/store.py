"""The names and attributes of a program, through its branches and over time."""

import ast
import bisect
from collections import defaultdict
from dataclasses import dataclass

from tfmigrate.convert.analysis.values import Value

Slot = tuple[Value, str]


@dataclass(frozen=True)
class Binding:
    value: Value
    writers: frozenset[ast.AST]
    """The statements, loop targets and parameters that may have set or changed it."""


class Store:
    def __init__(self) -> None:
        self.time = 0
        self._history: dict[Value, dict[str, list[tuple[int, Binding | None]]]] = defaultdict(dict)
        self._journals: list[dict[Slot, Binding | None]] = []

    def tick(self) -> int:
        self.time += 1
        return self.time

    def get(self, owner: Value, name: str, time: int | None = None) -> Binding | None:
        history = self._history[owner].get(name, [])
        count = len(history)
        if time is not None:
            count = bisect.bisect_right(history, time, key=lambda entry: entry[0])
        return history[count - 1][1] if count else None

    def set(self, owner: Value, name: str, binding: Binding | None) -> None:
        if self._journals:
            self._journals[-1].setdefault((owner, name), self.get(owner, name))
        self._history[owner].setdefault(name, []).append((self.tick(), binding))

    def names(self, owner: Value, time: int | None = None) -> dict[str, Binding]:
        found = {name: self.get(owner, name, time) for name in self._history[owner]}
        return {name: binding for name, binding in found.items() if binding}

    def history(self, owner: Value, name: str) -> list[tuple[int, Binding]]:
        return [(time, found) for time, found in self._history[owner].get(name, []) if found]

    def begin(self) -> None:
        self._journals.append({})

    def undo(self) -> dict[Slot, Binding | None]:
        """Go back to the state at `begin`, and return what had been set since."""
        journal = self._journals.pop()
        changes = {slot: self.get(*slot) for slot in journal}
        for (owner, name), before in journal.items():
            self._history[owner][name].append((self.tick(), before))
        return changes
