"""Scripts and notebooks as they were saved, and the same again around new code."""

import difflib
import io
import json
import re
import tokenize
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tfmigrate.convert.document import CELL_BREAK, Document
from tfmigrate.errors import CannotRun
from tfmigrate.source.reading import Cell, is_notebook, locate, parse, read_cells

LARGEST_FILE_LINES = 20_000
# Ends a line that stands for a magic, and gives the magic's number.
MAGIC = "#\x02"
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass
class Script:
    path: Path
    content: bytes
    cells: list[Cell]

    def document(self) -> Document:
        text = self.cells[0].text
        text += "\n" * (not text.endswith("\n"))
        places = [locate(self.path, self.cells[0], n + 1) for n in range(text.count("\n") + 1)]
        return Document(self.path, text, places)

    def with_code(self, code: str) -> bytes:
        """Lines that are still there keep their own line ending; new ones get the usual one."""
        encoding, _ = tokenize.detect_encoding(io.BytesIO(self.content).readline)
        old = LINE.findall(self.content.decode(encoding))
        bare = [line.rstrip("\r\n") for line in old]
        endings = Counter(line[len(text) :] for line, text in zip(old, bare, strict=True))
        ending = max((e for e in endings if e), key=endings.__getitem__, default="\n")
        new = code.removesuffix("\n").split("\n")
        lines = [line + ending for line in new]
        for first, start, count in difflib.SequenceMatcher(None, bare, new).get_matching_blocks():
            for step in range(count):
                if old[first + step] != bare[first + step] or start + step == len(new) - 1:
                    lines[start + step] = old[first + step]
        return "".join(lines).encode(encoding)


class Notebook:
    """All code cells as one module. A magic is a comment there, or `pass` where it is a block."""

    def __init__(self, path: Path, content: bytes, cells: list[Cell]) -> None:
        self.path, self.content, self.cells = path, content, cells
        self._magics: list[str] = []

    def document(self) -> Document:
        saved = json.loads(self.content)["cells"]
        lines, places = [], []
        for cell in self.cells:
            typed = re.split(r"\r\n?|\n", "".join(saved[(cell.number or 0) - 1]["source"]))
            plain = cell.text.split("\n")
            if not cell.text.strip():
                continue
            lines += [f"{CELL_BREAK}{cell.number}", *map(self._masked, typed, plain)]
            places += [locate(self.path, cell, max(n, 1)) for n in range(len(plain) + 1)]
        return Document(self.path, "\n".join(lines) + "\n", [*places, str(self.path)])

    def _masked(self, typed: str, plain: str) -> str:
        if typed == plain:
            return typed
        indent = typed[: len(typed) - len(typed.lstrip())]
        timed = typed.removesuffix(plain.strip()) if "%time " in typed else typed
        self._magics.append(timed.lstrip())
        code = plain.strip() if timed != typed else "pass"
        return f"{indent}{code} {MAGIC}{len(self._magics) - 1}"

    def _unmasked(self, line: re.Match[str]) -> str:
        magic = self._magics[int(line[3])]
        if magic.startswith("%tensorflow_version"):
            return f"{line[1]}%tensorflow_version 2.x"
        return line[1] + magic + (line[2] if line[2] != "pass" else "")

    def with_code(self, code: str) -> bytes:
        notebook = json.loads(self.content)
        code = re.sub(rf"(?m)^([ \t]*)(.*?) *{MAGIC}(\d+)$", self._unmasked, code)
        before, *pieces = re.split(rf"(?m)^{CELL_BREAK}(\d+)\n", code)
        for number, text in zip(pieces[::2], pieces[1::2], strict=True):
            cell = notebook["cells"][int(number) - 1]
            text, before = before + text, ""
            if text.strip() != "".join(cell["source"]).strip().replace("\r\n", "\n"):
                lines = text.strip("\n").splitlines(keepends=True)
                cell.update(source=lines, outputs=[], execution_count=None)
        return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


Original = Script | Notebook


def load(path: Path) -> Original:
    cells = read_cells(path)
    if sum(cell.text.count("\n") for cell in cells) > LARGEST_FILE_LINES:
        raise CannotRun(f"{path} has more than {LARGEST_FILE_LINES:,} lines of code")
    for cell in cells:
        parse(path, cell)
    return (Notebook if is_notebook(path) else Script)(path, path.read_bytes(), cells)
