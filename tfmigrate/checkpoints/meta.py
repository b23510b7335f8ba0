"""What the graph in a `.meta` file says about the tensors of its checkpoint."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf.message import DecodeError
from tensorflow.core.protobuf.meta_graph_pb2 import MetaGraphDef

from tfmigrate.checkpoints.flow import Flow, flow_of, inputs_of

# A larger graph holds data as constants, and parsing it would cost a multiple of that in memory.
MAX_BYTES = 128 << 20
PASSING_ON = ("Identity", "ReadVariableOp", "Enter", "RefEnter", "Switch", "RefSwitch")
ADDITIONS = ("Add", "AddV2")
FUSED_LSTMS = ("LSTMBlockCell", "BlockLSTM")


class Meta:
    """Read on first use. A missing, damaged or huge file knows nothing, so more is refused."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def flow(self) -> Flow | None:
        return flow_of(list(self._nodes.values()), self._keys) if self._keys else None

    @cached_property
    def forget_biases(self) -> dict[str, float]:
        """For the bias of each TF1 LSTM cell, what the cell adds to its forget gate."""
        found = defaultdict(set)
        for node in self._nodes.values():
            if node.op in FUSED_LSTMS:
                found[self._key_behind(inputs_of(node)[-1])].add(node.attr["forget_bias"].f)
            elif node.op in ADDITIONS and node.input[0].endswith(":2"):
                split, added = (self._origin(name) for name in inputs_of(node))
                if split.op == "Split" and split.attr["num_split"].i == 4 and added.op == "Const":
                    gates, value = self._origin(inputs_of(split)[1]), _constant(added)
                    if gates.op == "BiasAdd" and value.size == 1:
                        found[self._key_behind(inputs_of(gates)[1])].add(float(value.item()))
        return {key: values.pop() for key, values in found.items() if key and len(values) == 1}

    def beta2_powers(self, trained: set[str]) -> set[str]:
        """Those of the Adam optimizers that update these variables."""
        updates = [inputs_of(n) for n in self._nodes.values() if n.op.endswith("ApplyAdam")]
        return {
            self._key_behind(each[4]) for each in updates if self._key_behind(each[0]) in trained
        }

    @cached_property
    def step_counters(self) -> set[str]:
        """The variables that `minimize` was given as `global_step`, whatever their names."""
        return {
            self._key_behind(inputs_of(node)[0])
            for node in self._nodes.values()
            if node.op.startswith("AssignAdd")
            for name in self._nodes[inputs_of(node)[1]].input
            if re.fullmatch(r"\^.*/update(_\d+)?", name)
        } - {""}

    @cached_property
    def _graph(self) -> MetaGraphDef:
        try:
            if self._path.stat().st_size <= MAX_BYTES:
                return MetaGraphDef.FromString(self._path.read_bytes())
        except (OSError, DecodeError):
            pass
        return MetaGraphDef()

    @cached_property
    def _nodes(self) -> dict[str, Any]:
        return {node.name: node for node in self._graph.graph_def.node}

    @cached_property
    def _keys(self) -> dict[str, str]:
        """Each variable's name in the checkpoint, which a Saver may be told to choose freely."""
        scope = self._graph.saver_def.filename_tensor_name.rpartition("/")[0] + "/"
        keys = {}
        for node in self._nodes.values():
            if node.op in ("SaveV2", "SaveSlices") and node.name.startswith(scope):
                _, names, _, *saved = inputs_of(node)
                for key, name in zip(_constant(self._nodes[names]), saved, strict=True):
                    keys[self._origin(name).name] = key.decode()
        return keys

    def _origin(self, name: str) -> Any:
        node = self._nodes[name]
        while node.op in PASSING_ON:
            node = self._nodes[inputs_of(node)[0]]
        return node

    def _key_behind(self, name: str) -> str:
        return self._keys.get(self._origin(name).name, "")


def _constant(node: Any) -> Any:
    return tf.make_ndarray(node.attr["value"].tensor)
