"""Holders: names for the layers and variables that are lifted out of computing statements."""

from __future__ import annotations

import ast
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.facts import Creation
from tfmigrate.convert.analysis.values import Frame, Instance
from tfmigrate.convert.obstacles import Refused
from tfmigrate.convert.planning.handles import bound_arguments
from tfmigrate.convert.planning.stages import Stages

Place = tuple[Frame, ast.AST]


@dataclass(eq=False)
class Holder:
    site: ast.AST
    kind: Literal["layer", "helper", "value"]
    """A TensorFlow layer, a helper that becomes a class, or any other thing made once."""
    name: str = ""


class Holders:
    def __init__(self, stages: Stages) -> None:
        self.stages, self.facts = stages, stages.facts
        self.below: dict[Place, list[Creation]] = defaultdict(list)
        """What each call makes or reuses, itself or through the functions that it calls."""
        for creation in self.facts.creations.values():
            for place in places_above(creation.frame, creation.site):
                self.below[place].append(creation)
        self.at: dict[ast.AST, Holder] = {}
        made = {syntax.statement_of(site) for site in stages.creating | stages.facts.draws}
        in_loops = {
            each for each in made if isinstance(each, ast.Assign) and self._in_split_loop(each)
        }
        for statement in stages.late_writers | in_loops:
            if isinstance(statement, ast.stmt) and self._is_split(syntax.scope_of(statement)):
                for part in ast.iter_child_nodes(statement):
                    if not isinstance(part, ast.stmt):
                        self._find(part)
        self.origins: dict[Place, Place] = {}
        """For a call that reuses variables, the call that made them."""
        for place in self.below:
            if origin := self._origin(place):
                self.origins[place] = origin
        self.shared = {
            callee.scope
            for (frame, site) in self.origins
            for callee in self.facts.calls.get(site, [])
            if callee.caller is frame
        }

    def _in_split_loop(self, statement: ast.Assign) -> bool:
        loops = [above for above in syntax.enclosing(statement) if isinstance(above, syntax.Loop)]
        split = any(self.stages.computes(loop) and not self.stages.drives(loop) for loop in loops)
        return split and isinstance(statement.targets[0], ast.Name | ast.Tuple)

    def _is_split(self, scope: ast.AST) -> bool:
        return self.stages.is_open(scope) or scope in self.stages.layers

    def _find(self, node: ast.AST) -> None:
        facts, stages = self.facts, self.stages
        parts: list[ast.AST] = list(ast.iter_child_nodes(node))
        applied = [name for rule in facts.rules.get(node, {}).values() for name in rule.applied]
        callees = [frame.scope for frame in facts.calls.get(node, [])]
        if node in stages.creating and applied:
            self.at[node] = Holder(node, "layer")
            parts = list(stages.arguments(node, applied))
        elif node in facts.rules and callees:
            pass
        elif any(scope in stages.layers and isinstance(scope, ast.stmt) for scope in callees):
            self.at[node] = Holder(node, "helper")
        elif node in stages.creating or (node in facts.draws and not stages.is_late(node)):
            self.at[node] = Holder(node, "value")
            parts = []
        for part in parts:
            self._find(part)

    def _origin(self, place: Place) -> Place | None:
        made = self.below[place]
        made = [each for each in made if not each.ghost] or made
        if not all(each.reuses for each in made):
            return None
        first = made[0]
        assert first.reuses
        ours = places_above(first.frame, first.site)
        theirs = places_above(first.reuses.frame, first.reuses.site)
        depth = ours.index(place)
        same = all(a[1] is b[1] for a, b in zip(ours[:depth], theirs, strict=False))
        if not same or depth >= len(theirs) or theirs[depth] == place:
            return None
        # Two calls of a helper share a layer only if the second makes nothing from elsewhere.
        origin = theirs[depth]
        return origin if all(each.reuses in self.below[origin] for each in made) else None

    def is_echo(self, frame: Frame) -> bool:
        """Whether a call is served by the layer that an earlier call made."""
        return any(
            (f.caller, f.call) in self.origins
            for f in frame.callers()
            if not self.stages.is_open(f.scope)
        )

    def origin_of(self, site: ast.AST) -> tuple[Frame, Place] | None:
        """If a call reuses what another made: a frame in which it does, and that other call."""
        frames = [f for f in self.facts.values.get(site, {}) if (f, site) in self.below]
        frames = [frame for frame in frames if not self.is_echo(frame)]
        real = [f for f in frames if not all(each.ghost for each in self.below[f, site])] or frames
        reusing = [frame for frame in real if (frame, site) in self.origins]
        if reusing and len(reusing) < len(real):
            if self.twins(site):
                return None
            problem = "this makes variables in one call and reuses them in another"
            raise Refused(site, problem, "have the whole function either make or reuse them")
        return (reusing[0], self.origins[reusing[0], site]) if reusing else None

    def twins(self, site: ast.AST) -> dict[Frame, Instance]:
        """Where one instance of a class reuses what the same line made for another: that other."""
        frames = [
            f for f in self.facts.values.get(site, {}) if (f, site) in self.origins and f.instance
        ]
        origins = {
            frame: self.origins[frame, site] for frame in frames if self.stages.is_open(frame.scope)
        }
        return {
            frame: other.instance
            for frame, (other, made_at) in origins.items()
            if made_at is site and other.instance and other.instance is not frame.instance
        }

    def repeats(self, site: ast.AST) -> list[ast.AST]:
        """The loops, outermost first, on each turn of which the call makes something new."""
        made = [
            c
            for frame in self.facts.values.get(site, {})
            for c in self.below.get((frame, site), [])
        ]
        if made and all("same each turn" in each.node.traits for each in made):
            return []
        loops: list[ast.AST] = [
            above
            for above in syntax.ancestors(site)
            if isinstance(above, syntax.Loop | syntax.Comprehension)
            and syntax.within(above, _function_of(site))
            and not (isinstance(above, ast.stmt) and self.stages.drives(above))
        ]
        return loops[::-1]

    def set_up_arguments(self, holder: Holder) -> list[ast.AST]:
        if holder.kind == "value":
            return [holder.site]
        rules = self.facts.rules[holder.site].values()
        applied = {name for rule in rules for name in rule.applied}
        bound = bound_arguments(self.facts, holder.site)
        return [given for name, given in bound.items() if name not in applied]


def places_above(start: Frame, site: ast.AST) -> list[Place]:
    """A call, then the calls that led to it. A lambda counts as part of its statement."""
    found = []
    for frame in start.callers():
        found.append((frame, site))
        if not isinstance(frame.call, ast.expr):
            break
        site = frame.call
    return found


def _function_of(site: ast.AST) -> ast.AST:
    return syntax.scope_of(syntax.statement_of(site))
