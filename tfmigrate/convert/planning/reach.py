"""An expression by which code in one place can get at an object."""

import ast
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tfmigrate.convert.analysis.store import Store
from tfmigrate.convert.analysis.values import Const, Frame, Instance, Items, Mapping, Value, options

DEEPEST = 4


@dataclass(frozen=True)
class Path:
    """`name`, a variable of `frame`, followed by attributes and subscripts."""

    frame: Frame
    name: str
    rest: str
    value: Value
    writers: frozenset[ast.AST]
    """The statements that it relies on."""


def search(store: Store, frame: Frame, time: int, wanted: Callable[[Value], bool]) -> Path | None:
    """The shortest path from the names that a frame sees at a time."""
    waiting: deque[tuple[Path, int]] = deque()
    shadowed: set[str] = set()
    for outer in frame.closures():
        names = store.names(outer, time)
        waiting += [
            (Path(outer, name, "", binding.value, binding.writers), 0)
            for name, binding in names.items()
            if name not in shadowed and name.isidentifier()
        ]
        shadowed |= set(names)
    seen: set[Value] = set()
    doubtful = None
    while waiting:
        path, depth = waiting.popleft()
        certain = not path.value.picked or path.name == "self"
        if certain and wanted(path.value):
            return path
        if certain and doubtful is None and any(map(wanted, options(path.value))):
            doubtful = path
        if depth < DEEPEST and path.value not in seen:
            seen.add(path.value)
            for step, value, writers in _steps(store, path.value, time):
                longer = Path(
                    path.frame, path.name, path.rest + step, value, path.writers | writers
                )
                waiting.append((longer, depth + 1))
    return doubtful


def _steps(store: Store, value: Value, time: int) -> Iterator[tuple[str, Value, frozenset]]:
    if isinstance(value, Instance | Frame):
        for name, binding in store.names(value, time).items():
            if name.isidentifier():
                yield f".{name}", binding.value, binding.writers
    elif isinstance(value, Items) and value.exact:
        yield from ((f"[{index}]", item, frozenset()) for index, item in enumerate(value.items))
    elif isinstance(value, Mapping):
        for key, item in value.entries:
            if isinstance(key, Const) and f"{key.value}".isprintable():
                yield f"[{key.value!r}]", item, frozenset()
