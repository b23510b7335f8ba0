"""Ops that a loop or a function builds anew each time, from the same parts, are built once.

Otherwise their `tf.function` would be defined, and traced, again and again.
"""

import ast

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.facts import Access
from tfmigrate.convert.document import Changes, document_of, shifted
from tfmigrate.convert.planning.stages import Stages


def invariants(stages: Stages) -> Changes:
    left: set[ast.AST] = set()
    statements = [each for each in stages.late_writers if isinstance(each, ast.Assign)]
    for statement in sorted(statements, key=lambda each: each.lineno):
        if syntax.scope_of(statement) in left or not _is_plain(stages, statement):
            continue
        if anchor := _loop_around(stages, statement) or _first_caller(stages, statement):
            left.add(syntax.scope_of(statement))
            document = document_of(statement)
            start = document.lead_start(statement, blank=False)
            end = document.line_end(document.span(statement)[1])
            indents = document.indent(statement), document.indent(anchor)
            before = document.lead_start(anchor, blank=False)
            yield statement, (before, before, shifted(document.text[start:end], *indents))
            yield statement, (start, end, "")


def _is_plain(stages: Stages, statement: ast.Assign) -> bool:
    """One name gets a tensor, from nothing but TensorFlow's own calls, amid code that runs."""
    around = list(syntax.enclosing(statement))
    if not all(isinstance(each, ast.stmt) and stages.drives(each) for each in around):
        return False
    if [type(each) for each in statement.targets] != [ast.Name] or statement in stages.creating:
        return False
    calls = [node for node in ast.walk(statement.value) if isinstance(node, ast.Call)]
    known = [call in stages.facts.rules or syntax.label_of(call.func) == "zip" for call in calls]
    makes = any(call in stages.creating for call in calls)
    return all(known) and not makes and len(syntax.block_of(statement)) > 1


def _reads(stages: Stages, statement: ast.Assign) -> list[Access]:
    return [read for node in ast.walk(statement.value) for read in stages.reads_at.get(node, [])]


def _is_bound_once(statement: ast.Assign, region: ast.AST) -> bool:
    """Whether, within a region, its name is only set by this statement, and only used after it."""
    name = syntax.label_of(statement)
    uses = [
        n
        for n in ast.walk(region)
        if isinstance(n, ast.Name | ast.arg) and syntax.label_of(n) == name
    ]
    stores = [each for each in uses if not isinstance(getattr(each, "ctx", None), ast.Load)]
    return len(stores) == 1 and all(each.lineno >= statement.lineno for each in uses)


def _loop_around(stages: Stages, statement: ast.Assign) -> ast.AST | None:
    loop = next((a for a in syntax.enclosing(statement) if isinstance(a, syntax.Loop)), None)
    if loop is None or not _is_bound_once(statement, loop):
        return None
    writers = [writer for read in _reads(stages, statement) for writer in read.writers]
    return None if any(syntax.within(writer, loop) for writer in writers) else loop


def _first_caller(stages: Stages, statement: ast.Assign) -> ast.AST | None:
    """For a function that runs the session and is called often: the line that first gets there."""
    facts, function, module = stages.facts, syntax.scope_of(statement), document_of(statement).tree
    frames = [frame for frame in facts.frames if frame.scope is function and not frame.guessed]
    calls = [[f.call for f in frame.callers() if f.call] for frame in frames]
    around = [above for chain in calls for call in chain for above in syntax.enclosing(call)]
    often = len(frames) > 1 or any(isinstance(each, syntax.Loop) for each in around)
    runs = any(run.frame.scope is function for run in facts.runs)
    if not (often and runs and function is not module and syntax.scope_of(function) is module):
        return None
    outer = [calls[0][-1], *syntax.enclosing(calls[0][-1])]
    loops = [each for each in outer if isinstance(each, syntax.Loop)]
    anchor = loops[-1] if loops else syntax.statement_of(outer[0])
    certain = not any(isinstance(each, ast.If | ast.Try) for each in syntax.enclosing(anchor))
    if (
        document_of(anchor).tree is not module
        or not certain
        or not _is_bound_once(statement, module)
    ):
        return None
    start = facts.spans.get((facts.frames[0], anchor), (0, 0))[0]
    for read in _reads(stages, statement):
        before = facts.store.get(read.owner, read.name, start)
        if before is None or before.writers != read.writers:
            return None
    made_later = any(node.kind == "variable" and node.time > start for node in facts.nodes)
    return None if made_later else anchor
