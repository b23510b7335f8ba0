"""Whether round-off could flip a ReLU or the like in a step, and so change its gradient."""

from typing import Any, Dict, List, Optional, Set, Tuple

import numpy as np

from tfmigrate.probes.describing import KINKED_OPS
from tfmigrate.probes.tf1.flow import Flow, Op, Tensor

AT_ZERO = ("Relu", "LeakyRelu", "Selu", "Abs", "Sign")
WHERE_EQUAL = ("Maximum", "Minimum", "Greater", "GreaterEqual", "Less", "LessEqual")
# Far wider than round-off, as a share of the largest value.
NEAR = 1e-5
# With more values than this, one is near a kink in every step.
MAX_ELEMENTS = 200_000


class Kinks:
    def __init__(self, forward: Flow, trained: Set[Op], is_whole: bool) -> None:
        """`is_whole`: every loss is part of `forward`."""
        varying = forward.dependents(op for op in trained if op in forward)
        # A Select is judged by the comparison that feeds it.
        ops = [
            op
            for op in varying
            if op.type in WHERE_EQUAL
            or (KINKED_OPS.fullmatch(op.type) and not op.type.startswith("Select"))
            if op.inputs[0].dtype.is_floating
        ]
        hidden = forward.conditional() | forward.dependents(forward.writes)
        is_visible = is_whole and all(
            op.type in AT_ZERO + WHERE_EQUAL and hidden.isdisjoint([op, *forward.parents[op]])
            for op in ops
        )
        self._pairs: List[Tuple[Tensor, Optional[Tensor]]] = [
            (op.inputs[0], op.inputs[1] if op.type in WHERE_EQUAL else None) for op in ops
        ]
        self._is_always_near = not is_visible or any(op.type in ("If", "While") for op in varying)

    @property
    def tensors(self) -> List[Tensor]:
        pairs = [] if self._is_always_near else self._pairs
        return [tensor for pair in pairs for tensor in pair if tensor is not None]

    def is_near(self, values: Dict[Tensor, Any]) -> bool:
        if sum(np.size(values[tensor]) for tensor in self.tensors) > MAX_ELEMENTS:
            self._is_always_near = True
        return self._is_always_near or any(
            _is_near(values[tensor], 0 if other is None else values[other])
            for tensor, other in self._pairs
        )


def _is_near(value: Any, kink: Any) -> bool:
    return bool(np.size(value) and np.abs(value - kink).min() <= NEAR * np.abs(value).max())
