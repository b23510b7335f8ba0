"""Which variables the data passes before it reaches another, in a TF1 graph or a traced model.

A faithful port keeps that order, whereas it is free to create its variables in any.
"""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

DATA = 1
DATA_OPS = re.compile(r"Placeholder.*|IteratorGetNext.*|QueueDequeue.*")
# These pass on no values of the forward computation.
DEAD_ENDS = re.compile(
    r"Shape.*|Size|Rank|ZerosLike|OnesLike|(Resource)?Scatter.*|.*(Assign|Apply).*"
)
BACKWARD = re.compile(r"(^|/)gradients(_\d+)?/")
# Of variables alone these make a penalty, which joins the data only in the loss.
REDUCTIONS = ("L2Loss", "Sum", "Mean")
BOOL = 10


class Flow:
    def __init__(self, bits: Mapping[Any, int], passed: Mapping[Any, int]) -> None:
        """`passed` has, for each variable, the `bits` of those that the data has passed by then."""
        self._bits, self._passed = bits, passed

    def precedes(self, first: Hashable, second: Hashable) -> bool:
        """False for parallel branches, and for variables that feed each other."""
        return self._feeds(first, second) and not self._feeds(second, first)

    def ranks(self, keys: Sequence[Hashable]) -> list[tuple[int, int]]:
        """For each, how many of the others come before it, and how many after."""
        return [
            (sum(self.precedes(k, key) for k in keys), sum(self.precedes(key, k) for k in keys))
            for key in keys
        ]

    def _feeds(self, first: Hashable, second: Hashable) -> bool:
        return bool(self._passed.get(second, 0) & self._bits.get(first, 0))


def flow_of(nodes: Sequence[Any], variables: Mapping[str, Hashable]) -> Flow:
    """`variables` gives a key for each node of the GraphDef that is a variable."""
    keys = list(dict.fromkeys(variables.values()))
    bits = {key: 2 << position for position, key in enumerate(keys)}
    upstream = {name: bits[key] for name, key in variables.items()}
    forward = []
    for node in nodes:
        if node.name in variables or DEAD_ENDS.fullmatch(node.op) or BACKWARD.search(node.name):
            continue
        if DATA_OPS.fullmatch(node.op):
            upstream[node.name] = DATA if _holds_data(node) else 0
        else:
            forward.append((node.name, node.op, inputs_of(node)))
    passed = dict.fromkeys(keys, 0)
    is_settled = False
    # The back edge of a loop takes a further pass.
    while not is_settled:
        is_settled, meetings = True, set()
        for name, op, inputs in forward:
            data = weights = 0
            for mask in (upstream.get(each, 0) for each in inputs):
                data, weights = (data | mask, weights) if mask & DATA else (data, weights | mask)
            if data and weights:
                meetings.add((data, weights))
            mask = upstream.get(name, 0) | data | (weights if data or op not in REDUCTIONS else 0)
            is_settled &= mask == upstream.get(name, 0)
            upstream[name] = mask
    for data, weights in meetings:
        while weights:
            position = weights.bit_length() - 1
            passed[keys[position - 1]] |= data
            weights ^= 1 << position
    return Flow(bits, passed)


def inputs_of(node: Any) -> list[str]:
    """The nodes whose values it reads."""
    return [name.partition(":")[0] for name in node.input if not name.startswith("^")]


def _holds_data(node: Any) -> bool:
    """As opposed to a training flag, or a scalar such as a keep probability."""
    if not node.op.startswith("Placeholder"):
        return True
    shape = node.attr["shape"].shape
    return node.attr["dtype"].type != BOOL and (shape.unknown_rank or len(shape.dim) > 0)
