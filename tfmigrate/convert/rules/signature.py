"""The arguments that a rule understands, written as one line.

    input axis * name dim>axis use_locking- !partitioner

Names stand in TF1's order. `old>new` is another name for `new`, `name-` makes no difference to
the numbers and is left out, and `!name` is refused unless it is None or False. TF2 has
those after a lone `*` in another order, and `*name` takes any number of arguments.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from tfmigrate.convert.obstacles import Refused

Given = TypeVar("Given")


@dataclass(frozen=True)
class Parameter:
    old: str
    new: str
    ignored: bool
    refused: bool
    reordered: bool


def _is_off(given: object) -> bool:
    return any(getattr(given, "value", 0) is each for each in (None, False))


class Signature:
    def __init__(self, text: str) -> None:
        self.parameters: list[Parameter] = []
        self.rest: str | None = None
        self.open = False
        """Whether further keywords are passed on as they are: a closing `**`."""
        self.positional = 0
        reordered = False
        for word in text.split():
            if word == "**":
                self.open = True
            elif word.startswith("*"):
                reordered, self.rest = True, word[1:] or self.rest
            else:
                old, _, new = word.strip("!-").partition(">")
                flags = word.endswith("-"), word.startswith("!"), reordered
                self.parameters.append(Parameter(old, new or old, *flags))
                self.positional += self.rest is None
        self.by_name = {parameter.old: parameter for parameter in self.parameters}

    def bind(
        self,
        site: ast.AST,
        api: str,
        args: list[Given],
        keywords: dict[str, Given],
        pack: Callable[[list[Given]], Any],
    ) -> dict[str, Any]:
        """The arguments under their TF2 names. Works on values and on syntax alike."""
        if len(args) > self.positional and not self.rest:
            raise Refused(site, f"{api} is given more arguments than it is known to take")
        named = dict(zip((p.old for p in self.parameters[: self.positional]), args, strict=False))
        bound: dict[str, Any] = {self.rest: pack(args[self.positional :])} if self.rest else {}
        for name, given in (named | keywords).items():
            parameter = self.by_name.get(name)
            unset = getattr(given, "value", 0) is None
            if name == "self" or (self.open and not parameter):
                bound[name] = given
            elif not parameter or (parameter.refused and not _is_off(given)):
                raise Refused(site, f"the argument `{name}` of {api} is not supported")
            elif not (parameter.refused or (unset and parameter.new in bound)):
                bound[parameter.new] = given
        return bound

    def understood(self) -> list[str]:
        names = [parameter.old for parameter in self.parameters if not parameter.refused]
        return names + ["..."] * bool(self.rest or self.open)
