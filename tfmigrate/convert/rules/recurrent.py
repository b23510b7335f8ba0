"""RNN cells and the loops over them. The cells keep TF1's weights, gates and state."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.values import Node, Value, as_text, nodes_in, upstream
from tfmigrate.convert.rules.rule import Family
from tfmigrate.convert.rules.scopes import inherit, inherited

if TYPE_CHECKING:
    from tfmigrate.convert.analysis.use import Use
    from tfmigrate.convert.writing.call import Call

rules = Family("Recurrent networks")
GATES = "Keras orders gates and state differently"


def spelled(name: str) -> str:
    return f"nn.rnn_cell.{name} contrib.rnn.{name}"


def _cell(base: str, weights: str) -> Callable[[Use], Value]:
    def model(use: Use) -> Value:
        key = use.graph.scope.child(f"{base} at {use.site.lineno}")
        reusing = use.graph.scope.reuse or use.reuse_given()
        if reusing and use.graph.named[key] and (origin := use.shared(key)):
            return origin.node
        variables = [
            use.variable(f"{key}/{each}", trainable=True, attribute=each)
            for each in weights.split()
        ]
        cell = use.node("object", inputs=variables)
        cell.type, cell.detail["base"] = "Cell", use.constant("name") or base
        inherit(use, cell)
        use.register(key, use.keep(cell, variables))
        return cell

    return model


def _declare(name: str, own: str, base: str, signature: str, weights: str = "kernel bias") -> None:
    initializer = "initializer" if own == "LSTMCell" else "kernel_initializer"

    def write(call: Call) -> str:
        if call.literal("state_is_tuple", "state_is_tuple" not in call) is not True:
            raise call.refusal("only `state_is_tuple=True` is supported")
        default = initializer not in call and inherited(call, "initializer")
        more = [f"{initializer}={default}"] if default else []
        return call.passed(f"@{own}", *more, without="state_is_tuple")

    rules.add(
        spelled(name),
        signature,
        f"the class `{own}`",
        _cell(base, weights),
        write,
        reference=f"@{own}",
        trap=GATES,
    )


_declare("BasicRNNCell", "RNNCell", "basic_rnn_cell", "num_units activation reuse- name- dtype-")
_declare(
    "BasicLSTMCell",
    "LSTMCell",
    "basic_lstm_cell",
    "num_units forget_bias state_is_tuple * activation reuse- name- dtype-",
)
_declare(
    "LSTMCell",
    "LSTMCell",
    "lstm_cell",
    "num_units * !use_peepholes cell_clip initializer !num_proj !proj_clip !num_unit_shards "
    "!num_proj_shards forget_bias state_is_tuple activation reuse- name- dtype-",
)
_declare(
    "GRUCell",
    "GRUCell",
    "gru_cell",
    "num_units activation reuse- * kernel_initializer bias_initializer name- dtype-",
    "gates_kernel gates_bias candidate_kernel candidate_bias",
)


def _wrapper(*traits: str) -> Callable[[Use], Value]:
    return lambda use: use.object("Cell", *traits)


rules.add(spelled("MultiRNNCell"), "cells state_is_tuple-", "@StackedCells", _wrapper("stack"))
rules.add(
    spelled("DropoutWrapper"),
    "cell input_keep_prob output_keep_prob state_keep_prob * seed",
    "@DropoutCell",
    _wrapper("drops"),
)
rules.add(spelled("LSTMStateTuple"), "c h", "@LSTMState", lambda use: use.tensor("nested"))


def _projection(use: Use) -> Value:
    made = _cell("output_projection_wrapper", "kernel bias")(use)
    assert isinstance(made, Node)
    made.inputs += [cell for cell in use.nodes("cell") if cell not in made.inputs]
    return made


rules.add(
    "contrib.rnn.OutputProjectionWrapper",
    "cell output_size activation reuse-",
    "@ProjectedCell",
    _projection,
)


def _zero_state(use: Use) -> Value:
    """It takes only sizes from the cell, and is therefore a constant."""
    return use.tensor("nested", "zeros")


@rules.writes("Cell.zero_state", "batch_size dtype", "zero_state of the new cell", _zero_state)
def zero_state(call: Call) -> str:
    return call.passed(f"{call.operand('self')}.zero_state")


rules.add(
    "Cell.state_size Cell.output_size",
    None,
    "the same",
    lambda use: use.node("shape"),
    lambda call: f"{call.operand('self')}.{vars(call.site)['attr']}",
)


def _name_cells(use: Use, cell: Node, prefix: str) -> list[Node]:
    """TF1 names a cell's variables after the scope in which it is first run."""
    if "base" in cell.detail:
        own = [each for each in cell.inputs if each.kind == "variable"]
        inner = [each for each in cell.inputs if each.type == "Cell"]
        for variable in own if "named" not in cell.traits else []:
            attribute = variable.detail["attribute"].replace("_", "/")
            variable.name = f"{prefix}/{cell.detail['base']}/{attribute}".lstrip("/")
        cell.traits.add("named")
        below = f"{prefix}/{cell.detail['base']}"
        return own + [variable for each in inner for variable in _name_cells(use, each, below)]
    inner = [each for each in cell.inputs if each.type == "Cell"]
    stack = "stack" in cell.traits
    prefixes = [f"{prefix}/multi_rnn_cell/cell_{n}" if stack else prefix for n in range(len(inner))]
    return [
        v for each, name in zip(inner, prefixes, strict=True) for v in _name_cells(use, each, name)
    ]


def _running(default: str, **cells: str) -> Callable[[Use], Value]:
    def model(use: Use) -> Value:
        scope = use.given("scope")
        name = getattr(getattr(scope, "detail", None), "name", None)
        name = name or use.graph.scope.child(as_text(scope) if scope else default)
        variables = []
        for argument, suffix in cells.items():
            if not use.nodes(argument) and not use.machine.frame.guessed:
                raise use.refusal("only TensorFlow's own cells are supported")
            variables += [
                v
                for cell in use.nodes(argument)
                for v in _name_cells(use, cell, name.rstrip("/") + suffix)
            ]
        drops = any("drops" in node.traits for node in upstream(use.nodes(*cells)))
        return use.node(
            "tensor",
            "nested",
            "dynamic",
            *["random"] * drops,
            inputs=[*use.args.values(), *variables],
        )

    return model


LOOP = "parallel_iterations- swap_memory- * time_major scope-"
ENDS = "outputs past `sequence_length` are zero, and the state stops there"
BOTH_WAYS = _running("bidirectional_rnn", cell_fw="/fw", cell_bw="/bw")


@rules.writes(
    "nn.dynamic_rnn",
    f"cell inputs sequence_length initial_state dtype {LOOP}",
    "the function `dynamic_rnn`",
    _running("rnn", cell=""),
    trap=ENDS,
    reference="@dynamic_rnn",
)
def dynamic_rnn(call: Call) -> str:
    """TF1 drew no dropout masks for outputs that nothing used."""
    match syntax.parent(call.site):
        case ast.Assign(targets=[ast.Tuple(elts=[outputs, _])]) if (
            "random" in call.made()[0].traits
        ):
            if call.plan.ever_run.isdisjoint(nodes_in(*call.facts.values_of(outputs))):
                return call.passed("@dynamic_rnn", cell=f"@state_only({call['cell']})")
    return call.passed("@dynamic_rnn")


rules.add(
    "nn.static_rnn contrib.rnn.static_rnn",
    "cell inputs initial_state dtype sequence_length scope-",
    "@static_rnn",
    _running("rnn", cell=""),
    trap=ENDS,
)
rules.add(
    "nn.bidirectional_dynamic_rnn",
    f"cell_fw cell_bw inputs sequence_length initial_state_fw initial_state_bw dtype {LOOP}",
    "@bidirectional_dynamic_rnn",
    BOTH_WAYS,
    trap=ENDS,
)
rules.add(
    "nn.static_bidirectional_rnn contrib.rnn.static_bidirectional_rnn",
    "cell_fw cell_bw inputs initial_state_fw initial_state_bw dtype sequence_length scope-",
    "@static_bidirectional_rnn",
    BOTH_WAYS,
    trap=ENDS,
)
rules.add(
    "Cell.__call__",
    "inputs state scope-",
    "a call of the new cell",
    _running("", self=""),
    lambda call: f"{call['self']}({call['inputs']}, {call['state']})",
)
