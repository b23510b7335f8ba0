"""Causes that need no hypothesis, because the difference is its own explanation."""

from __future__ import annotations

from tfmigrate.parity.findings import Diagnosis
from tfmigrate.parity.initial import InitialGap
from tfmigrate.recording.listener import WatchedVariable


def missing(has_spare: bool, is_trained: bool) -> Diagnosis:
    if has_spare:
        return Diagnosis(
            "variable-shape",
            "The two sides give this variable different shapes.",
            "Give the layer the same sizes on both sides.",
        )
    if is_trained:
        return Diagnosis(
            "variable-missing",
            "The legacy program trains a variable that the port does not have.",
            "Add it. Look for use_bias, center or scale set differently, or a layer left out.",
        )
    return Diagnosis(
        "variable-missing",
        "The legacy program keeps state in a variable that the port does not have.",
        "Keep it in a variable, and update it at the same point of each step.",
    )


def extra() -> Diagnosis:
    return Diagnosis(
        "variable-extra",
        "The port trains a variable that the legacy program does not have.",
        "Remove it. Look for use_bias, center or scale, or a layer that TF1 shared through reuse.",
    )


def disconnected() -> Diagnosis:
    return Diagnosis(
        "variable-not-trained",
        "The port's loss has no path to this variable.",
        "Keep the whole forward pass under the tape, with no .numpy() or stop_gradient in it.",
    )


def not_trained(variable: WatchedVariable) -> Diagnosis:
    if not variable.description["trainable"]:
        cause = "The variable is not trainable in the port."
        return Diagnosis("variable-not-trained", cause, "Create it with trainable=True.")
    return Diagnosis(
        "variable-not-trained",
        "The variable is missing from the list that the port passes to tape.gradient.",
        "List it. trainable_variables misses Keras layers held by a tf.Module, and tf.Variables "
        "held by a Keras model.",
    )


def trains_in_port_only() -> Diagnosis:
    return Diagnosis(
        "variable-not-frozen",
        "The port trains this variable, and the legacy program does not in this step.",
        "Pass the optimizer only the variables of TF1's var_list, or set trainable=False.",
    )


def lower_precision(dtype: object) -> Diagnosis:
    return Diagnosis(
        "dtype",
        "The port computes with less precision. Keras layers default to float32.",
        f'Pass dtype="{dtype}" to each layer, and write the loss with plain ops.',
    )


def initial_value(gap: InitialGap, is_cell: bool) -> Diagnosis:
    if is_cell and gap.is_random:
        return Diagnosis(
            "initializer",
            "TF1 draws a cell's input and recurrent weights as one Glorot matrix; Keras draws two, "
            "one of them orthogonal.",
            f"Give both kernels an initializer that is {gap.legacy}.",
        )
    if gap.is_random:
        return Diagnosis(
            "initializer",
            "The initial values come from another distribution.",
            f"Use an initializer that is {gap.legacy}. Keras's defaults differ from TF1's.",
        )
    return Diagnosis("initializer", "The initial values differ.", f"Start from {gap.legacy}.")


def reused_initializer() -> Diagnosis:
    return Diagnosis(
        "initializer-reused",
        "One Keras initializer object gives the same values each time it is called.",
        "Create an initializer for each layer.",
    )


def stuck_draw() -> Diagnosis:
    return Diagnosis(
        "random-stream",
        "The port's random op starts from the same seed in every step.",
        "Draw from one tf.random.Generator or Keras layer that is made outside the step.",
    )


def step_count() -> Diagnosis:
    return Diagnosis(
        "step-count",
        "The two programs train for different numbers of steps.",
        "Match the numbers of epochs and batches. If this is meant, compare fewer --steps.",
    )


def later_schedule() -> Diagnosis:
    return Diagnosis(
        "learning-rate-schedule",
        "The two learning rate schedules part after the compared steps.",
        "Give the schedule the same boundaries, decay steps, decay rate and staircase setting.",
    )
