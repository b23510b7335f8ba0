"""A script or a notebook as cells of plain Python, line for line."""

import ast
import importlib.util
import json
import re
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress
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
    """Rewrite only where a statement starts: a `%` or `!` may also open a line of a string."""
    lines = re.split(r"\r\n?|\n", text)
    cell_magic = re.match(r"\s*%%(\w+)", text)
    if cell_magic and cell_magic[1] not in PYTHON_CELL_MAGICS:
        return ""
    if any(map(MAGIC_LINE.fullmatch, lines)):
        # What the tokenizer rejects, the parser will report with its line.
        with warnings.catch_warnings(), suppress(SyntaxError, tokenize.TokenError):
            warnings.simplefilter("ignore")
            _rewrite_magics(lines)
    return "\n".join(lines)


def _rewrite_magics(lines: list[str]) -> None:
    """In one pass: a line is rewritten just before the tokenizer reads it."""
    at_line_start, in_statement = True, False

    def supply() -> Iterator[str]:
        nonlocal at_line_start
        for index in range(len(lines)):
            if at_line_start and not in_statement:
                _rewrite_magic(lines, index)
            at_line_start = False
            yield lines[index] + "\n"

    for token in tokenize.generate_tokens(supply().__next__):
        at_line_start = token.type in (tokenize.NEWLINE, tokenize.NL)
        if token.type not in (tokenize.NL, tokenize.COMMENT):
            in_statement = token.type != tokenize.NEWLINE


def _rewrite_magic(lines: list[str], index: int) -> None:
    if not MAGIC_LINE.fullmatch(lines[index]):
        return
    last = index
    while lines[index].endswith("\\") and last + 1 < len(lines):
        last += 1
        lines[index], lines[last] = lines[index][:-1] + lines[last], ""
    line = MAGIC_LINE.fullmatch(lines[index])
    if line is None:
        return
    target = f"{line['target']} = " if line["target"] else ""
    lines[index] = line["indent"] + target + _as_python(line)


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
