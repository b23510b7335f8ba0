"""A rule: what one TF1 name means, and what is written in its place."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tfmigrate.convert.analysis.values import Gone, Host, Value
from tfmigrate.convert.rules.signature import Signature

if TYPE_CHECKING:
    from tfmigrate.convert.analysis.use import Use
    from tfmigrate.convert.writing.call import Call

Model = Callable[["Use"], Value]
Write = Callable[["Call"], str]

RULES: dict[str, Rule] = {}
REFUSALS: dict[str, str] = {}
"""Prefixes of names that are never converted, with what to do instead."""


def op(*traits: str) -> Model:
    """The model of a call that computes a tensor from its arguments.

    `random` draws anew in each run; `effect` changes state; `valueless` is only run; `nested` may
    give a list or tuple; `sparse` may give its first argument a sparse gradient.
    """
    return lambda use: use.tensor(*traits)


def called(function: str, *arguments: str) -> str:
    return f"{function}({', '.join(arguments)})"


def host(use: Use) -> Value:
    """The model of a call that gives an ordinary Python value."""
    return Host(use.site)


def gone(kind: str = "setting") -> Model:
    """The model of a call that TF2 has no use for."""
    return lambda _: Gone(kind)


@dataclass(frozen=True)
class Rule:
    name: str
    """`tf.nn.relu`, or `Variable.assign` for a member of an object."""
    signature: Signature | None
    """None for what is not called, such as `tf.float32`."""
    becomes: str
    """The TF2 name to which the arguments are passed; with `write`, only a description."""
    model: Model
    write: Write | None
    family: str
    reference: str | None = None
    """What stands for it where it is passed around uncalled."""
    applied: tuple[str, ...] = ()
    """For a layer: the arguments that are given at each call rather than to the constructor."""
    handles: tuple[str, ...] = ()
    """Arguments that may name tensors without computing with them here."""
    trap: str = ""
    """What a port by hand must mind."""


class Family:
    """Declares the rules of one file."""

    def __init__(self, title: str) -> None:
        self.title = title

    def add(
        self,
        names: str,
        signature: str | None,
        becomes: str,
        model: Model | None = None,
        write: Write | None = None,
        **more: Any,
    ) -> None:
        """`names` are spellings of one thing, without the leading `tf.`."""
        parsed = None if signature is None else Signature(signature)
        if write is None and becomes:
            more.setdefault("reference", becomes)
        for short in names.split():
            whole = short.startswith("tf.") or (short[0].isupper() and "." in short)
            name = short if whole else f"tf.{short}"
            if name in RULES:
                raise ValueError(f"two rules for {name}")
            RULES[name] = Rule(name, parsed, becomes, model or op(), write, self.title, **more)

    def writes(
        self,
        names: str,
        signature: str | None,
        becomes: str,
        model: Model | None = None,
        **more: Any,
    ) -> Callable[[Write], Write]:
        def declare(write: Write) -> Write:
            self.add(names, signature, becomes, model, write, **more)
            return write

        return declare

    def kept(self, names: str, signature: str | None, model: Model | None = None) -> None:
        """Names that TF2 has too, with the same meaning."""
        for name in names.split():
            self.add(name, signature, f"tf.{name}", model)

    def moved(self, names: str, module: str, signature: str, model: Model | None = None) -> None:
        """Names that TF2 only has in `module`."""
        for name in names.split():
            self.add(f"{name} {module}.{name}", signature, f"tf.{module}.{name}", model)

    def dropped(self, names: str, signature: str | None, model: Model | None = None) -> None:
        self.add(names, signature, "", model or gone())

    def refused(self, prefixes: str, advice: str) -> None:
        REFUSALS.update({f"tf.{prefix}": advice for prefix in prefixes.split()})
