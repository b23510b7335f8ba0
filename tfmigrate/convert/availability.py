"""Which of TF1's names and arguments TF2 still has, whether or not a rule converts them."""

from functools import cache
from pathlib import Path


def fate_of(name: str) -> str | None:
    """ "compat" if only `tf.compat.v1` has it, "removed" if not even that, else None."""
    fates, _ = _table()
    while name and name not in fates:
        name = name.rpartition(".")[0]
    return fates.get(name)


def is_listed(name: str) -> bool:
    """By itself, and not only as a part of a module that has gone."""
    return name in _table()[0]


def tf1_keywords(name: str) -> frozenset[str]:
    return _table()[1].get(name, frozenset())


@cache
def _table() -> tuple[dict[str, str], dict[str, frozenset[str]]]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    fates = {name: kind for name, kind, *keywords in rows if not keywords}
    return fates, {name: frozenset(keywords) for name, _, *keywords in rows if keywords}
