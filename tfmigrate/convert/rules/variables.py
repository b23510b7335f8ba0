"""Variables, and updates written by hand."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.values import (
    Const,
    Gone,
    Items,
    Node,
    Value,
    as_text,
    nodes_in,
    upstream,
)
from tfmigrate.convert.rules.dtypes import FLOAT32, dtype_name
from tfmigrate.convert.rules.rule import Family, called, host
from tfmigrate.convert.rules.scopes import inherit, inherited

if TYPE_CHECKING:
    from tfmigrate.convert.analysis.use import Use
    from tfmigrate.convert.writing.call import Call

rules = Family("Variables")


def _make(use: Use, name: str, *initial: str) -> Node:
    made = use.variable(name, trainable=use.constant("trainable") is not False)
    values = use.nodes(*initial)
    made.detail["initial"] = values
    made.detail["sizes"] = [n for n in upstream(values) if n.kind == "shape"]
    if any(node.kind == "placeholder" for node in upstream(values, made.detail["sizes"])):
        raise use.refusal(
            "this variable takes its first value from a placeholder", "pass the array itself"
        )
    use.register(name, use.keep(made, [made]))
    return made


def _variable(use: Use) -> Value:
    base = as_text(use.given("name") or Const("Variable"))
    name = use.machine.kept(use.site, "name", lambda: use.graph.unique_op(base))
    return _make(use, name, "initial_value")


rules.add(
    "Variable",
    "initial_value trainable collections- validate_shape- caching_device- * name dtype "
    "use_resource-",
    "tf.Variable",
    _variable,
)


def _get_variable(use: Use) -> Value:
    name = use.graph.scope.child(as_text(use.args["name"]))
    if origin := use.shared(name):
        return origin.node
    made = _make(use, name, "initializer", "shape")
    inherit(use, made)
    if use.given("regularizer") or "regularizer" in made.detail:
        made.traits.add("regularized")
    return made


@rules.writes(
    "get_variable",
    "name shape dtype initializer regularizer trainable collections- use_resource-",
    "tf.Variable",
    _get_variable,
    trap="with no initializer even a bias starts Glorot uniform",
)
def get_variable(call: Call) -> str:
    given = [_first_value(call), *call.keywords("trainable", "name")]
    if "shape" not in call:
        given += call.keywords("dtype")
    made = called("tf.Variable", *given)
    regularizer = call["regularizer"] if "regularizer" in call else inherited(call, "regularizer")
    return f"@regularized({made}, {regularizer})" if regularizer else made


def _first_value(call: Call) -> str:
    if "shape" not in call:
        return call["initializer"]
    initializer = call["initializer"] if "initializer" in call else inherited(call, "initializer")
    plain = "dtype" not in call or all(dtype_name(v) in FLOAT32 for v in call.values("dtype"))
    arguments = [call["shape"], *([] if plain else [call["dtype"]])]
    is_list = all(isinstance(value, Items) for value in call.values("shape"))
    is_object = all(getattr(v, "type", "") == "Initializer" for v in call.values("initializer"))
    if is_list and is_object and (initializer or plain):
        return called(f"{initializer or 'keras.initializers.GlorotUniform()'}", *arguments)
    return called("@initial_value", initializer or "None", *arguments)


def _assignment(use: Use) -> Value:
    """`sess.run(rate.assign(number))` needs no function: the assignment is simply made there."""
    above = syntax.parent(use.site)
    above = syntax.parent(above) if isinstance(above, ast.Attribute) else above
    is_run = isinstance(above, ast.Call) and syntax.label_of(above.func) in ("run", "eval")
    is_plain = all(node.kind == "variable" for node in nodes_in(*use.args.values()))
    made = use.tensor("immediate" if is_run and is_plain else "effect")
    made.detail["changes"] = [n for n in upstream(use.nodes("ref", "self")) if n.kind == "variable"]
    return made


def _assigning(method: str) -> None:
    def write(call: Call) -> str:
        return f"{call.operand('self' if 'self' in call else 'ref')}.{method}({call['value']})"

    becomes = f"Variable.{method}"
    rules.add(method, "ref value use_locking- name-", becomes, _assignment, write)
    rules.add(
        f"Variable.{method} Tensor.{method}",
        "value delta>value use_locking- name-",
        becomes,
        _assignment,
        write,
    )


def _scattering(method: str) -> None:
    def write(call: Call) -> str:
        return f"@scatter({call.operand('ref')}.{method}, {call['indices']}, {call['updates']})"

    rules.add(
        method, "ref indices updates use_locking- name-", f"Variable.{method}", _assignment, write
    )


for each in ("assign", "assign_add", "assign_sub"):
    _assigning(each)
for each in ("scatter_update", "scatter_add", "scatter_sub"):
    _scattering(each)


@rules.writes(
    "Variable.initialized_value Variable.read_value Variable.value", "", "Variable.read_value"
)
def read_value(call: Call) -> str:
    return f"{call.operand('self')}.read_value()"


@rules.writes("Variable.load", "value session-", "Variable.assign", lambda _: Const(None))
def load(call: Call) -> str:
    return f"{call.operand('self')}.assign({call['value']})"


rules.add(
    "Variable.name",
    None,
    "Variable.name",
    lambda use: Const(f"{use.receiver.name}:0"),
    lambda call: f"{call.operand('self')}.name",
)
rules.add(
    "Tensor.op",
    None,
    "the tensor or variable itself",
    lambda use: use.receiver,
    lambda call: call["self"],
)
rules.dropped("Variable.initializer", None, lambda use: Gone("Initialization", [use.receiver]))


@rules.writes(
    "python.training.moving_averages.assign_moving_average",
    "variable>ref value decay zero_debias name-",
    "Variable.assign_sub",
    _assignment,
)
def assign_moving_average(call: Call) -> str:
    if call.literal("zero_debias") is not False:
        raise call.refusal("only `zero_debias=False` is supported")
    variable, value, decay = map(call.operand, ("ref", "value", "decay"))
    return f"{variable}.assign_sub(({variable} - {value}) * (1 - {decay}))"


def _global_step(use: Use) -> Value:
    if use.graph.global_step is None:
        use.graph.global_step = made = use.variable("global_step", trainable=False)
        use.register("global_step", use.keep(made, [made]))
    return use.graph.global_step


@rules.writes(
    "train.get_or_create_global_step train.create_global_step train.get_global_step "
    "contrib.framework.get_or_create_global_step contrib.framework.get_global_step",
    "graph-",
    "tf.Variable",
    _global_step,
)
def global_step(call: Call) -> str:
    if call.made():
        return "tf.Variable(0, trainable=False, name='global_step', dtype=tf.int64)"
    return call.reach(call.facts.values_of(call.site)[0])


@rules.writes("train.global_step", "sess- global_step_tensor", "int(variable)", host)
def current_step(call: Call) -> str:
    return f"int({call.operand('global_step_tensor')}.numpy())"
