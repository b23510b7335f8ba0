"""A use of TF1, and what the converter's table says about it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from tfmigrate.convert import availability, guide, rules

Status = Literal["converts", "trap", "removed", "manual", "unreadable"]
MEANINGS: dict[Status, str] = {
    "converts": "`tfmigrate convert` has a rule for it",
    "trap": "converts, but a port by hand must mind the trap",
    "removed": "gone from TF2, compat.v1 included, and has no rule",
    "manual": "has no rule, so it needs hand work",
    "unreadable": "not scanned",
}


class Judgement(NamedTuple):
    symbol: str
    status: Status
    detail: str
    """What it becomes, the trap, or what to do instead."""
    guide: str | None


@dataclass(frozen=True)
class Finding:
    file: str
    cell: int | None
    line: int
    column: int
    symbol: str
    status: Status
    detail: str
    guide: str | None

    @classmethod
    def unreadable(cls, path: Path, cell: int | None, line: int, cause: str) -> "Finding":
        return cls(path.as_posix(), cell, line, 1, "", "unreadable", cause, None)


@cache
def judge(name: str) -> Judgement:
    """`name` is canonical. It may go on past the API, as `tf.flags.FLAGS.rate` does."""
    symbol, *members = name.split(".")
    for member in members:
        if rules.find(symbol) and not rules.knows(f"{symbol}.{member}"):
            break
        symbol += f".{member}"
    link = guide.link_to(guide.section_for(symbol))
    if rule := rules.find(symbol):
        if rule.trap:
            return Judgement(symbol, "trap", rule.trap, link)
        return Judgement(symbol, "converts", rule.becomes or "not needed in TF2", link)
    if rules.knows(symbol):
        return Judgement(symbol, "converts", "a module, whose members are judged one by one", link)
    status: Status = "removed" if availability.fate_of(symbol) == "removed" else "manual"
    return Judgement(symbol, status, rules.advice_for(symbol), link)


def is_unchanged(symbol: str) -> bool:
    """Whether a name that TF2 has too needs no thought in a TF1 program."""
    rule = rules.find(symbol)
    if rule is None:
        return rules.knows(symbol)
    return not rule.trap and (rule.becomes == rule.name or rule.name.endswith("*"))
