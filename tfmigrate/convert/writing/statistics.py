"""Batch norm in training mode, in a run that leaves out its update ops."""

from tfmigrate.convert.planning.entries import Entry
from tfmigrate.convert.planning.statistics import layers_left_alone
from tfmigrate.convert.writing import listing
from tfmigrate.convert.writing.reaching import Asker
from tfmigrate.convert.writing.writer import Writer


def frozen(writer: Writer, entry: Entry, asker: Asker) -> str | None:
    """The context manager that keeps the moving statistics still, if the entry needs one."""
    still, moving = layers_left_alone(entry, writer.plan.ever_run)
    if not still:
        return None
    places = [(layer.frame, layer.site) for layer in still] if moving else []
    names = [listing.place(writer, place, asker.frame, asker.site) for place in places]
    return f"{writer.code('@frozen_statistics')}({', '.join(names)})"
