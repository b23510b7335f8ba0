"""The state of writing one file, which the modules beside this one share."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from tfmigrate.convert.analysis.values import Frame
from tfmigrate.convert.document import Document
from tfmigrate.convert.obstacles import Obstacle
from tfmigrate.convert.planning.plan import Plan
from tfmigrate.convert.planning.units import Unit
from tfmigrate.convert.writing.findings import Findings
from tfmigrate.convert.writing.naming import Naming
from tfmigrate.convert.writing.preamble import Preamble


@dataclass
class Pass:
    """One writing of the whole program."""

    plan: Plan
    naming: Naming
    known: Findings
    found: Findings = field(default_factory=Findings)
    obstacles: dict[Obstacle, None] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)


class Writer:
    def __init__(self, shared: Pass, document: Document) -> None:
        self.shared, self.document = shared, document
        self.plan, self.naming = shared.plan, shared.naming
        self.known, self.found = shared.known, shared.found
        self.facts, self.stages = shared.plan.facts, shared.plan.stages
        self.preamble = Preamble(document, self.facts)
        self.step = document.indent_step
        self.stage: Literal["plain", "set-up", "moved"] = "plain"
        """Whether code stays whole, is the once-only half of a statement, or its other half."""
        self.split: ast.AST | None = None
        """The function or module whose statements are being split."""
        self.unit: Unit | None = None
        self.locals: set[str] = set()
        """The names that the generated function being written binds."""
        self.before: list[str] = []
        self.after: list[str] = []
        """Lines to put around the statement being written."""
        self.ahead: dict[str, None] = {}
        """Lines to put ahead of the whole loop or branch being written."""
        self.orphans: Counter[str] = Counter()
        """Comments that the text would otherwise lose."""
        self.constructors: dict[ast.AST, str] = {}

    @contextmanager
    def setting(self, **state: Any) -> Iterator[None]:
        saved = {name: getattr(self, name) for name in state}
        vars(self).update(state)
        try:
            yield
        finally:
            vars(self).update(saved)

    def code(self, text: str) -> str:
        return self.preamble.code(text)

    def on_self(self, scope: ast.AST | None) -> bool:
        """Whether what a scope makes is kept in attributes rather than in local variables."""
        return scope in self.plan.methods or scope in self.stages.layers

    def frames_at(self, site: ast.AST) -> list[Frame]:
        """The calls in which an expression is evaluated; those that really happen come first."""
        frames = list(self.facts.values.get(site, {}))
        return sorted(frames, key=lambda f: (self.plan.holders.is_echo(f), f.guessed))
