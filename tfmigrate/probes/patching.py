"""Hooks into libraries that the watched program may or may not import."""

import functools
import importlib.util
import inspect
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable, Dict, List, Optional, Set

from tfmigrate.errors import CannotRun

Callback = Callable[[ModuleType], None]

_waiting: Dict[str, List[Callback]] = {}


def after_import(module_name: str, callback: Callback) -> None:
    """Call `callback(module)` now if it is imported, or else as soon as its import finishes."""
    if sys.modules.get(module_name) is not None:
        callback(sys.modules[module_name])
        return
    _waiting.setdefault(module_name, []).append(callback)
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)


def wrap(owner: Any, attribute: str, wrapper: Callable[..., Any]) -> None:
    """Make calls of a module's or class's attribute go to `wrapper(original, *args, **kwargs)`."""
    if not hasattr(owner, attribute):
        name = getattr(owner, "__name__", type(owner).__name__)
        raise CannotRun(f"cannot watch this version of the library: it has no {name}.{attribute}")
    stored: Any = inspect.getattr_static(owner, attribute, None)
    decorated = inspect.isclass(owner) and isinstance(stored, (staticmethod, classmethod))
    original = stored.__func__ if decorated else getattr(owner, attribute)

    @functools.wraps(original)
    def replacement(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    # getfullargspec, which TensorFlow and Keras use, does not follow __wrapped__.
    if inspect.isfunction(original):
        replacement.__signature__ = inspect.signature(original)  # type: ignore[attr-defined]
    if inspect.isbuiltin(original):
        setattr(owner, attribute, _Builtin(replacement, owner, attribute))
    else:
        setattr(owner, attribute, type(stored)(replacement) if decorated else replacement)


class _Builtin:
    """Like a builtin, and unlike a function, it does not become a method when put in a class."""

    # Tells AutoGraph to call it as it is.
    autograph_info__ = None

    def __init__(self, function: Callable[..., Any], owner: Any, attribute: str) -> None:
        functools.update_wrapper(self, function.__wrapped__)  # type: ignore[attr-defined]
        self.__module__ = getattr(owner, "__name__", self.__module__)
        self._function = function
        self._attribute = attribute

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)

    def __reduce__(self) -> str:
        return self._attribute


class _Finder:
    def __init__(self) -> None:
        self._searching: Set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Optional[ModuleSpec]:
        if name not in _waiting or name in self._searching:
            return None
        self._searching.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._searching.remove(name)
        if spec is not None and spec.loader is not None:
            spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


class _Loader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        name = module.__spec__.name
        module.__spec__.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        # A module may put another object in its place, as TensorFlow 1.15's do.
        for callback in _waiting.pop(name, []):
            callback(sys.modules.get(name, module))


_finder = _Finder()
