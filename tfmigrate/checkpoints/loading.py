"""`load_tf1_checkpoint`: match everything, verify everything, and only then assign."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

import tensorflow as tf

from tfmigrate.checkpoints.account import Account, Entry, layout_changes
from tfmigrate.checkpoints.candidates import nearest
from tfmigrate.checkpoints.contents import AVERAGE, Contents, sort_out
from tfmigrate.checkpoints.evidence import Link
from tfmigrate.checkpoints.locating import find_prefix, part_of
from tfmigrate.checkpoints.meta import Meta
from tfmigrate.checkpoints.reading import Reader, open_checkpoint
from tfmigrate.checkpoints.resuming import plan_resumption
from tfmigrate.checkpoints.steps import Step
from tfmigrate.checkpoints.targets import Target, targets_of, tf_variable
from tfmigrate.checkpoints.tracing import trace
from tfmigrate.checkpoints.transfers import Transfer
from tfmigrate.checkpoints.weights import link_weights, with_forget_bias
from tfmigrate.errors import CannotRun


def load_tf1_checkpoint(
    path: str | os.PathLike[str],
    model: Any,
    optimizer: Any = None,
    *,
    match: Mapping[str, str | None] | None = None,
    ignore: Iterable[str] | str = (),
    example: Any = None,
    forget_bias: float | None = None,
    step: int | None = None,
) -> Account:
    """Put a TF1 checkpoint into a built Keras model or `tf.Module`, and into its optimizer.

    Args:
        path: the checkpoint's prefix, its folder, or any of its files.
        model: its variables must exist already.
        optimizer: gets the slots and the step count, and is built if need be.
        match: from variables of the model to tensors of the checkpoint; None leaves one as it is.
        ignore: names or `*` patterns of tensors to leave out.
        example: an input of the model, or a tuple of arguments, to trace its data flow with.
        forget_bias: that of the TF1 LSTM cells, if there is no `.meta` file to tell it.
        step: the number of updates so far, if the checkpoint does not tell it.

    Returns:
        What became of every tensor. Print it for a table.

    Raises:
        CannotRun: with the cause. The model and the optimizer are then unchanged.
    """
    if not tf.executing_eagerly():
        raise CannotRun("call load_tf1_checkpoint eagerly, outside tf.function and TF1 graphs")
    if step is not None and (step < 0 or step != int(step)):
        raise CannotRun(f"step must be a whole number of updates, not {step!r}")
    targets = targets_of(model)
    if not targets:
        raise CannotRun("the model has no variables yet: call it once on a batch, or build it")
    try:
        with ExitStack() as files:
            prefix = find_prefix(path)
            reader, meta = open_checkpoint(prefix, files), Meta(part_of(prefix, "meta"))
            ignored = _ignored([ignore] if isinstance(ignore, str) else list(ignore), reader)
            contents = sort_out(reader.tensors, ignored)
            traced = partial(trace, model, targets, example)
            links = link_weights(targets, contents, meta, match or {}, traced)
            links = {t: with_forget_bias(link, meta, forget_bias) for t, link in links.items()}
            transfers = [_transfer(target, link, reader) for target, link in links.items()]
            resumption = None
            if optimizer is not None:
                pieces = {target: link.piece for target, link in links.items()}
                resumption = plan_resumption(
                    optimizer, targets, pieces, contents, reader, meta, step
                )
                transfers += resumption.transfers
            # Reading twice spares a second copy of the model to roll back to.
            for name in dict.fromkeys(key for each in transfers for key in each.piece.keys):
                reader.verify(name)
            if resumption:
                resumption.begin()
            for transfer in transfers:
                transfer.run(reader)
    except OSError as error:
        raise CannotRun(f"cannot read {error.filename or path}: {error.strerror}") from error
    untouched = tuple(target.label for target in targets if target not in links)
    found = resumption.step if resumption else None
    return _account(prefix, contents, transfers, found, ignored, untouched)


def _ignored(patterns: list[str], reader: Reader) -> set[str]:
    ignored = set()
    for pattern in patterns:
        is_name = pattern in reader.tensors
        found = [pattern] if is_name else [n for n in reader.tensors if fnmatchcase(n, pattern)]
        if not found:
            hint = nearest(pattern, reader.tensors)
            raise CannotRun(f"ignore: the checkpoint has no {pattern}{hint}")
        ignored.update(found)
    return ignored


def _transfer(target: Target, link: Link, reader: Reader) -> Transfer:
    old, new = reader.tensors[link.piece.keys[0]].dtype, tf_variable(target.variable).dtype
    remark = f"by {link.evidence}" + (f", {old.name} to {new.name}" if old != new else "")
    return Transfer(link.piece, lambda: target.variable, target.label, "weight", remark)


def _account(
    prefix: Path,
    contents: Contents,
    transfers: list[Transfer],
    step: Step | None,
    ignored: set[str],
    untouched: tuple[str, ...],
) -> Account:
    uses: dict[str, list[Transfer]] = {}
    for transfer in transfers:
        for key in transfer.piece.keys:
            uses.setdefault(key, []).append(transfer)
    entries = {}
    for name, stored in contents.tensors.items():
        if used := uses.get(name):
            notes = [note for each in used for note in (each.remark, *layout_changes(each.piece))]
            detail = ", ".join(dict.fromkeys(filter(None, notes)))
            labels = tuple(each.label for each in used)
            entries[name] = Entry(name, stored.shape, used[0].outcome, labels, detail)
        elif step and name in step.sources:
            entries[name] = Entry(name, stored.shape, "step", ("iterations",), str(step.count))
        else:
            reason = "in `ignore`" if name in ignored else _why_dropped(name, contents, step)
            entries[name] = Entry(name, stored.shape, "dropped", (), reason)
    return Account(prefix, entries, untouched, step.count if step else None)


def _why_dropped(name: str, contents: Contents, step: Step | None) -> str:
    if not contents.tensors[name].is_numeric:
        return "not a number"
    if AVERAGE in name:
        return "an average of a weight; an optimizer with use_ema takes it"
    if name in contents.counters:
        return "a counter, for which the model has no variable"
    return "state that this optimizer does not use" if step else "no optimizer was given"
