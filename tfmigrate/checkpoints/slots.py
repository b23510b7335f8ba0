"""Which of TF1's slots is which of a Keras optimizer's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tfmigrate.checkpoints.contents import AVERAGE
from tfmigrate.errors import CannotRun
from tfmigrate.parity.layouts import role_of
from tfmigrate.probes.frames import is_a

# For each Keras class, the names that TF1 gives such slots, and the lists that Keras keeps them in.
KINDS = {
    "Adam": (("Adam", "AdamW"), ("_momentums", "_velocities")),
    "SGD": (("Momentum", "MomentumW"), ("momentums",)),
    "RMSprop": (("RMSProp",), ("_velocities", "_average_gradients", "_momentums")),
    "Adagrad": (("Adagrad",), ("_accumulators",)),
    "Adadelta": (("Adadelta",), ("_accumulated_grads", "_accumulated_delta_vars")),
    "Ftrl": (("Ftrl",), ("_accumulators", "_linears")),
}
WITHOUT_COUNTERPART = ("amsgrad", "gradient_accumulation_steps")


@dataclass(frozen=True)
class Slot:
    title: str
    find: Callable[[int], Any] | None
    """From a variable's index in the built optimizer to its slot. None if it needs no such slot."""
    holds_rate: bool = False
    """Keras's momentum has the learning rate in it, and points the other way."""


class Slots:
    def __init__(self, optimizer: Any) -> None:
        self._optimizer, self._title = optimizer, type(optimizer).__name__
        for setting in WITHOUT_COUNTERPART:
            if getattr(optimizer, setting, None):
                raise CannotRun(f"TF1 has no state for an optimizer with `{setting}`")
        if isinstance(getattr(optimizer, "starts", None), dict):
            # The classes that `convert` writes keep TF1's slots under TF1's names.
            self._stems: tuple[str, ...] = tuple(optimizer.starts)[:1]
            self._slots = [self._converted(*each) for each in enumerate(optimizer.starts)]
            return
        kind = next((kind for kind in KINDS if is_a(optimizer, kind)), None)
        if kind is None or is_a(optimizer, "OptimizerV2"):
            raise CannotRun(
                f"cannot carry TF1's state into {self._title}: pass Keras's {', '.join(KINDS)}, "
                "or no optimizer to load the weights alone"
            )
        self._stems, lists = KINDS[kind]
        if kind == "SGD" and not optimizer.momentum:
            lists = ()
        elif kind == "SGD" and not type(optimizer).update_step.__module__.startswith(
            ("keras.", "tf_keras.")
        ):
            raise CannotRun(
                f"{self._title} has its own update_step, so its momentum may or may not include "
                "the learning rate; pass a stock SGD, or no optimizer"
            )
        if kind == "RMSprop" and not optimizer.centered:
            lists = tuple(name for name in lists if name != "_average_gradients")
        self._slots = [self._stock(kind, name) for name in lists]

    def pair(self, weight: str, stored: list[str]) -> dict[Slot, str]:
        """`stored` has all the slots of a weight. Exactly this optimizer's must be among them."""
        averages = [name for name in stored if role_of(name).startswith(AVERAGE)]
        trained = [name for name in stored if name not in averages]
        own = sorted(name for name in trained if _stem(name) in self._stems)
        is_one_optimizer = len({name.removesuffix(role_of(name)) + _stem(name) for name in own}) < 2
        if len(own) != len(self._slots) or not is_one_optimizer or (trained and not own):
            raise CannotRun(self._explain(weight, trained))
        pairs = dict(zip(self._slots, own, strict=True))
        if getattr(self._optimizer, "use_ema", False):
            if len(averages) != 1:
                raise CannotRun(f"use_ema needs one {AVERAGE} of {weight}, not {len(averages)}")
            pairs[self._average] = averages[0]
        return pairs

    @property
    def _average(self) -> Slot:
        return Slot(AVERAGE, self._finder("_model_variables_moving_average"))

    def _stock(self, kind: str, name: str) -> Slot:
        is_needed = kind != "RMSprop" or name != "_momentums" or self._optimizer.momentum > 0
        return Slot(name.strip("_"), self._finder(name) if is_needed else None, kind == "SGD")

    def _finder(self, name: str) -> Callable[[int], Any]:
        return lambda index: getattr(self._optimizer, name)[index]

    def _converted(self, position: int, name: str) -> Slot:
        return Slot(name, lambda index: self._optimizer.slots[index][position])

    def _explain(self, weight: str, found: list[str]) -> str:
        wanted = ", ".join(slot.title for slot in self._slots) or "no slots"
        if not found:
            return (
                f"{self._title} keeps {wanted}, but the checkpoint has no slots of {weight}. If "
                "TF1 did not train it, first call optimizer.build on the variables that it did. "
                "To load the weights alone, pass no optimizer"
            )
        return (
            f"{self._title} keeps {wanted}, but the checkpoint has {', '.join(found)}. Pass the "
            "optimizer that TF1 used, with its momentum and `centered`, or none. If TF1 used "
            "several, put the slots of the others in `ignore`"
        )


def _stem(name: str) -> str:
    """ "Adam" of "dense/kernel/Adam_1"."""
    return role_of(name).rstrip("0123456789").rstrip("_")
