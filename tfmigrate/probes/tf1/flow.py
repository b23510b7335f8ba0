"""The part of a TF1 graph that one Session.run executes."""

import re
from collections import defaultdict
from typing import Any, Callable, Container, Dict, Iterable, List, Optional, Set

Op = Any
Tensor = Any

VARIABLE_OPS = ("Variable", "VariableV2", "VarHandleOp")
WRITE_OPS = re.compile(
    r"(Resource)?((Sparse)?Apply|Scatter|StridedSliceAssign|CountUpTo).*|Assign.*|"
    # A branch or loop of TF2's control flow may write to any variable that it is given.
    r"If|While|Case|StatefulPartitionedCall"
)
FUNCTION_OPS = ("If", "While", "Case", "StatefulPartitionedCall")
# These hand on their input's buffer, so a later write shows through them.
PASS_THROUGH = re.compile(r"(Ref)?(Identity|Switch|Enter)|Reshape|StopGradient")


def reachable(start: Iterable[Op], neighbours: Callable[[Op], Iterable[Op]]) -> Set[Op]:
    seen = set(start)
    stack = list(seen)
    while stack:
        for op in neighbours(stack.pop()):
            if op not in seen:
                seen.add(op)
                stack.append(op)
    return seen


def is_handle(tensor: Tensor) -> bool:
    return bool(tensor.dtype._is_ref_dtype or tensor.dtype.name in ("resource", "variant"))


def variable_behind(tensor: Tensor) -> Optional[Op]:
    """The variable that `tensor` is, refers to, or is a plain reading of."""
    op = tensor.op
    while op.type not in VARIABLE_OPS:
        hands_on = PASS_THROUGH.fullmatch(op.type) or op.type == "ReadVariableOp"
        if not (hands_on or (WRITE_OPS.fullmatch(op.type) and is_handle(tensor))):
            return None
        tensor = op.inputs[0]
        op = tensor.op
    return op


def written_by(op: Op) -> List[Op]:
    if not WRITE_OPS.fullmatch(op.type):
        return []
    # Assign's value may itself be a reference, which it only reads.
    inputs = list(op.inputs)
    if op.type not in FUNCTION_OPS:
        inputs = inputs if "Apply" in op.type else inputs[:1]
    found = [variable_behind(tensor) for tensor in inputs if is_handle(tensor)]
    return [variable for variable in found if variable is not None]


class Flow:
    def __init__(self, roots: Iterable[Op], fed: Container[Tensor]) -> None:
        self.inputs: Dict[Op, List[Tensor]] = {}
        """Without the fed ones, whose producers do not run."""
        self.parents: Dict[Op, List[Op]] = {}
        self._children: Dict[Op, List[Op]] = defaultdict(list)
        self._consumers: Dict[Op, List[Op]] = defaultdict(list)

        def explore(op: Op) -> List[Op]:
            self.inputs[op] = [tensor for tensor in op.inputs if tensor not in fed]
            self.parents[op] = [tensor.op for tensor in self.inputs[op]] + op.control_inputs
            for tensor in self.inputs[op]:
                self._consumers[tensor.op].append(op)
            for parent in self.parents[op]:
                self._children[parent].append(op)
            return self.parents[op]

        self.ops = in_order(reachable(roots, explore))
        self.writes = {op: written for op in self.ops for written in [written_by(op)] if written}

    def __contains__(self, op: Op) -> bool:
        return op in self.parents

    def ancestors(self, ops: Iterable[Op]) -> Set[Op]:
        return reachable(ops, self.parents.__getitem__)

    def sources(self, ops: Iterable[Op]) -> Set[Op]:
        """Ancestors by data alone."""
        return reachable(ops, lambda op: [tensor.op for tensor in self.inputs[op]])

    def descendants(self, ops: Iterable[Op]) -> Set[Op]:
        return reachable(ops, self._children.__getitem__)

    def dependents(self, ops: Iterable[Op]) -> Set[Op]:
        """Descendants by data alone."""
        return reachable(ops, self._consumers.__getitem__)

    def readers(self, variable: Op) -> List[Op]:
        """The ops that compute with a variable's value or write to it, in order."""
        views = reachable(
            [variable],
            lambda op: [
                consumer
                for consumer in self._consumers[op]
                if PASS_THROUGH.fullmatch(consumer.type) or consumer.type == "ReadVariableOp"
            ],
        )
        return in_order({user for view in views for user in self._consumers[view]} - views)

    def conditional(self) -> Set[Op]:
        """Ops in a branch or a loop, which have no single value to fetch."""
        inside: Set[Op] = set()
        for op in self.ops:
            joins = op.type.endswith(("Merge", "Exit"))
            context = op._control_flow_context
            if op.type.endswith("Exit"):
                context = context and context.outer_context
            if (
                context is not None
                or op.type.endswith("Switch")
                or (not joins and any(parent in inside for parent in self.parents[op]))
            ):
                inside.add(op)
        return inside


def in_order(ops: Iterable[Op]) -> List[Op]:
    return sorted(ops, key=lambda op: op._id)
