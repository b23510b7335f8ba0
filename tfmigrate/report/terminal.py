"""A verdict as one screen of text."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tfmigrate.parity.verdict import Verdict
from tfmigrate.report import wording

COLOURS = {"equivalent": "green", "diverged": "red", "inconclusive": "yellow"}
EMPHASISED = ("cause", "fix", "reason")
REMARKS_SHOWN = 3


def print_verdict(verdict: Verdict, legacy: str, port: str) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in _rows(verdict, legacy, port, REMARKS_SHOWN):
        table.add_row(label, Text(text, "bold" if label in EMPHASISED else ""))
    word = Text(verdict.verdict.upper(), f"bold {COLOURS[verdict.verdict]}")
    console = Console()
    with console.capture() as capture:
        console.print(Text.assemble(word, " ", wording.headline(verdict)))
        console.print(table)
    # Rich pads every line.
    _write("".join(line.rstrip() + "\n" for line in capture.get().splitlines()))


def print_lines(*lines: str) -> None:
    _write("".join(wording.printable(line) + "\n" for line in lines))


def _write(text: str) -> None:
    """An ASCII terminal cannot show every name."""
    console = Console()
    console.file.write(text.encode(console.encoding, "backslashreplace").decode(console.encoding))


def explain(verdict: Verdict) -> str:
    """The same as plain text, with nothing left out or wrapped."""
    rows = _rows(verdict, legacy="", port="", limit=None)
    width = max(len(label) for label, _ in rows)
    lines = [f"{label:{width}}  {text}" for label, text in rows]
    return "\n".join([f"{verdict.verdict.upper()} {wording.headline(verdict)}", *lines])


def _rows(verdict: Verdict, legacy: str, port: str, limit: int | None) -> list[tuple[str, str]]:
    rows = wording.findings(verdict, legacy, port)
    for label, texts in wording.remarks(verdict).items():
        if limit is not None and len(texts) > limit + 1:
            texts = [*texts[:limit], f"and {len(texts) - limit} more; see --json or --html"]
        rows += [("" if index else label, text) for index, text in enumerate(texts)]
    return rows
