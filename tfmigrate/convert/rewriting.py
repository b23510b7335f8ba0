"""From a project's source to its draft in TF2, without running anything."""

import ast
import traceback
from dataclasses import dataclass, field

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.program import analyse
from tfmigrate.convert.document import Document, document_of
from tfmigrate.convert.leftovers import leftovers
from tfmigrate.convert.obstacles import Obstacle, Refused
from tfmigrate.convert.planning.entries import Builder
from tfmigrate.convert.planning.plan import Plan
from tfmigrate.convert.planning.sources import Hidden
from tfmigrate.convert.planning.stages import Stages
from tfmigrate.convert.preparing import builders, prepare
from tfmigrate.convert.project import Project
from tfmigrate.convert.writing.program import write
from tfmigrate.errors import CannotRun

MOST_ROUNDS = 60


@dataclass
class Draft:
    texts: dict[Document, str] = field(default_factory=dict)
    obstacles: list[Obstacle] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def rewrite(project: Project) -> Draft:
    """A program that defeats the converter is refused like any other that it cannot convert."""
    try:
        return _rewrite(project)
    except Refused as refusal:
        obstacle = refusal.obstacle
    except CannotRun:
        raise
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        problem = (
            f"tfmigrate failed on this program: {error!r} in {where.name}, line {where.lineno}"
        )
        obstacle = Obstacle(project.main.places[0], problem)
    return Draft({each: each.source for each in project.documents()}, [obstacle])


def _rewrite(project: Project) -> Draft:
    plan = plan_for(project)
    texts, obstacles, notes = write(plan, project.documents())
    if plan.is_incomplete:
        # What only follows from a part that was not understood would mislead.
        obstacles = [each for each in obstacles if each.problem.endswith("not supported")]
    found = dict.fromkeys([*plan.facts.obstacles, *obstacles])
    found = found or dict.fromkeys(each for pair in texts.items() for each in leftovers(*pair))
    return Draft(texts, sorted(found, key=lambda each: (each.file, each.line)), notes)


def plan_for(project: Project) -> Plan:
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
