"""What each tensor of a checkpoint is: a weight, an optimizer's slot, or bookkeeping."""

import re
from dataclasses import dataclass, field
from typing import Any

from tfmigrate.checkpoints.meta import Meta
from tfmigrate.checkpoints.names import scope_of
from tfmigrate.checkpoints.reading import Stored
from tfmigrate.parity.layouts import Source, role_of

AVERAGE = "ExponentialMovingAverage"
SLOT = re.compile(
    r"(Adam|AdamW|AdaMax|Momentum|MomentumW|RMSProp|Adagrad|AdagradDA|ProximalAdagrad|Adadelta|Ftrl"
    rf"|{AVERAGE}|adam_m|adam_v)(_\d+)?"
)
BETA_POWER = re.compile(r"beta[12]_power(_\d+)?")
CELL_SCOPES = {
    "lstm": re.compile(r"(.*/)?((basic_|cudnn_compatible_)?lstm(_block|_fused)?_cell)(_\d+)?"),
    "gru": re.compile(r"(.*/)?(gates|candidate)"),
    "rnn": re.compile(r"(.*/)?basic_rnn_cell(_\d+)?"),
}
CELL_ROLES = ("kernel", "bias", "weights", "biases")


@dataclass
class Contents:
    tensors: dict[str, Stored]
    weights: list[str] = field(default_factory=list)
    """What a model must have a place for."""
    counters: list[str] = field(default_factory=list)
    """Whole numbers such as the global step, for which a model may have a place."""
    beta_powers: list[str] = field(default_factory=list)
    slots: dict[str, list[str]] = field(default_factory=dict)
    """By the name of their weight."""


def sort_out(tensors: dict[str, Stored], ignored: set[str]) -> Contents:
    contents = Contents(tensors)
    for name, stored in tensors.items():
        if name in ignored or not stored.is_numeric:
            continue
        if owner := _owner_of_slot(name, tensors):
            contents.slots.setdefault(owner, []).append(name)
        elif SLOT.fullmatch(role_of(name)) and AVERAGE not in name:
            # TF1 garbles the slot names of a partitioned variable if `minimize` is in a scope.
            continue
        elif not stored.shape and BETA_POWER.fullmatch(role_of(name)):
            contents.beta_powers.append(name)
        elif not stored.shape and (stored.dtype.is_integer or role_of(name) == "global_step"):
            contents.counters.append(name)
        else:
            contents.weights.append(name)
    return contents


def source_of(name: str, tensors: dict[str, Stored], meta: Meta | None) -> Source:
    """`meta` finds the LSTM cells that were given a name of their own."""
    return Source(name, name, tensors[name].shape, _cell_of(name, tensors, meta))


def tf1_cell(kind: str) -> dict[str, Any]:
    """The forget bias is filled in once it is known to matter."""
    return {"kind": kind, "layout": "tf1", "forget_bias": 0.0}


def _cell_of(name: str, tensors: dict[str, Stored], meta: Meta | None) -> dict[str, Any] | None:
    scope = scope_of(name)
    if f"{scope}/recurrent_kernel" in tensors:
        return {"kind": None, "layout": "keras"}
    if role_of(name) not in CELL_ROLES or not tensors[name].shape:
        return None
    if meta and f"{scope}/bias" in meta.forget_biases:
        return tf1_cell("lstm")
    kinds = [kind for kind, pattern in CELL_SCOPES.items() if pattern.fullmatch(scope)]
    return tf1_cell(kinds[0]) if kinds else None


def _owner_of_slot(name: str, tensors: dict[str, Stored]) -> str | None:
    """A slot is `weight/Adam`, behind the variable scope in which `minimize` was called."""
    if not SLOT.fullmatch(role_of(name)):
        return None
    parts = name.split("/")[:-1]
    owners = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((owner for owner in owners if tensors.get(owner) == tensors[name]), None)
