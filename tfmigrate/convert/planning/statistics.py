"""Which batch norm layers an entry calls in training mode without updating them."""

from tfmigrate.convert.analysis.facts import Run
from tfmigrate.convert.analysis.values import Mapping, Node, constant, nodes_in, options, upstream
from tfmigrate.convert.planning.entries import Entry


def layers_left_alone(entry: Entry, ever_run: set[Node]) -> tuple[list[Node], bool]:
    """Those layers, and whether the entry updates any others. Layers never updated do not count."""
    updates = [n for unit in entry.work.needs for n in unit.nodes if "update" in n.traits]
    if not updates:
        return [], False
    runs = [each.run for each in entry.slices]
    needed = upstream(node for run in runs for node in nodes_in(run.fetches))
    moving = {node.detail["layer"] for node in needed if "update" in node.traits}
    live = {node.detail["layer"] for node in ever_run if "update" in node.traits}
    training = [node for node in updates if any(_may_train(node, run) for run in runs)]
    still = [node.detail["layer"] for node in training if node.detail["layer"] in live - moving]
    return list(dict.fromkeys(still)), bool(moving)


def _may_train(update: Node, run: Run) -> bool:
    flag = update.detail["training"]
    feeds = [each for each in options(run.feeds) if isinstance(each, Mapping)]
    fed = [value for each in feeds for key, value in each.entries if key is flag]
    given = fed or [vars(flag).get("detail", {}).get("default", flag)]
    return "ghost" not in update.traits and any(constant(value, True) for value in given)
