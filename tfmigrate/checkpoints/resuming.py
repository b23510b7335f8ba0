"""An optimizer's state: worked out in full before anything is built or assigned."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import tensorflow as tf

from tfmigrate.checkpoints.contents import AVERAGE, Contents
from tfmigrate.checkpoints.meta import Meta
from tfmigrate.checkpoints.reading import Reader
from tfmigrate.checkpoints.slots import Slots
from tfmigrate.checkpoints.steps import Step, schedule_of, step_of
from tfmigrate.checkpoints.targets import Target
from tfmigrate.checkpoints.transfers import Transfer
from tfmigrate.errors import CannotRun
from tfmigrate.parity.layouts import Piece


@dataclass
class Resumption:
    optimizer: Any
    variables: list[Any]
    step: Step
    transfers: list[Transfer] = field(default_factory=list)

    def begin(self) -> None:
        if not _is_built(self.optimizer):
            self.optimizer.build(self.variables)
        if self.step.count is not None:
            self.optimizer.iterations.assign(int(self.step.count))


def plan_resumption(
    optimizer: Any,
    targets: list[Target],
    pieces: dict[Target, Piece],
    contents: Contents,
    reader: Reader,
    meta: Meta,
    step: int | None,
) -> Resumption:
    slots, indices = Slots(optimizer), _indices(optimizer, targets)
    loaded = {target: pieces[target] for target in indices if target in pieces}
    stored = {
        key: slots.pair(key, contents.slots.get(key, []))
        for piece in loaded.values()
        for key in piece.keys
    }
    found = step_of(optimizer, set(stored), contents, reader, meta) if step is None else Step(step)
    resumption = Resumption(optimizer, [target.variable for target in indices], found)
    for target, piece in loaded.items():
        by_title = [{slot.title: name for slot, name in stored[key].items()} for key in piece.keys]
        for slot in stored[piece.keys[0]]:
            if slot.find is None:
                continue
            scale = -_rate_at(optimizer, found.count) if slot.holds_rate else 1.0
            resumption.transfers.append(
                Transfer(
                    replace(
                        piece,
                        keys=tuple(names[slot.title] for names in by_title),
                        forget_bias=piece.forget_bias if slot.title == AVERAGE else 0.0,
                    ),
                    partial(slot.find, indices[target]),
                    f"{slot.title} of {target.label}",
                    "slot",
                    f"times {scale:g}, minus the learning rate" if slot.holds_rate else "",
                    scale,
                )
            )
    return resumption


def _is_built(optimizer: Any) -> bool:
    return bool(getattr(optimizer, "_built" if _is_keras_2(optimizer) else "built", False))


def _is_keras_2(optimizer: Any) -> bool:
    return hasattr(optimizer, "_build_index_dict")


def _indices(optimizer: Any, targets: list[Target]) -> dict[Target, int]:
    """The variables that the optimizer trains, or will once built, by their place in its lists."""
    if not _is_built(optimizer):
        trained = [target for target in targets if _is_trained(target)]
        return {target: index for index, target in enumerate(trained)}
    known = (
        optimizer._index_dict if _is_keras_2(optimizer) else optimizer._trainable_variables_indices
    )
    keys = {target: optimizer._var_key(target.variable) for target in targets}
    if not known.keys() <= set(keys.values()):
        raise CannotRun("the optimizer is built for variables that are not in this model")
    return {target: known[key] for target, key in keys.items() if key in known}


def _is_trained(target: Target) -> bool:
    is_floating = tf.as_dtype(target.variable.dtype).is_floating
    return is_floating and target.variable.trainable and getattr(target.layer, "trainable", True)


def _rate_at(optimizer: Any, step: int | None) -> float:
    schedule = schedule_of(optimizer)
    rate = float(optimizer.learning_rate if schedule is None else schedule(step))
    if not rate:
        raise CannotRun("the learning rate is 0, at which Keras's SGD cannot hold a momentum")
    return rate
