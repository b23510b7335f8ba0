"""Whether a loss differs because the batch does."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from tfmigrate.parity.diagnosis.evidence import LossEvidence, Node
from tfmigrate.parity.diagnosis.forward import agreeing_nodes
from tfmigrate.parity.findings import Diagnosis
from tfmigrate.parity.fingerprints import MOMENTS, agree, same_data, same_values, size_of
from tfmigrate.recording.fingerprint import Fingerprint

INPUT_TYPES = ("Input", "Const", "_EagerConst")
# A smaller constant is a setting, not a table of data.
SMALLEST_TABLE = 16


def inputs_found(batch: list[dict[str, Any]], port: list[Node]) -> set[int]:
    return {index for index, entry in enumerate(batch) if _is_among(entry["value"], port)}


def diagnose_data(evidence: LossEvidence) -> Diagnosis | None:
    inputs = _legacy_inputs(evidence)
    lacking = [entry for entry, is_shared in inputs if not is_shared]
    if not lacking:
        return None
    shared = [entry["value"] for entry, is_shared in inputs if is_shared]
    spare = [
        node
        for node in evidence.port_forward
        if node["type"] in INPUT_TYPES and node["value"]
        if not any(same_data(value, node["value"]) for value in shared)
    ]
    for entry in sorted(lacking, key=lambda entry: -size_of(entry["value"])):
        legacy = entry["value"]
        node = _counterpart(legacy, spare)
        if node is not None:
            is_alone = any(size_of(v) > 1 and v["shape"][:1] == legacy["shape"][:1] for v in shared)
            return replace(
                _explain(legacy, node["value"], evidence, is_alone),
                stage="data",
                gap=f"a batch of {_summary(node['value'])} in the port; "
                f"{_summary(legacy)} in the legacy program",
                legacy_location=entry["location"],
                port_location=node["location"],
            )
    return None


def _legacy_inputs(evidence: LossEvidence) -> list[tuple[dict[str, Any], bool]]:
    """Each input, and whether the port has it too, as it is or further processed."""
    port = evidence.port_forward
    if evidence.inputs_seen is not None and evidence.batch:
        entries = [evidence.batch[i] for i in evidence.inputs_seen if i < len(evidence.batch)]
        return [(entry, _is_among(entry["value"], port)) for entry in entries]
    if evidence.inputs_seen is not None:
        return []
    legacy = evidence.plan["forward"]
    agreeing = agreeing_nodes(legacy, port)
    inputs = [
        (node, index in agreeing or _is_among(node["value"], port))
        for index, node in enumerate(legacy)
        if node["type"] in INPUT_TYPES and node["value"]
        if node["type"] == "Input" or size_of(node["value"]) >= SMALLEST_TABLE
    ]
    # A fed scalar beside real batches is a setting, such as keep_prob.
    return [pair for pair in inputs if pair[0]["value"]["shape"]] or inputs


def _is_among(value: Fingerprint, nodes: list[Node]) -> bool:
    return any(node["value"] and same_data(value, node["value"]) for node in nodes)


def _counterpart(legacy: Fingerprint, spare: list[Node]) -> Node | None:
    shape = legacy["shape"]

    def distance(node: Node) -> tuple[bool, bool, float]:
        port = node["value"]
        spread = abs(port["rms"] - legacy["rms"]) + abs(port["mean"] - legacy["mean"])
        return node["type"] != "Input", size_of(port) != size_of(legacy), spread

    alike = [
        node
        for node in spare
        for port in [node["value"]["shape"]]
        if (len(port) == len(shape) and port[1:] == shape[1:] and node["type"] == "Input")
        or (size_of(node["value"]) == size_of(legacy) > 1)
    ]
    return min(alike, key=distance, default=None)


def _explain(
    legacy: Fingerprint, port: Fingerprint, evidence: LossEvidence, is_alone: bool
) -> Diagnosis:
    """`is_alone`: another input of the same batch agrees, so the rows are the same ones."""
    if size_of(legacy) != size_of(port):
        return _other_size(legacy["shape"][0], port["shape"][0], evidence)
    if agree(legacy, port, MOMENTS):
        cause = "The batch holds the same values in another order"
        cause += ", while the rest of it does not move with them." if is_alone else "."
        return Diagnosis(
            "batch-order", cause, "Shuffle, reshape and transpose as the original does."
        )
    scale = _scale_between(legacy, port)
    if scale or is_alone or _is_far_apart(legacy, port):
        how = f": the port's is {scale[0]:.5g} * x + {scale[1]:.5g}." if scale else "."
        cause = f"This input is preprocessed differently{how}"
        return Diagnosis("data-values", cause, "Scale and encode it as the original does.")
    legacy_is_random = evidence.plan["random_input"] or evidence.legacy_shuffles
    if evidence.plan["random_input"] or (legacy_is_random and evidence.port_input_is_random):
        return Diagnosis(
            "batch-order",
            "the batches differ, because the input pipeline's randomness cannot be replayed.",
            "Turn its shuffling and augmentation off on both sides, or shuffle with NumPy.",
            is_undecidable=True,
        )
    return Diagnosis(
        "batch-order",
        "The port trains on other rows in this step.",
        "Take batches in the same order: fit() shuffles unless shuffle=False, both sides must make "
        "the same calls to NumPy's generator, and sets iterate differently from Python to Python.",
    )


def _other_size(legacy: int, port: int, evidence: LossEvidence) -> Diagnosis:
    if evidence.inputs_seen is None:
        cause = f"The port takes batches of {port}, and the legacy program of {legacy}."
        return Diagnosis("batch-size", cause, f"Use batch_size={legacy}; fit() defaults to 32.")
    side = "port" if port < legacy else "legacy program"
    return Diagnosis(
        "batch-size",
        f"Only the {side} trains on a last, smaller batch of {min(port, legacy)}.",
        "A loop over n // batch_size drops it, and fit() keeps it: do the same on both sides.",
    )


def _scale_between(legacy: Fingerprint, port: Fingerprint) -> tuple[float, float] | None:
    if size_of(legacy) < 4 or not _spread(legacy):
        return None
    scale = _spread(port) / _spread(legacy)
    shift = port["mean"] - scale * legacy["mean"]
    moved = {**port, **{name: scale * legacy[name] + shift for name in ("min", "max")}}
    return (scale, round(shift, 6) + 0) if same_values(port, moved) else None


def _is_far_apart(legacy: Fingerprint, port: Fingerprint) -> bool:
    """Further than two batches of the same table would be."""
    rows = legacy["shape"][0] if legacy["shape"] else 1
    small, large = sorted((_spread(legacy), _spread(port)))
    return rows >= 8 and (large > 3 * small or abs(legacy["mean"] - port["mean"]) > 2 * large)


def _spread(value: Fingerprint) -> float:
    return math.sqrt(max(value["rms"] ** 2 - value["mean"] ** 2, 0.0))


def _summary(value: Fingerprint) -> str:
    return (
        f"shape {tuple(value['shape'])}, mean {value['mean']:.5g} and spread {_spread(value):.5g}"
    )
