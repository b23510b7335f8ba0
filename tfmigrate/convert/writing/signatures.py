"""How an entry becomes a `tf.function` that takes what its placeholders took, in one trace."""

from tfmigrate.convert.analysis.values import Node, upstream
from tfmigrate.convert.planning.dynamics import is_lazy
from tfmigrate.convert.planning.entries import Entry
from tfmigrate.convert.writing import reaching
from tfmigrate.convert.writing.layout import wrapped
from tfmigrate.convert.writing.reaching import Asker
from tfmigrate.convert.writing.writer import Writer


def _asker(entry: Entry) -> Asker:
    return Asker(entry.home.frame, entry.home.time, entry.home.statement)


def _has_signature(writer: Writer, entry: Entry) -> bool:
    """Nothing declares the shape of a computed tensor that is fed."""
    return all(n.kind == "placeholder" or n not in writer.stages.dynamic for n in entry.work.feeds)


def decorator(writer: Writer, entry: Entry, function: str | None = None) -> str:
    """With `function`, the same as a call that wraps it."""
    feeds, given = entry.work.feeds, [function] if function else []
    with writer.setting(stage="plain"):
        if not _has_signature(writer, entry):
            dtypes = ", ".join(_dtype(writer, entry, node) for node in feeds)
            return f"{writer.code('@function_taking')}({dtypes})" + "".join(f"({f})" for f in given)
        if feeds:
            given.append(f"input_signature=[{', '.join(_spec(writer, entry, n) for n in feeds)}]")
    # The code was written for a graph: its `if` and `for` are plain Python.
    return f"{writer.code('tf.function')}({', '.join([*given, 'autograph=False'])})"


def _spec(writer: Writer, entry: Entry, node: Node) -> str:
    name = reaching.value(writer, _asker(entry), node)
    if node.kind == "placeholder":
        return name
    return f"{writer.code('@spec_of')}({name})"


def _dtype(writer: Writer, entry: Entry, node: Node) -> str:
    """A computed tensor has the type of the one placeholder that it scales, or else of the weights."""
    nodes = upstream([node])
    sources = [each for each in nodes if each.kind == "placeholder"]
    if any("stream" in each.traits for each in nodes) and not any(
        n.kind == "variable" for n in nodes
    ):
        return "None"
    if len(sources) == 1 and all(each in sources or "python" in each.traits for each in nodes):
        return f"{reaching.value(writer, _asker(entry), sources[0])}.dtype"
    return writer.code("tf.float32")


def wrapping(writer: Writer, entry: Entry, indent: str) -> str:
    """A method's signature depends on the instance, so the constructor wraps it."""
    method = f"self.{entry.name}"
    return wrapped(f"{indent}{method} = {decorator(writer, entry, method)}\n", writer.step)


def building(writer: Writer, entries: list[Entry], indent: str) -> str:
    """Layers make their weights when first traced. TF1 had them all before the first run."""
    lines = []
    for entry in builders(writer) if needs_building(writer) else []:
        if entry in entries:
            name = reaching.generated(writer, _asker(entry), entry.name, entry.home.frame)
            lines.append(
                f"{indent}{name}.get_concrete_function()  # Tracing makes its variables.\n"
            )
    return "".join(lines)


def _lazy_variables(writer: Writer, entry: Entry) -> set[Node]:
    nodes = upstream(
        node
        for unit in entry.work.needs
        for node in unit.nodes
        if "list" not in node.traits and not node.traits & {"tape", "train"}
    )
    return {n for n in nodes if n.kind == "variable" and is_lazy(n, writer.stages.dynamic)}


def needs_building(writer: Writer) -> bool:
    """Not if the first training step makes all of them anyway."""
    entries = sorted(set(writer.plan.entry_of.values()), key=lambda e: e.slices[0].run.time)
    training = [entry for entry in entries if any(unit.has("train") for unit in entry.work.needs)]
    everything = {each for entry in entries for each in _lazy_variables(writer, entry)}
    first = _lazy_variables(writer, training[0]) if training else set()
    lists = any(
        "collection" in n.traits
        for e in entries
        if e not in training
        for u in e.work.needs
        for n in u.nodes
    )
    return writer.known.built or lists or (bool(training) and first != everything)


def builders(writer: Writer) -> list[Entry]:
    """The earliest entries that between them call every layer."""
    found, made = [], set()
    for entry in sorted(
        writer.plan.entries,
        key=lambda e: (e.home.time, -len(_lazy_variables(writer, e)), len(e.work.needs)),
    ):
        used = _lazy_variables(writer, entry)
        copies = any(
            "collection" in n.traits for u in entry.work.needs for n in u.nodes
        ) and not any(u.has("train") for u in entry.work.needs)
        keeps = writer.known.built and any(u.has("train", "averages") for u in entry.work.needs)
        if (used - made or keeps) and _has_signature(writer, entry) and not copies:
            found.append(entry)
            made |= used
    return found
