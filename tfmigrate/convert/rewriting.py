"""From a project's source to its draft in TF2, without running anything."""

import ast
from dataclasses import dataclass, field

from tfmigrate.convert import builders, syntax
from tfmigrate.convert.analysis.program import analyse
from tfmigrate.convert.document import Document, document_of
from tfmigrate.convert.obstacles import Obstacle, Refused
from tfmigrate.convert.planning.entries import Builder
from tfmigrate.convert.planning.plan import Plan
from tfmigrate.convert.planning.sources import Hidden
from tfmigrate.convert.planning.stages import Stages
from tfmigrate.convert.preparing import prepare
from tfmigrate.convert.project import Project
from tfmigrate.convert.writing.program import write

MOST_ROUNDS = 60


@dataclass
class Draft:
    texts: dict[Document, str] = field(default_factory=dict)
    obstacles: list[Obstacle] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def rewrite(project: Project) -> Draft:
    try:
        plan = _plan(project)
    except Refused as refusal:
        return Draft({each: each.source for each in project.documents()}, [refusal.obstacle])
    texts, obstacles, notes = write(plan, project.documents())
    if plan.is_incomplete:
        # What only follows from a part that was not understood would mislead.
        obstacles = [each for each in obstacles if each.problem.endswith("not supported")]
    found = dict.fromkeys([*plan.facts.obstacles, *obstacles])
    return Draft(texts, sorted(found, key=lambda each: (each.file, each.line)), notes)


def _plan(project: Project) -> Plan:
    opened: set[tuple[object, str]] = set()
    for _ in range(MOST_ROUNDS):
        facts = analyse(project)
        scopes = {frame.scope for frame in facts.frames if _identity(frame.scope) in opened}
        stages = Stages(facts, scopes)
        if edits := prepare(stages):
            project.apply(edits)
            continue
        try:
            return Plan(stages)
        except Hidden as hidden:
            opened.add(_identity(hidden.scope))
        except Builder as builder:
            project.apply(builders.as_class(facts, builder.scope))
    raise Refused(project.main.tree.body[0], "found no way to split this graph into functions")


def _identity(scope: ast.AST) -> tuple[object, str]:
    """What names a function in every version of the source."""
    names = [getattr(each, "name", "") for each in (scope, *syntax.ancestors(scope))]
    return document_of(scope).path, ".".join(filter(None, names))
