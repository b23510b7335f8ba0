"""Reads Advertising.csv as people save it. Rows are counted as a spreadsheet shows them."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfmigrate.errors import CannotRun

COLUMNS = ("TV", "Radio", "Newspaper", "Sales")
DELIMITERS = ",;\t|"
MAX_BYTES = 2_000_000
MAX_TITLE_ROWS = 100
SUMMARY_LABELS = {"total", "totals", "grand total", "sum", "mean", "average"}
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
LIKE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
LARGEST = float(np.finfo(np.float32).max)

Rows = Iterator[tuple[int, list[str]]]


class Cell(NamedTuple):
    row: int
    column: str
    text: str

    def __str__(self) -> str:
        return f"row {self.row}, column {self.column}: {self.text[:40]!r}"


def read_advertising(path: Path, training_rows: int) -> np.ndarray:
    """The table with its columns in the order of `COLUMNS`, whatever their order in the file."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"larger than the limit of {MAX_BYTES:,} bytes")
        table = _parse(content.decode("utf-8-sig", errors="replace"))
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, csv.Error) as error:
        raise CannotRun(f"{path}: {error}") from error
    if len(table) <= training_rows:
        raise CannotRun(
            f"{path}: {len(table)} rows of data, but the first {training_rows} train "
            "and at least one more is needed to predict"
        )
    return table


def _parse(text: str) -> np.ndarray:
    delimiter, header, rows = _find_header(text)
    cells = list(_cells(header, rows))
    values = [_number(cell) for cell in cells]
    _check_decimal_marks(cells, delimiter)
    return np.reshape(values, (-1, len(COLUMNS)))


def _find_header(text: str) -> tuple[str, list[str], Rows]:
    """The first row that names every column; whatever is above it is a title."""
    missing = list(COLUMNS)
    lines = io.StringIO(text, newline="").readlines()
    for number, line in enumerate(lines[: MAX_TITLE_ROWS + 1], start=1):
        for delimiter in DELIMITERS:
            header = [name.casefold() for name in next(_split([line], delimiter))]
            absent = [name for name in COLUMNS if name.casefold() not in header]
            if not absent:
                return delimiter, header, enumerate(_split(lines[number:], delimiter), number + 1)
            missing = min(missing, absent, key=len)
    raise ValueError(
        f"no header row names {', '.join(missing)}; "
        f"expected UTF-8 CSV with the columns {', '.join(COLUMNS)}"
    )


def _split(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def _cells(header: list[str], rows: Rows) -> Iterator[Cell]:
    for name in COLUMNS:
        if header.count(name.casefold()) > 1:
            raise ValueError(f"more than one column is named {name}")
    positions = {name: header.index(name.casefold()) for name in COLUMNS}
    width = max(position for position, name in enumerate(header, start=1) if name)
    for number, row in rows:
        if not any(row):
            continue
        if SUMMARY_LABELS.intersection(cell.casefold() for cell in row):
            raise ValueError(f"row {number} sums up the others and is not a market; remove it")
        if len(row) > len(header) and any(row[width:]):
            raise ValueError(
                f"row {number} has more cells than the header has names; "
                "is a column unnamed, or a decimal comma not in quotes?"
            )
        for name, position in positions.items():
            yield Cell(number, name, row[position] if position < len(row) else "")


def _number(cell: Cell) -> float:
    if not cell.text:
        raise ValueError(f"row {cell.row}, column {cell.column} is empty")
    if not NUMBER.fullmatch(cell.text):
        raise ValueError(f"{cell} is not a plain number, such as 1234.5 or 1234,5")
    value = float(cell.text.replace(",", "."))
    if abs(value) > LARGEST:
        raise ValueError(f"{cell} is too large for float32")
    return value


def _check_decimal_marks(cells: list[Cell], delimiter: str) -> None:
    """Refuse a file in which a point or a comma might separate thousands."""
    commas = [cell for cell in cells if "," in cell.text]
    points = [cell for cell in cells if "." in cell.text]
    if commas and points:
        raise ValueError(f"decimal commas ({commas[0]}) are mixed with points ({points[0]})")
    doubtful = commas or (points if delimiter == ";" else [])
    if doubtful and all(LIKE_THOUSANDS.fullmatch(cell.text) for cell in doubtful):
        raise ValueError(
            f"{doubtful[0]} could hold decimals or thousands; "
            "save with commas between cells, decimal points and no thousands separators"
        )
