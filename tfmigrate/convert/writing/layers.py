"""A helper that makes variables and computes with them becomes a class."""

import ast

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.values import nodes_in
from tfmigrate.convert.document import shifted
from tfmigrate.convert.obstacles import Refused
from tfmigrate.convert.writing import invocations, names, splitting
from tfmigrate.convert.writing.layout import AROUND_DEFINITION
from tfmigrate.convert.writing.writer import Writer


def is_call_parameter(writer: Writer, parameter: ast.arg) -> bool:
    """Tensors are given at each call; so is what may differ between calls that share a layer."""
    stages, function = writer.stages, syntax.scope_of(parameter)
    values = writer.facts.values_of(parameter)
    if parameter in stages.late_writers:
        return True
    if any(stages.holds_tensors(value) or stages.holds_inputs(value) for value in values):
        return True
    if parameter in writer.known.set_up or parameter.arg == "self":
        return False
    guessed = all(frame.guessed for frame in writer.facts.frames if frame.scope is function)
    foreign = any("creation" in node.detail for node in nodes_in(*values))
    return guessed or foreign or function in writer.plan.holders.shared


def definition(writer: Writer, function: ast.FunctionDef) -> str:
    document, step = writer.document, writer.step
    if function in writer.facts.callbacks:
        problem = f"`{function.name}` makes variables, and is called by a library"
        raise Refused(function, problem, "make the variables before, and let it only use them")
    if any(ast.unparse(each) != "staticmethod" for each in function.decorator_list):
        raise Refused(function, f"`{function.name}` makes variables, and has a decorator")
    indent, inner = document.indent(function), document.indent(function.body[0])
    kept = [p for p in syntax.parameters(function) if not invocations.is_dropped(writer, p)]
    at_call = [parameter for parameter in kept if is_call_parameter(writer, parameter)]
    at_set_up = [parameter for parameter in kept if parameter not in at_call]
    docstring = function.body[:1] if ast.get_docstring(function) else []
    body = function.body[len(docstring) :]
    with writer.setting(stage="set-up", split=function, unit=None, locals=set()):
        set_up = "".join(splitting.set_up_whole(writer, each) for each in body)
        making = invocations.parameter_list(writer, function, at_set_up, [])
        calling = invocations.parameter_list(
            writer, function, at_call, invocations.added(writer, function)
        )
    with writer.setting(stage="moved", split=function, unit=None, locals=set()):
        computing = "".join(splitting.moved_whole(writer, each) for each in body)
    _keep_variables(writer, function)
    header_end = document.lead_start(function.body[0], blank=True)
    remarks = document.comments_between(document.span(function)[0], header_end)
    lines = [f"class {writer.naming.class_for(function)}({writer.code('tf.Module')}):", *remarks]
    deeper = indent + step * 2
    return "".join(
        [
            f"{indent}{'  '.join(lines)}\n",
            *(f"{indent}{step}{document.of(each)}\n\n" for each in docstring),
            f"{indent}{step}def __init__({_with_self(making)}):\n{deeper}super().__init__()\n",
            shifted(set_up, inner, deeper),
            f"{AROUND_DEFINITION}{indent}{step}def __call__({_with_self(calling)}):\n",
            shifted(computing, inner, deeper),
        ]
    )


def _with_self(parameters: str) -> str:
    return f"self, {parameters}" if parameters else "self"


def _keep_variables(writer: Writer, function: ast.FunctionDef) -> None:
    """Variables that only the constructor mentions must be attributes too, to be found."""
    for write in writer.facts.writes:
        statement = syntax.statement_of(write.site)
        own = vars(write.owner).get("scope") is function and isinstance(write.site, ast.Name)
        made = any(inner in writer.stages.creating for inner in ast.walk(statement))
        held = any(inner in writer.plan.holders.at for inner in ast.walk(statement))
        if own and made and not held and isinstance(statement, ast.Assign):
            name = names.renamed(writer, function, write.name)
            writer.found.attributes[function, write.name] = writer.naming.attribute(function, name)
