"""Faults of the TF1 program itself, which a faithful port has to know about."""

from typing import Iterator, List, Set

from tfmigrate.probes.tf1 import registry
from tfmigrate.probes.tf1.flow import FUNCTION_OPS, Flow, Op
from tfmigrate.probes.tf1.plan import Plan

SHAPE_ONLY = ("Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike", "VariableShape")


def races(plan: Plan) -> Iterator[str]:
    """Writes that TensorFlow may run before or after another update's reading."""
    flow = plan.flow
    writes = [op for op in flow.writes if op.type not in FUNCTION_OPS]
    feeds_a_write = flow.sources(writes)
    for variable in plan.written:
        own = [op for op in writes if variable in flow.writes[op]]
        ordered = flow.ancestors(own) | flow.descendants(own)
        for reader in flow.readers(variable) if own else ():
            if reader in feeds_a_write and reader not in ordered and reader.type not in SHAPE_ONLY:
                yield (
                    f"Race: one run writes {registry.label(variable)} "
                    f"({registry.location_of(own[0])}) and reads it for another update "
                    f"({registry.location_of(reader)}) in no fixed order. It is compared as if "
                    "all reading and all gradients came first."
                )
                return


def idle_update_ops(steps: List[Plan], executed: Set[Op]) -> Iterator[str]:
    """Moving statistics of layers that train, whose update ops no run has included."""
    for plan in steps:
        updates = [getattr(op, "op", op) for op in plan.graph.get_collection("update_ops")]
        for op, written in Flow(updates, ()).writes.items():
            trains = any(tensor.op in plan.flow for tensor in _batch_statistics(op))
            if op not in executed and trains:
                yield (
                    f"Update ops never run: {registry.label(written[0])} "
                    f"({registry.location_of(op)}) and its like keep their initial values, because "
                    "no train op depends on UPDATE_OPS. A faithful port uses momentum=1.0."
                )
                return


def _batch_statistics(update: Op) -> List[Op]:
    sources = Flow([update], ()).sources([update])
    nearest = [op for op in sources if op.type == "Mean" or op.type.startswith("FusedBatchNorm")]
    return [max(nearest, key=lambda op: op._id).outputs[0]] if nearest else []
