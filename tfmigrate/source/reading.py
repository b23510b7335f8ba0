"""A script or a notebook as cells of plain Python, line for line."""

import ast
import importlib.util
import json
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

from tfmigrate.errors import CannotRun

# Cell magics whose body is ordinary Python.
PYTHON_CELL_MAGICS = {"time", "timeit", "capture", "prun"}
MAGIC_LINE = re.compile(
    r"(?P<indent>\s*)(?:(?P<target>[\w.]+(?:\s*,\s*[\w.]+)*)\s*=\s*)?"
    r"(?:!(?P<shell>.*)|%+(?P<magic>\w+)\s*(?P<rest>.*)|\?+[\w.]+\s*|[\w.]+\?+\s*)"
)


@dataclass(frozen=True)
class Cell:
    """`number` counts all cells of a notebook from 1, and is None for a script."""

    number: int | None
    text: str


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb"


def read_cells(path: Path) -> list[Cell]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from error
    if is_notebook(path):
        return _notebook_cells(path, content)
    try:
        return [Cell(None, importlib.util.decode_source(content))]
    except (SyntaxError, UnicodeError) as error:
        raise CannotRun(f"{path} is not Python source text: {error}") from error


def parse(path: Path, cell: Cell) -> ast.Module:
    try:
        return _parse(cell.text)
    except SyntaxError as error:
        raise CannotRun(f"{locate(path, cell, error.lineno or 1)}: {error.msg}") from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise CannotRun(f"{path} cannot be parsed: {error}") from error


def locate(path: Path, cell: Cell, line: int) -> str:
    return f"{cell_name(path, cell)}:{line}"


def cell_name(path: Path, cell: Cell) -> str:
    return str(path) if cell.number is None else f"{path}[cell {cell.number}]"


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text)


def _notebook_cells(path: Path, content: bytes) -> list[Cell]:
    try:
        return [
            Cell(number, _without_magics("".join(cell["source"])))
            for number, cell in enumerate(json.loads(content)["cells"], start=1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise CannotRun(f"{path} is not a notebook of format 4: {error!r}") from error


def _without_magics(text: str) -> str:
    """Rewrite only lines that Python rejects: a `%` or `!` may also open a line of a string."""
    lines = re.split(r"\r\n?|\n", text)
    cell_magic = re.match(r"\s*%%(\w+)", text)
    if cell_magic and cell_magic[1] not in PYTHON_CELL_MAGICS:
        return ""
    while True:
        try:
            _parse("\n".join(lines))
        except SyntaxError as error:
            if _rewrite_magic(lines, min(error.lineno or 1, len(lines)) - 1):
                continue
        return "\n".join(lines)


def _rewrite_magic(lines: list[str], index: int) -> bool:
    if not MAGIC_LINE.fullmatch(lines[index]):
        return False
    last = index
    while lines[index].endswith("\\") and last + 1 < len(lines):
        last += 1
        lines[index], lines[last] = lines[index][:-1] + lines[last], ""
    line = MAGIC_LINE.fullmatch(lines[index])
    if line is None:
        return False
    target = f"{line['target']} = " if line["target"] else ""
    lines[index] = line["indent"] + target + _as_python(line)
    return True


def _as_python(line: re.Match[str]) -> str:
    rest = (line["rest"] or "").strip()
    if line["shell"] is not None:
        return f"__import__('subprocess').getoutput({line['shell']!r}).splitlines()"
    if line["magic"] == "time" and rest:
        return rest
    if line["magic"] == "cd":
        return f"__import__('os').chdir({rest.strip(chr(34) + chr(39))!r})"
    if line["magic"] == "env" and (setting := re.fullmatch(r"(\w+)[= ]\s*(.*)", rest)):
        return f"__import__('os').environ.update({{{setting[1]!r}: {setting[2]!r}}})"
    return "None"
