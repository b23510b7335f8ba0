"""Reading a file within the limits, and following names through the program's own modules."""

import ast
import os
import stat
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tfmigrate.convert import availability, rules
from tfmigrate.errors import CannotRun
from tfmigrate.scan.findings import Finding
from tfmigrate.scan.references import Reference, References
from tfmigrate.source.dialect import files_of
from tfmigrate.source.names import canonical
from tfmigrate.source.reading import cell_name, is_notebook, parse, read_cells

MAX_CODE_BYTES = 2_000_000
# Most of a notebook is usually its stored output.
MAX_NOTEBOOK_BYTES = 100_000_000
MAX_HOPS = 20


def read(path: Path) -> tuple[References, list[Finding]]:
    """What can be read, and a finding for the file or each cell that cannot."""
    try:
        _require_within_limits(path)
        cells = read_cells(path)
        if sum(len(cell.text) for cell in cells) > MAX_CODE_BYTES:
            raise CannotRun(f"it has more than {MAX_CODE_BYTES:,} characters of code")
    except (CannotRun, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error)
        return References([]), [Finding.unreadable(path, None, 1, str(cause))]
    trees: list[tuple[int | None, ast.Module]] = []
    problems = []
    for cell in cells:
        try:
            trees.append((cell.number, parse(path, cell)))
        except CannotRun as error:
            line = getattr(error.__cause__, "lineno", None) or 1
            cause = str(error).removeprefix(f"{cell_name(path, cell)}:{line}: ")
            if isinstance(error.__cause__, RecursionError | MemoryError):
                cause = "it nests deeper than Python can parse"
            problems.append(Finding.unreadable(path, cell.number, line, cause))
    return References(trees), problems


def _require_within_limits(path: Path) -> None:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        is_folder = stat.S_ISDIR(status.st_mode)
        raise CannotRun("the folder was not listed" if is_folder else "it is not an ordinary file")
    limit = MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_CODE_BYTES
    if status.st_size > limit:
        raise CannotRun(f"it is larger than {limit:,} bytes")


@dataclass(frozen=True)
class Module:
    """What a file offers to those that import it."""

    path: Path
    names: dict[str, str | None]
    starred: list[str]

    @classmethod
    def of(cls, path: Path, references: References) -> "Module":
        return cls(path, references.top.ever, references.starred)


class Project:
    """`from common import tf` gives TensorFlow too."""

    def __init__(self, roots: list[Path]) -> None:
        self._roots, self._listing = roots, cache(_stems_in)
        self._neighbours: dict[Path, list[set[str]]] = {}
        self._files: dict[tuple[Path, str], Path | None] = {}
        self._modules: dict[Path, Module] = {}
        self._starred: dict[tuple[Path, str], str | None] = {}

    def tensorflow_name(self, module: Module, reference: Reference) -> str | None:
        """The name as it would be spelled out from `tensorflow`, or None if it is another."""
        dotted = reference.dotted
        if not reference.is_free:
            return self._follow(module, dotted, MAX_HOPS)
        first, dot, rest = dotted.partition(".")
        found = self._from_stars(module, first, MAX_HOPS) if module.starred else None
        # A `tf` that nothing binds came from `%run`, a `global` or a module that is not here.
        found = found or ("tensorflow" if first == "tf" else None)
        return found and found + dot + rest

    def file_of(self, importer: Path, dotted: str) -> Path | None:
        if not self._may_be_own(importer, dotted):
            return None
        key = (importer.parent, dotted)
        if key not in self._files:
            roots = [importer.parent, *self._roots]
            files = (file for root in roots for file in files_of(dotted, importer, root))
            found = next(filter(os.path.isfile, files), None)
            self._files[key] = found and Path(os.path.abspath(found))
        return self._files[key]

    def _may_be_own(self, importer: Path, dotted: str) -> bool:
        """Spares the search for a file behind every name of NumPy and the like."""
        if importer not in self._neighbours:
            folders = (importer.parent, Path(), *self._roots)
            self._neighbours[importer] = [self._listing(folder) for folder in folders]
        first = dotted.partition(".")[0]
        return not first or any(first in names for names in self._neighbours[importer])

    def _follow(self, module: Module, dotted: str, hops: int) -> str | None:
        if dotted.partition(".")[0] == "tensorflow":
            return dotted
        if not self._may_be_own(module.path, dotted):
            return None
        name = dotted.lstrip(".")
        dots, parts = dotted.removesuffix(name), name.split(".", MAX_HOPS)
        for count in range(0 if dots else 1, len(parts) if hops else 0):
            other = self._module(module.path, dots + ".".join(parts[:count]))
            member, *rest = parts[count:]
            if other and member in other.names:
                bound = other.names[member]
                found = bound and self._follow(other, ".".join([bound, *rest]), hops - 1)
            else:
                found = self._from_stars(other, member, hops - 1) if other else None
                found = found and ".".join([found, *rest])
            if found:
                return found
        return None

    def _from_stars(self, module: Module, name: str, hops: int) -> str | None:
        key = (module.path, name)
        if key not in self._starred:
            # Set first, as modules may star-import each other.
            self._starred[key] = None
            for source in module.starred:
                found = self._follow(module, f"{source}{'.' * (source[-1] != '.')}{name}", hops)
                if found and (not canonical(source) or _exists(canonical(found) or "")):
                    self._starred[key] = found
        return self._starred[key]

    def _module(self, importer: Path, dotted: str) -> Module | None:
        file = self.file_of(importer, dotted)
        if file and file not in self._modules:
            self._modules[file] = Module.of(file, read(file)[0])
        return self._modules[file] if file else None


def _stems_in(folder: Path) -> set[str]:
    try:
        return {name.removesuffix(".py") for name in os.listdir(folder)}
    except OSError:
        return set()


def _exists(name: str) -> bool:
    return rules.knows(name) or availability.is_listed(name)
