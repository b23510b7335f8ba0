"""The text by which one piece of code names something that lives elsewhere."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.values import Frame, Value
from tfmigrate.convert.obstacles import Refused
from tfmigrate.convert.planning.reach import Path, search
from tfmigrate.convert.writing import names
from tfmigrate.convert.writing.writer import Writer


@dataclass(frozen=True)
class Asker:
    """The place that needs a name."""

    frame: Frame
    time: int
    site: ast.AST
    choices: tuple[tuple[str, Value], ...] = ()

    @classmethod
    def at(cls, writer: Writer, frame: Frame, site: ast.AST) -> "Asker":
        owner = next(f for f in frame.closures() if not isinstance(f.scope, ast.Lambda))
        span = writer.facts.spans.get(
            (owner, syntax.statement_of(site)), (writer.facts.store.time,)
        )
        return cls(frame, span[0], site)


def value(writer: Writer, asker: Asker, wanted: Value) -> str:
    for text, chosen in asker.choices:
        if chosen is wanted:
            return text
    path = search(writer.facts.store, asker.frame, asker.time, lambda each: each is wanted)
    if path and (path.frame is asker.frame or asker.site not in writer.known.handed):
        return spelled(writer, asker, path)
    label = getattr(wanted, "label", None) or "model"
    return _handed_down(writer, asker, label, lambda outer: value(writer, outer, wanted))


def spelled(writer: Writer, asker: Asker, path: Path) -> str:
    """A path, with its first name as the new code knows it."""
    scope, name = path.frame.scope, names.renamed(writer, path.frame.scope, path.name)
    binding = writer.facts.store.get(path.frame, path.name, asker.time)
    writer.found.set_up.update(path.writers)
    if binding and (version := names.version(writer, binding.writers, path.name)):
        return version + path.rest
    existing = names.attribute_holding(writer, path.frame, path.name, asker.time)
    local = writer.stage == "moved" and scope is writer.split and writer.on_self(scope)
    if local and existing:
        return existing + path.rest
    if local and name != "self":
        assert binding
        attribute = writer.naming.attribute(scope, name)
        if all(isinstance(each, ast.Assign | ast.Expr) for each in binding.writers):
            writer.found.attributes[scope, path.name] = attribute
        else:
            statement = writer.plan.unit_statement(asker.site) or syntax.statement_of(asker.site)
            writer.found.copies.setdefault(statement, {})[f"self.{attribute}"] = name
        return f"self.{attribute}{path.rest}"
    attribute = writer.known.attributes.get((scope, path.name), "")
    return (f"self.{attribute}" if attribute else name) + path.rest


def generated(writer: Writer, asker: Asker, name: str, frame: Frame) -> str:
    """A function or holder that the conversion defines in `frame`."""
    if frame.scope in writer.stages.layers and frame in asker.frame.closures():
        return f"self.{name}"
    if frame.scope in writer.plan.methods and frame.instance:
        return f"{value(writer, asker, frame.instance)}.{name}"
    if frame is not asker.frame and asker.site in writer.known.handed:
        return _handed_down(
            writer, asker, name, lambda outer: generated(writer, outer, name, frame)
        )
    if frame in asker.frame.closures():
        return name
    if (
        isinstance(frame.scope, ast.Module)
        and frame.caller is None
        and frame is not writer.facts.frames[0]
    ):
        if path := search(writer.facts.store, asker.frame, asker.time, lambda each: each is frame):
            return f"{spelled(writer, asker, path)}.{name}"
        module = writer.facts.store.get(frame, "__name__")
        assert module
        writer.preamble.lines[f"from {vars(module.value)['value']} import {name}"] = None
        return name
    return _handed_down(writer, asker, name, lambda outer: generated(writer, outer, name, frame))


def handed(writer: Writer, asker: Asker, wanted: Value, name: str) -> str:
    """A value that only some callers have: the others pass None."""
    return _handed_down(
        writer, asker, name, lambda outer: value_or_handed(writer, outer, wanted, name)
    )


def value_or_handed(writer: Writer, asker: Asker, wanted: Value, name: str) -> str:
    if asker.frame.instance and asker.frame.instance.of is getattr(wanted, "of", None):
        return handed(writer, asker, wanted, name)
    return value(writer, asker, wanted)


def _handed_down(writer: Writer, asker: Asker, name: str, find: Callable[[Asker], str]) -> str:
    """Add a parameter to the asking function, and have each caller pass the thing in."""
    frame = asker.frame
    callers = frame.caller and isinstance(frame.call, ast.Call) and not frame.guessed
    fixed = frame.scope in writer.facts.callbacks or not isinstance(frame.scope, ast.FunctionDef)
    if not callers or fixed or not writer.stages.is_open(frame.scope):
        problem = f"the new code here needs `{name}`, which is out of its reach"
        raise Refused(asker.site, problem, "keep the model where this code can name it")
    assert frame.caller and frame.call
    known = writer.found.parameters.setdefault(frame.scope, {})
    passed = writer.found.arguments.setdefault(frame.call, {})
    outer = Asker.at(writer, frame.caller, frame.call)
    with writer.setting(stage="plain"):
        text = find(outer)
    # Other calls of the function may pass other things for the same use.
    parameter = next((p for p, given in passed.items() if given == text), None)
    if parameter is None:
        taken = {*known.values(), *(each.arg for each in syntax.parameters(frame.scope))}
        unfilled = [
            p for k, p in known.items() if p not in passed and vars(k).get("site") is asker.site
        ]
        parameter = unfilled[0] if unfilled else syntax.fresh(name, taken)
        known.setdefault(_Use(asker.site, parameter), parameter)
        passed[parameter] = text
    if writer.stage == "moved" and writer.on_self(frame.scope):
        statement = writer.plan.unit_statement(asker.site) or syntax.statement_of(asker.site)
        attribute = f"self.{writer.naming.attribute(frame.scope, parameter)}"
        writer.found.copies.setdefault(statement, {})[attribute] = parameter
        return attribute
    return parameter


@dataclass(frozen=True)
class _Use:
    site: ast.AST
    parameter: str
