"""Redirects file names at `Session.run`, by feeding them."""

import importlib
import os
import weakref
from typing import Any, Callable, List, Tuple

from tfmigrate.errors import CannotRun
from tfmigrate.probes.patching import wrap
from tfmigrate.probes.scratch.native import Access
from tfmigrate.probes.scratch.tf_files import after_tf_import
from tfmigrate.probes.scratch.tf_names import carriers, translate_all, writing_graphs
from tfmigrate.probes.scratch.tf_ops import FILE_ARGUMENTS, WRITES

# Graph, then the ops of a run, then the file arguments it reaches. Names let the graph be freed.
_reached: Any = weakref.WeakKeyDictionary()


def install() -> None:
    after_tf_import("client.session", lambda module: wrap(module.BaseSession, "_do_run", _run))


def _run(
    original: Callable[..., Any],
    session: Any,
    handle: Any,
    targets: List[Any],
    fetches: List[Any],
    feeds: Any,
    *args: Any,
) -> Any:
    tensors = ((key.deref() if hasattr(key, "deref") else key, key) for key in feeds)
    fed = {tensor.name: feeds[key] for tensor, key in tensors if tensor.dtype.name == "string"}
    graph = session.graph
    if not fed and graph not in writing_graphs:
        return original(session, handle, targets, fetches, feeds, *args)

    redirected = type(feeds)()
    redirected.update(feeds)
    given = {}
    for argument, access in _file_arguments(graph, [*targets, *(t.op for t in fetches)]):
        chain = carriers(graph.get_tensor_by_name(argument))
        source = next((tensor for tensor in chain if tensor.name in fed), chain[-1])
        names = fed[source.name] if source.name in fed else _constant(source, access)
        changed = translate_all(access, names)
        # A session ignores the rewriting of a constant that it had already seen.
        if names is not None and (changed is not names or access in WRITES):
            redirected[source.ref() if hasattr(source, "ref") else source] = changed
            if names.size == 1:
                given[os.fsencode(changed.item())] = os.fsencode(names.item())
    results = original(session, handle, targets, fetches, redirected, *args)
    # Saver.save fetches the name back, to return it and to list it in the checkpoint file.
    return [given.get(value, value) if isinstance(value, bytes) else value for value in results]


def _constant(source: Any, access: Access) -> Any:
    """The value of a constant that can be fed, or None."""
    op = source.op
    if op.type == "Const" and op._control_flow_context is None:
        return importlib.import_module("tensorflow").make_ndarray(op.get_attr("value"))
    if access in WRITES and op.type not in ("Const", "Placeholder"):
        raise CannotRun(
            f"the program writes to a file whose name it computes in {source.name}, so its files "
            "cannot be protected; feed the name, or begin it with a constant folder"
        )
    return None


def _file_arguments(graph: Any, roots: List[Any]) -> List[Tuple[str, Access]]:
    """The file arguments of all ops that the roots need. Writes come last, so that they win."""
    known = _reached.setdefault(graph, {})
    run = frozenset(op.name for op in roots)
    if run not in known:
        kinds = {row[1] for row in FILE_ARGUMENTS}
        found = [
            (op.inputs[position].name, access)
            for op in _ancestors(roots)
            if op.type in kinds
            for _, kind, position, _, access in FILE_ARGUMENTS
            if op.type == kind and position < len(op.inputs)
            if op.inputs[position].dtype.name == "string"
        ]
        known[run] = sorted(found, key=lambda argument: argument[1] in WRITES)
    return known[run]


def _ancestors(roots: List[Any]) -> List[Any]:
    seen = set(roots)
    found = list(seen)
    for op in found:
        needed = {*(tensor.op for tensor in op.inputs), *op.control_inputs} - seen
        seen.update(needed)
        found.extend(needed)
    return found
