"""The new text of an expression."""

import ast

from tfmigrate.convert import rules, syntax
from tfmigrate.convert.analysis.values import (
    Const,
    Function,
    Gone,
    Imported,
    Instance,
    Value,
    leaves,
    nodes_in,
)
from tfmigrate.convert.obstacles import Refused
from tfmigrate.convert.planning.sources import is_valueless
from tfmigrate.convert.rules import libraries
from tfmigrate.convert.writing import feeds, holding, invocations, listing, runs, variables
from tfmigrate.convert.writing.call import Call
from tfmigrate.convert.writing.writer import Writer


def render(writer: Writer, node: ast.AST) -> str:
    try:
        if node in writer.plan.holders.at and writer.stage != "plain":
            return holding.use(writer, writer.plan.holders.at[node])
        return holding.reused(writer, node) or converted(writer, node)
    except Refused as refusal:
        writer.shared.obstacles[refusal.obstacle] = None
        return writer.document.of(node)


def operand(writer: Writer, node: ast.AST) -> str:
    text = render(writer, node)
    return text if syntax.is_primary(node) else f"({text})"


def as_typed(writer: Writer, node: ast.AST) -> str:
    return writer.document.rebuilt(node, lambda part: render(writer, part))


def converted(writer: Writer, node: ast.AST) -> str:
    facts = writer.facts
    values = facts.values_of(node)
    if any("refused" in each.traits and each.site is node for each in nodes_in(*values)):
        return writer.document.of(node)
    if node in facts.keys:
        return feeds.key(writer, node)
    if node in writer.plan.run_sites:
        return runs.call(writer, node)
    if isinstance(node, syntax.Comprehension) or _is_filtered(writer, node):
        if listed := listing.chosen(writer, node):
            return listed
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return _target(writer, node)
    if _is_erased_here(writer, node, values):
        return _placeholder_for_erased(writer, node)
    if text := _by_rule(writer, node, values):
        return text
    if text := _of_newer_library(writer, node, values):
        return text
    match node:
        case ast.Name():
            return _layer_class(writer, node, values) or variables.name(writer, node)
        case ast.Attribute():
            return _attribute(writer, node, values)
        case ast.Call() if node in facts.calls:
            return invocations.call(writer, node)
        case ast.Dict() if any(key in facts.keys for key in node.keys):
            return feeds.dictionary(writer, node)
    return as_typed(writer, node)


def _is_filtered(writer: Writer, node: ast.AST) -> bool:
    above = syntax.parent(node)
    return isinstance(above, ast.comprehension) and above.iter is node and bool(above.ifs)


def _target(writer: Writer, node: ast.AST) -> str:
    if isinstance(node, ast.Name):
        return variables.name(writer, node)
    if isinstance(node, ast.Attribute) and writer.stage == "moved":
        for write in writer.facts.writes:
            if write.site is node and write.writers & writer.stages.late_writers:
                return writer.plan.outer.name_of(write)
    return as_typed(writer, node)


def is_erased(writer: Writer, value: Value, scope: ast.AST | None = None) -> bool:
    """Whether nothing stands for a value any more; with `scope`, in the code that stays there."""

    def erased(leaf: Value) -> bool:
        if isinstance(leaf, Imported):
            rule = rules.find(leaf.name)
            return rules.knows(leaf.name) and not (rule and rule.reference)
        tensors = scope and writer.stages.is_open(scope) and writer.stages.holds_tensors(leaf)
        return isinstance(leaf, Gone) or bool(tensors)

    open_code = scope and writer.stages.is_open(scope)
    if open_code and getattr(value, "changes", None) and writer.stages.holds_tensors(value):
        return True
    found = [leaf for leaf in leaves(value) if not isinstance(leaf, Const) or leaf is value]
    return all(map(erased, found)) if found else is_valueless(value)


def all_erased(writer: Writer, node: ast.AST) -> bool:
    values = [
        v for v in writer.facts.values_of(node) if not (isinstance(v, Const) and v.value is None)
    ]
    scope = syntax.scope_of(node) if writer.stage != "moved" else None
    if isinstance(scope, ast.Lambda):
        scope = scope if scope in writer.stages.open else None
    return bool(values) and all(is_erased(writer, value, scope) for value in values)


def _is_erased_here(writer: Writer, node: ast.AST, values: list[Value]) -> bool:
    made_here = node in writer.stages.computing
    if writer.stage == "moved" and isinstance(node, ast.Name | ast.Attribute) and not made_here:
        if (
            values
            and all(map(is_valueless, values))
            and writer.stages.is_open(syntax.scope_of(node))
        ):
            return True
    names = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
    plain = names or (node in writer.facts.rules and isinstance(node, ast.Call))
    return plain and all_erased(writer, node)


def _placeholder_for_erased(writer: Writer, node: ast.AST) -> str:
    """Where it was only handed on, None will do."""
    above = syntax.parent(node)
    while isinstance(above, ast.List | ast.Tuple | ast.Dict | ast.keyword | ast.IfExp):
        above = syntax.parent(above)
    handed_on = (
        isinstance(above, ast.Assign | ast.Return | ast.arguments) or above in writer.facts.calls
    )
    if handed_on or _is_printed(above) or (writer.stage == "moved" and _is_op(writer, node)):
        return repr(writer.document.of(node)) if _is_printed(above) else "None"
    problem = f"`{ast.unparse(node)}` has no counterpart in TF2 outside a run"
    raise Refused(node, problem, "remove this use of it, or fetch its value with `run`")


def _is_op(writer: Writer, node: ast.AST) -> bool:
    return bool(nodes_in(*writer.facts.values_of(node)))


def _is_printed(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Call) and syntax.label_of(node.func) == "print"


def names_tensorflow(writer: Writer, node: ast.AST) -> bool:
    """Whether an expression spells out a part of TensorFlow, as against a variable holding one."""
    values = writer.facts.values_of(node)
    if not values or not all(isinstance(v, Imported) and v.name.startswith("tf.") for v in values):
        return False
    if isinstance(node, ast.Attribute):
        return all(isinstance(owner, Imported) for owner in writer.facts.values_of(node.value))
    reads = writer.stages.reads_at.get(node, [])
    imported = all(
        isinstance(each, ast.ImportFrom | ast.Import) for r in reads for each in r.writers
    )
    return isinstance(node, ast.Name) and (imported or all_erased(writer, node))


def _by_rule(writer: Writer, node: ast.AST, values: list[Value]) -> str | None:
    found = list(writer.facts.rules.get(node, {}).values())
    if found and isinstance(node, ast.Call | ast.Attribute):
        is_member = not found[0].name.startswith("tf.")
        if is_member or names_tensorflow(writer, vars(node)["func"]):
            if len({rule.write or rule.becomes for rule in found}) > 1:
                raise Refused(node, f"this may be either {found[0].name} or {found[1].name}")
            return Call(writer, node, found[0]).written()
        for rule in found:
            Call(writer, node, rule).check_unchanged()
    elif names_tensorflow(writer, node):
        name = vars(values[0])["name"]
        reference = rules.require(node, name).reference or ""
        return writer.code(reference.replace("*", name.rpartition(".")[2]))
    return None


def _of_newer_library(writer: Writer, node: ast.AST, values: list[Value]) -> str | None:
    if isinstance(node, ast.Attribute) and len(values) == 1:
        return writer.code(libraries.RENAMED.get(vars(values[0]).get("name", ""), ""))
    if isinstance(node, ast.keyword):
        for callee in writer.facts.values_of(getattr(syntax.parent(node), "func", None)):
            if new := libraries.KEYWORDS.get(vars(callee).get("name", ""), {}).get(node.arg or ""):
                return f"{new}={render(writer, node.value)}"
    return None


def _layer_class(writer: Writer, node: ast.AST, values: list[Value]) -> str | None:
    for value in values:
        if isinstance(value, Function) and value.node in writer.stages.layers:
            if vars(value.node).get("name") == syntax.label_of(node):
                writer.found.set_up.add(value.node)
                return writer.naming.class_for(value.node)
    return None


def _attribute(writer: Writer, node: ast.Attribute, values: list[Value]) -> str:
    if name := _layer_class(writer, node, values):
        return f"{operand(writer, node.value)}.{name}"
    stages = writer.stages
    moved = writer.stage == "moved" or not stages.is_open(syntax.scope_of(node))
    writer.found.set_up.update(
        each for read in stages.reads_at.get(node, []) for each in read.writers
    )
    for read in stages.reads_at.get(node, []) if moved else []:
        if stages.is_late_read(read) or stages.holds_inputs(read.value):
            if isinstance(read.owner, Instance) or writer.stage == "moved":
                return writer.plan.outer.name_of(read)
    return as_typed(writer, node)
