"""Causes of a differing loss that show in the first ops at which the forward passes part."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from tfmigrate.parity.diagnosis.evidence import LossEvidence, Node
from tfmigrate.parity.diagnosis.forward import COMPARISONS, Side
from tfmigrate.parity.findings import Diagnosis

ACTIVATIONS = (
    "Relu",
    "Relu6",
    "LeakyRelu",
    "Tanh",
    "Sigmoid",
    "Elu",
    "Selu",
    "Softplus",
    "Softsign",
)
LOGIT_LOSSES = ("SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits")
WINDOWS = ("Conv2D", "Conv3D", "MaxPool", "AvgPool", "Conv2DBackpropInput", "DepthwiseConv2dNative")
NORMALIZATION_SCOPES = ("batch_norm", "batchnorm", "moments", "BatchNorm", "LayerNorm")
ELEMENTWISE = ("Sub", "SquaredDifference", "Mul", "AddV2", "Add")
MOMENT_OPS = ("SquaredDifference", "FusedBatchNormV3", "Mean")
REDUCTIONS = ("Mean", "Sum")

Hypothesis = Callable[[Side, Side, LossEvidence], "Diagnosis | None"]


def diagnose_layers(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    for hypothesis in HYPOTHESES:
        diagnosis = hypothesis(legacy, port, evidence)
        if diagnosis:
            return diagnosis
    return None


def _at(diagnosis: Diagnosis, legacy: Node | None, port: Node | None) -> Diagnosis:
    return replace(
        diagnosis,
        legacy_location=(legacy and legacy["location"]) or None,
        port_location=(port and port["location"]) or None,
    )


def _dropout_rate(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    mask = port.find(*COMPARISONS, first=3)
    draws = [draw for draw in evidence.draws.replayed if draw["kind"] == "uniform"]
    if not (mask and draws and port.scalars_of(mask)):
        return None
    rate, legacy_mask = port.scalars_of(mask)[0], legacy.find(*COMPARISONS, first=3)
    known = legacy.scalars_of(legacy_mask) if legacy_mask else []
    cause = f"The port's dropout rate is {rate:.4g}"
    cause += f", and the legacy program's is {known[0]:.4g}." if known else ", which is not TF1's."
    fix = "TF1's keep_prob is the share that is kept: pass rate=1 - keep_prob."
    return _at(Diagnosis("dropout-rate", cause, fix), legacy_mask or draws[0], mask)


def _normalization(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    mine, theirs = legacy.parted[0], port.parted[0]
    if not any(scope in mine.get("name", "") for scope in NORMALIZATION_SCOPES):
        return None
    own, other = _epsilon(legacy), _epsilon(port)
    takes_moments = any(n["type"] in MOMENT_OPS for n in port.nodes[: _position(port, "Rsqrt")])
    if not takes_moments:
        cause = "The port normalizes with the moving statistics, not with the batch's."
        fix = "Call the model with training=True, and leave batch norm layers trainable."
        return _at(Diagnosis("training-mode", cause, fix), mine, theirs)
    if own and other and not math.isclose(own, other, rel_tol=1e-4):
        cause = f"The port normalizes with epsilon {other:.4g}, and TF1 with {own:.4g}."
        return _at(Diagnosis("norm-epsilon", cause, f"Pass epsilon={own:.4g}."), mine, theirs)
    if mine["type"] == theirs["type"] == "Mean":
        cause = "The two sides take the mean of the same values over different axes."
        return _at(Diagnosis("layer-option", cause, "Normalize over the same axes."), mine, theirs)
    return None


def _epsilon(side: Side) -> float | None:
    """Of the first normalization that has parted."""
    for node in side.parted:
        if node["type"].startswith("FusedBatchNorm"):
            return float(node["settings"]["epsilon"])
        if node["type"] in ("Rsqrt", "Sqrt"):
            return next((s for total in side.inputs_of(node) for s in side.scalars_of(total)), None)
    return None


def _position(side: Side, op_type: str) -> int | None:
    found = side.find(op_type)
    return next((index for index, node in enumerate(side.nodes) if node is found), None)


def _reordering(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    theirs = port.parted[0]
    if theirs["type"] not in ("Transpose", "ReverseV2"):
        return None
    cause = f"The port reorders values with {theirs['type']} where the legacy program does not."
    fix = "Keep the original's order of axes and of time steps."
    return _at(Diagnosis("layer-option", cause, fix), legacy.parted[0], theirs)


def _division(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    mine, theirs = legacy.find("FloorDiv", first=1), port.find("RealDiv", first=1)
    if not (mine and theirs):
        return None
    cause = "tf.div rounds integers down, and the port divides exactly."
    return _at(Diagnosis("op-meaning", cause, "Use //."), mine, theirs)


def _logits(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    legacy_loss = legacy.find(*LOGIT_LOSSES, "Select", "SelectV2", "Log1p", "Exp", "Neg", first=2)
    if not legacy_loss or "Log" in legacy.types():
        return None
    squash = port.find("Softmax", "Sigmoid", first=1)
    if squash:
        cause = f"The port applies {squash['type']} before a loss that expects logits."
        fix = "Give the last layer no activation, and the loss from_logits=True."
        return _at(Diagnosis("logits", cause, fix), legacy_loss, squash)
    logarithm = port.find("Log", first=6)
    if logarithm:
        cause = "The port's loss takes the logits for probabilities."
        return _at(Diagnosis("logits", cause, "Pass from_logits=True."), legacy_loss, logarithm)
    return None


def _window(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    mine, theirs = legacy.find(*WINDOWS, first=1), port.find(*WINDOWS, first=1)
    if not (mine and theirs) or (mine["type"], mine["settings"]) == (
        theirs["type"],
        theirs["settings"],
    ):
        return None
    cause = (
        f"The port applies {_with_settings(theirs)}; the legacy program, {_with_settings(mine)}."
    )
    fix = "State the window, strides and padding: Keras's defaults are not TF1's."
    return _at(Diagnosis("layer-option", cause, fix), mine, theirs)


def _activation(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    mine, theirs = legacy.find(*ACTIVATIONS, first=1), port.find(*ACTIVATIONS, first=1)
    if not (mine or theirs):
        return None
    other = (port if mine else legacy).parted[0]
    if other["type"] not in (*ACTIVATIONS, *ELEMENTWISE, "Maximum", "MatMul", "Conv2D"):
        return None
    cause = (
        f"To the same values the port applies {_with_settings(theirs or port.parted[0])}, and the "
        f"legacy program {_with_settings(mine or legacy.parted[0])}."
    )
    fix = "Use the same activation, with its slope stated."
    return _at(
        Diagnosis("activation", cause, fix), mine or legacy.parted[0], theirs or port.parted[0]
    )


def _resize(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    if not legacy.parted[0]["type"].startswith("Resize"):
        return None
    cause = "TF2 resizes with half-pixel centres, and TF1 does not."
    fix = f"Call tf.raw_ops.{legacy.parted[0]['type']} with half_pixel_centers=False."
    return _at(Diagnosis("op-meaning", cause, fix), legacy.parted[0], port.parted[0])


def _where(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    mine, theirs = legacy.find("Select", first=1), port.find("SelectV2", first=1)
    if not (mine and theirs) or len(legacy.inputs_of(mine)[0]["value"]["shape"]) != 1:
        return None
    cause = "With a vector condition, TF1's tf.where picks rows and TF2's picks columns."
    return _at(Diagnosis("op-meaning", cause, "Pass condition[:, None]."), mine, theirs)


def _broadcast(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    for name, side in (("legacy program", legacy), ("port", port)):
        node = side.find(*ELEMENTWISE, first=1)
        shapes = [n["value"]["shape"] for n in side.inputs_of(node) if n["value"]] if node else []
        if node and len(shapes) == 2 and sorted(shapes) == [shapes[0][:1], [*shapes[0][:1], 1]]:
            rows = shapes[0][0]
            cause = f"The {name} broadcasts shapes ({rows}, 1) and ({rows},) to ({rows}, {rows})."
            fix = "Give predictions and labels the same shape, on both sides."
            return _at(Diagnosis("broadcasting", cause, fix), legacy.parted[0], port.parted[0])
    return None


def _recurrent(legacy: Side, port: Side, evidence: LossEvidence) -> Diagnosis | None:
    has_cell = any(evidence.variables[key]["cell"] for key in evidence.plan["variables"])
    if not (has_cell and "rnn" in legacy.parted[0].get("name", "")):
        return None
    if any("sequence_length" in node.get("name", "") for node in legacy.nodes) and not any(
        node["type"] in COMPARISONS or node["type"] == "NotEqual" for node in port.nodes
    ):
        cause = "The legacy program stops each sequence at its length, and the port has no mask."
        fix = "Pass mask=tf.sequence_mask(lengths), and zero_output_for_mask=True."
        return _at(Diagnosis("sequence-mask", cause, fix), legacy.parted[0], port.parted[0])
    return _at(
        Diagnosis(
            "rnn-cell",
            "The recurrent layer gives other outputs from the same inputs and weights.",
            "Compare the activations, the order of the state (c, h), GRU's reset_after=False, and "
            "sequence_length, which needs a mask and zero_output_for_mask=True.",
        ),
        legacy.parted[0],
        port.parted[0],
    )


def _with_settings(node: Node) -> str:
    settings = ", ".join(f"{name}={value}" for name, value in sorted(node["settings"].items()))
    return f"{node['type']}({settings})" if settings else node["type"]


HYPOTHESES: tuple[Hypothesis, ...] = (
    _dropout_rate,
    _normalization,
    _logits,
    _window,
    _recurrent,
    _activation,
    _resize,
    _reordering,
    _division,
    _where,
    _broadcast,
)
