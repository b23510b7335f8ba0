"""Blank lines and line lengths."""

import io
import itertools
import re
import tokenize

from tfmigrate.convert.document import CELL_BREAK, INNER_NEWLINE

WIDTH = 100
SHORTEST_BREAK = 8
# Lines that stand for blank lines until the whole text is known.
AROUND_DEFINITION = "\3\n"
REMOVED = "\4\n"


def is_code(text: str) -> bool:
    return any(line.strip(" \t\3\4")[:1] not in ("", "#") for line in text.split("\n"))


def finished(text: str) -> str:
    """Two blank lines around a top-level definition, one around others; no gaps left by moves."""

    def gap(run: re.Match[str]) -> str:
        blank = run[0]
        if "\3" not in blank and "\4" not in blank:
            return blank
        above = text[text.rfind("\n", 0, max(run.start() - 1, 0)) + 1 : run.start()]
        below = text[run.end() : run.end() + 1]
        opens = above.rstrip().endswith(":") and not above.lstrip().startswith("#")
        if not below or not above or opens or above.startswith(CELL_BREAK):
            return ""
        if "\3" in blank:
            return "\n" if below in " \t" else "\n\n"
        return "\n" * max(part.count("\n") for part in re.split(r"[ \t]*\x04\n", blank))

    return re.sub(r"(?m)^(?:[ \t\x03\x04]*\n)+", gap, text).replace(INNER_NEWLINE, "\n")


def wrapped(line: str, step: str) -> str:
    """A generated statement, broken inside its widest brackets if it is too long."""
    code = line.strip()
    if len(line.rstrip()) <= WIDTH or "\n" in code or not line.isascii() or INNER_NEWLINE in code:
        return line
    indent = line[: len(line) - len(line.lstrip())]
    return "".join(f"{each}\n" for each in _broken(code, indent, step))


def _broken(code: str, indent: str, step: str) -> list[str]:
    brackets = _brackets(code) if len(indent + code) > WIDTH else []
    if not brackets:
        return [indent + code]
    opening, *commas, closing = max(brackets, key=lambda marks: marks[-1] - marks[0])
    inner = [code[opening + 1 : closing]]
    if len(indent + step + inner[0]) > WIDTH and commas:
        marks = [opening, *commas, closing]
        inner = [code[start + 1 : end].strip() for start, end in itertools.pairwise(marks)]
        inner = [f"{each}," for each in inner if each]
    middle = [line for each in inner for line in _broken(each, indent + step, step)]
    return [indent + code[: opening + 1], *middle, indent + code[closing:]]


def _brackets(code: str) -> list[list[int]]:
    """For each outermost pair of brackets: the columns of both, and of the commas between items."""
    found: list[list[int]] = []
    depth, splits = 0, True
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        column = token.start[1]
        if tokenize.tok_name[token.type].startswith("FSTRING"):
            return []
        if token.type == tokenize.OP and token.string in "([{":
            depth += 1
            if depth == 1:
                found.append([column])
                splits = True
        elif token.type == tokenize.OP and token.string in ")]}":
            depth -= 1
            if not depth:
                found[-1] = [*found[-1][: None if splits else 1], column]
        elif depth == 1 and token.string == ",":
            found[-1].append(column)
        elif (depth == 1 and token.string == "for") or (
            depth == 1 and token.string == "lambda" and code[token.end[1]] != ":"
        ):
            splits = False
    return [marks for marks in found if marks[-1] - marks[0] > SHORTEST_BREAK]
