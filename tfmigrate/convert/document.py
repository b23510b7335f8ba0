"""One module's text and tree, with the means to cut pieces out of it and to move them."""

import ast
import difflib
import io
import itertools
import re
import tokenize
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from tfmigrate.convert import syntax
from tfmigrate.source.reading import Cell, parse

# Stands for a line break inside a string literal, so that indenting a block leaves it alone.
INNER_NEWLINE = "\0"
# A comment line that separates the cells of a notebook.
CELL_BREAK = "#\x01"

Edit = tuple[int, int, str]
Changes = Iterator[tuple[ast.AST, Edit]]
"""Edits, each with a node of the document that it is for."""


class Document:
    def __init__(self, path: Path, text: str, places: list[str]) -> None:
        """`places` names, for each line, where the user would look for it."""
        self.path = path
        self.source = text
        self.places = places
        self.tree = parse(path, Cell(None, text))
        syntax.link(self.tree)
        vars(self.tree)["document"] = self
        self.lines = text.split("\n")
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]
        self.text = self._with_strings_protected()

    def edited(self, edits: Iterable[Edit]) -> "Document":
        """A new document whose lines still point to the user's own."""
        text = self.spliced(0, len(self.text), edits).replace(INNER_NEWLINE, "\n")
        old, new = ([line.strip() for line in lines] for lines in (self.lines, text.split("\n")))
        places = []
        for _, first, last, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
            final = min(max(first, last - 1), len(old) - 1)
            places += [self.places[min(first + step, final)] for step in range(end - start)]
        return Document(self.path, text, places)

    def span(self, node: ast.AST) -> tuple[int, int]:
        at = vars(node)
        start = self._offset(at["lineno"], at["col_offset"])
        if decorators := at.get("decorator_list"):
            start = self.text.rindex("@", 0, self.span(decorators[0])[0])
        return start, self._offset(at["end_lineno"], at["end_col_offset"])

    def of(self, node: ast.AST) -> str:
        return self.text[slice(*self.span(node))]

    def spliced(self, start: int, end: int, edits: Iterable[Edit]) -> str:
        pieces = []
        for first, last, text in sorted(edits, key=lambda edit: edit[:2]):
            pieces += [self.text[start:first], text]
            start = last
        return "".join(pieces) + self.text[start:end]

    def rebuilt(self, node: ast.AST, render: Callable[[ast.AST], str]) -> str:
        """The node as typed, around what `render` makes of its parts."""
        edits = [(*self.span(part), render(part)) for part in parts_of(node)]
        return self.spliced(*self.span(node), edits)

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        """The offset after the break that ends the line."""
        return self.text.find("\n", offset) + 1 or len(self.text)

    def indent(self, node: ast.AST) -> str:
        start = self.span(node)[0]
        line = self.text[self.line_start(start) : start]
        return line[: len(line) - len(line.lstrip())]

    def starts_line(self, node: ast.AST) -> bool:
        start = self.span(node)[0]
        return not self.text[self.line_start(start) : start].strip()

    def lead_start(self, statement: ast.AST, *, blank: bool) -> int:
        """Where the comments above a statement begin; with `blank`, across blank lines too."""
        start = self.line_start(self.span(statement)[0])
        while start:
            above = self.line_start(start - 1)
            line = self.text[above:start].strip()
            comment = line.startswith("#") and not line.startswith(CELL_BREAK)
            if not (comment or (blank and (not line or line.startswith(CELL_BREAK)))):
                break
            start = above
        return start

    def comments_between(self, start: int, end: int) -> list[str]:
        return [text for offset, text in self._comments if start <= offset < end]

    @cached_property
    def indent_step(self) -> str:
        for node in ast.walk(self.tree):
            if isinstance(node, ast.stmt) and (indent := self.indent(node)):
                return indent
        return "    "

    @cached_property
    def _comments(self) -> list[tuple[int, str]]:
        return [
            (self._starts[token.start[0] - 1] + token.start[1], token.string)
            for token in tokenize.generate_tokens(io.StringIO(self.source).readline)
            if token.type == tokenize.COMMENT
        ]

    def _offset(self, line: int, column: int) -> int:
        text = self.lines[line - 1]
        if not text.isascii():
            column = len(text.encode()[:column].decode())
        return self._starts[line - 1] + column

    def _with_strings_protected(self) -> str:
        characters = list(self.source)
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Constant | ast.JoinedStr) and node.lineno != node.end_lineno:
                start, end = self.span(node)
                characters[start:end] = self.source[start:end].replace("\n", INNER_NEWLINE)
        return "".join(characters)


def document_of(node: ast.AST) -> Document:
    *_, root = node, *syntax.ancestors(node)
    return vars(root)["document"]


def place_of(node: ast.AST) -> str:
    return document_of(node).places[getattr(node, "lineno", 1) - 1]


def parts_of(node: ast.AST) -> list[ast.AST]:
    """The nearest nodes below this one that have text of their own."""
    found: list[ast.AST] = []
    for child in ast.iter_child_nodes(node):
        if (
            isinstance(node, ast.JoinedStr)
            or not hasattr(child, "lineno")
            or (isinstance(node, ast.FormattedValue) and child is node.format_spec)
        ):
            found += parts_of(child)
        else:
            found.append(child)
    return found


def shifted(text: str, old: str, new: str) -> str:
    """Whole lines moved from one indentation to another."""
    if old == new:
        return text
    return re.sub(rf"(?m)^{re.escape(old)}(?=[^\n]*\S)(?!{CELL_BREAK})", new, text)
