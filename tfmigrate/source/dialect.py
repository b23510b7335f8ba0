"""Which TensorFlow a program expects to get from `import tensorflow`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from tfmigrate.errors import CannotRun
from tfmigrate.source.names import Imports
from tfmigrate.source.reading import parse, read_cells

Dialect = Literal["tf1", "tf1-eager", "compat", "compat-configured", "tf2"]

# Any of these shows that a program was written for TensorFlow 1.
TF1_ONLY = (
    "Session",
    "InteractiveSession",
    "placeholder",
    "get_variable",
    "global_variables_initializer",
    "set_random_seed",
    "contrib",
    "estimator",
    "app",
    "train.MonitoredTrainingSession",
    "train.MonitoredSession",
    "train.SingularMonitoredSession",
    "train.Supervisor",
    "train.AdamOptimizer",
    "train.GradientDescentOptimizer",
    "keras.backend.get_session",
)
COMPAT = "tensorflow.compat.v1"


def dialect_of(program: Path) -> Dialect:
    names = set(_names_used(program, program.parent, set()))
    if "tensorflow.enable_eager_execution" in names:
        return "tf1-eager"
    if any(f"tensorflow.{name}" in names for name in TF1_ONLY):
        return "tf1"
    if {f"{COMPAT}.disable_v2_behavior", f"{COMPAT}.disable_eager_execution"} & names:
        return "compat-configured"
    if any(f"{COMPAT}.{name}" in names for name in TF1_ONLY if "Session" in name):
        return "compat"
    return "tf2"


def _names_used(path: Path, root: Path, seen: set[Path]) -> Iterator[str]:
    """Imported names in a file and in the modules beside it that it imports."""
    seen.add(path.resolve())
    trees = []
    for cell in read_cells(path):
        # The program's own interpreter judges its syntax: it may be an older Python than this.
        with suppress(CannotRun):
            trees.append(parse(path, cell))
    imports = Imports(trees)
    for tree in trees:
        yield from imports.used_in(tree)
    for module in imports.modules:
        for file in files_of(module, path, root):
            if file.is_file() and file.resolve() not in seen:
                with suppress(CannotRun):
                    yield from _names_used(file, root, seen)


def files_of(module: str, importer: Path, root: Path) -> Iterator[Path]:
    name = module.lstrip(".")
    levels = len(module) - len(name)
    folders = [importer.parent.joinpath(*[".."] * (levels - 1))] if levels else [root, Path.cwd()]
    for folder in folders:
        yield folder / f"{name.replace('.', '/')}.py"
        yield folder / name.replace(".", "/") / "__init__.py"
