"""From the model and the user's arguments to a piece of the checkpoint for every variable."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from tfmigrate.checkpoints.candidates import Candidates, nearest, spelled
from tfmigrate.checkpoints.contents import Contents, source_of
from tfmigrate.checkpoints.evidence import EXPLICIT, Link, Matching
from tfmigrate.checkpoints.flow import Flow
from tfmigrate.checkpoints.meta import Meta
from tfmigrate.checkpoints.names import scope_of
from tfmigrate.checkpoints.targets import Target
from tfmigrate.checkpoints.unmatched import require_complete
from tfmigrate.errors import CannotRun


def link_weights(
    targets: list[Target],
    contents: Contents,
    meta: Meta,
    match: Mapping[str, str | None],
    trace: Callable[[], Flow | None],
) -> dict[Target, Link]:
    has_cells = any(target.cell for target in targets)
    sources = [
        source_of(name, contents.tensors, meta if has_cells else None)
        for name in contents.weights + contents.counters
    ]
    candidates = Candidates(sources, contents)
    wanted = {_target_named(name, targets): value for name, value in match.items()}
    explicit = {
        t: candidates.explicit(t, value) for t, value in wanted.items() if value is not None
    }
    to_load = [target for target in targets if target in explicit or target not in wanted]
    matching = Matching(to_load, explicit, candidates, meta, trace)
    matching.solve()
    require_complete(matching, candidates, sources[: len(contents.weights)], dict(match))
    _require_whole_cells(matching.links)
    return {target: matching.links[target] for target in to_load}


def with_forget_bias(link: Link, meta: Meta, given: float | None) -> Link:
    """It is a setting of the cell, not a tensor, and programs use both 1 and 0."""
    piece = link.piece
    if piece.gates != "lstm" or len(piece.shape) != 1:
        return link
    name = piece.keys[0]
    found = meta.forget_biases.get(name) if given is None else given
    if found is None:
        raise CannotRun(
            f"{name} needs the forget_bias of its cell, and no readable .meta file tells it. "
            "Pass forget_bias=1.0 if the TF1 code left it at its default, or else its value"
        )
    return replace(link, piece=replace(piece, forget_bias=float(found)))


def _target_named(name: str, targets: list[Target]) -> Target:
    """By its label, or by the end of its Keras path."""
    if not isinstance(name, str):
        raise CannotRun("match takes the names of the model's variables as keys")
    ending = "/" + name.removesuffix(":0")
    found = [target for target in targets if target.label == name] or [
        target for target in targets if f"/{target.name}".endswith(ending)
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise CannotRun(f"match: {name} may mean {' or '.join(each.label for each in found)}")
    labels = {target.label: target for target in targets}
    raise CannotRun(
        f"match: the model has no {name}; keys name the model's variables, and values the "
        f"checkpoint's{nearest(name, labels)}"
    )


def _require_whole_cells(links: dict[Target, Link]) -> None:
    first: dict[int, Link] = {}
    for target, link in links.items():
        if link.piece.gates and link.evidence != EXPLICIT:
            other = first.setdefault(id(target.layer), link).piece
            if scope_of(other.keys[0]) != scope_of(link.piece.keys[0]):
                raise CannotRun(
                    f"the cell of {target.label} would be loaded from two TF1 cells, "
                    f"{spelled(other)} and {spelled(link.piece)}; correct that with `match`"
                )
