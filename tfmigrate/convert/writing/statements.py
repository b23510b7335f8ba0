"""The new text of statements, as whole lines at their old indentation."""

import ast
from collections.abc import Callable

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.values import Gone, nodes_in
from tfmigrate.convert.document import Edit, parts_of, shifted
from tfmigrate.convert.obstacles import Refused
from tfmigrate.convert.planning.sources import is_valueless
from tfmigrate.convert.writing import (
    expressions,
    feeds,
    functions,
    imports,
    invocations,
    layers,
    runs,
    splitting,
)
from tfmigrate.convert.writing.layout import REMOVED, WIDTH, is_code, wrapped
from tfmigrate.convert.writing.writer import Writer

Each = Callable[[ast.stmt], str]


def lead(writer: Writer, statement: ast.stmt, *, blank: bool) -> str:
    """The comments above a statement."""
    document = writer.document
    start = document.line_start(document.span(statement)[0])
    return document.text[document.lead_start(statement, blank=blank) : start]


def plain(writer: Writer, statement: ast.stmt) -> str:
    """A statement of code that stays, with what is left of it or is defined beside it."""
    comments = lead(writer, statement, blank=False)
    gap = lead(writer, statement, blank=True).removesuffix(comments)
    if statement in writer.plan.units.statements:
        with writer.setting(stage="set-up", split=syntax.scope_of(statement)):
            text = splitting.set_up_whole(writer, statement) or REMOVED
        text = comments * (statement in writer.plan.dropped) + text
    elif syntax.blocks(statement) and not isinstance(statement, syntax.Scope):
        text = comments + compound(writer, statement, lambda each: plain(writer, each))
    else:
        text = comments + (single(writer, statement) or REMOVED)
    before, after = (functions.defined_at(writer, statement, side) for side in (False, True))
    return gap + before + text + after


def block(writer: Writer, statements: list[ast.stmt], each: Each) -> str:
    document = writer.document
    lines: list[list[ast.stmt]] = []
    for statement in statements:
        if document.starts_line(statement):
            lines.append([])
        lines[-1].append(statement)
    return "".join(
        each(line[0]) if len(line) == 1 else _shared_line(writer, line) for line in lines
    )


def _shared_line(writer: Writer, line: list[ast.stmt]) -> str:
    document = writer.document
    edits = [(*document.span(each), expressions.as_typed(writer, each)) for each in line]
    start, end = document.lead_start(line[0], blank=True), document.line_end(edits[-1][1])
    return document.spliced(start, end, edits)


def single(writer: Writer, statement: ast.stmt, remarks: bool = True) -> str:
    """A statement that is not split: a simple one, or a definition."""
    try:
        if isinstance(statement, ast.FunctionDef) and statement in writer.stages.layers:
            return layers.definition(writer, statement)
    except Refused as refusal:
        writer.shared.obstacles[refusal.obstacle] = None
    if not isinstance(statement, syntax.Scope):
        return simple(writer, statement, remarks)
    if _only_gave_a_tensor(writer, statement):
        return ""
    stage = writer.stage if writer.stage == "moved" else "plain"
    with writer.setting(stage=stage):
        text = compound(writer, statement, lambda each: plain(writer, each))
    if _is_empty(writer, statement, text):
        writer.found.empty.add(statement)
        comments = writer.document.comments_between(*writer.document.span(statement))
        text = "".join(
            f"{writer.document.indent(statement)}{each}\n" for each in comments if each in text
        )
    return text + functions.methods_of(writer, statement)


def _is_empty(writer: Writer, function: ast.stmt, text: str) -> bool:
    """All that a function did has moved out of it or gone, and its calls can go too."""
    frames = [frame for frame in writer.facts.frames if frame.scope is function]
    if not isinstance(function, ast.FunctionDef) or function.name == "__init__" or not frames:
        return False
    for frame in frames:
        alone = frame.call and {each.scope for each in writer.facts.calls[frame.call]} == {function}
        if not (
            alone
            and isinstance(frame.call, ast.Call)
            and isinstance(syntax.parent(frame.call), ast.Expr)
        ):
            return False
        if any(
            node in writer.facts.calls
            for given in frame.arguments.values()
            for node in ast.walk(given)
        ):
            return False
    code = [line.strip() for line in text.split("\n") if is_code(line)]
    return code[1:] == ["pass"] and not isinstance(function.body[0], ast.Pass)


def _only_gave_a_tensor(writer: Writer, statement: ast.stmt) -> bool:
    """A property such as `return self._cost`."""
    match statement:
        case ast.FunctionDef(
            decorator_list=[ast.Name(id="property")],
            body=[ast.Return(value=ast.Attribute() as given)],
        ):
            values = writer.facts.values_of(given)
            return bool(values) and all(map(writer.stages.holds_tensors, values))
    return False


def is_deleted(writer: Writer, statement: ast.stmt) -> bool:
    value = getattr(statement, "value", None)
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr | ast.Return) or not value:
        return False
    if value in writer.plan.run_sites:
        return runs.does_nothing(writer, value)
    if isinstance(statement, ast.Assign) and _sets_a_setting(writer, statement.targets[0]):
        return True
    called = {frame.scope for frame in writer.facts.calls.get(value, [])}
    if isinstance(statement, ast.Expr) and called and called <= writer.known.empty:
        return True
    if value in writer.stages.handles and isinstance(statement, ast.Assign):
        mixed = any(map(writer.stages.holds_tensors, writer.facts.values_of(value)))
        if mixed and statement not in writer.known.set_up:
            return True
    return expressions.all_erased(writer, value) and not _acts(writer, value)


def _sets_a_setting(writer: Writer, target: ast.expr) -> bool:
    """`config.gpu_options.allow_growth = True`."""
    owners = writer.facts.values_of(getattr(target, "value", None))
    return bool(owners) and all(isinstance(owner, Gone) for owner in owners)


def _acts(writer: Writer, value: ast.expr) -> bool:
    """Whether an expression whose value is gone has still to be evaluated."""
    calls = [frame for inner in ast.walk(value) for frame in writer.facts.calls.get(inner, [])]
    inside = writer.stage == "moved" or not writer.stages.is_open(syntax.scope_of(value))
    return bool(calls) or (inside and any(n in writer.stages.computing for n in ast.walk(value)))


def simple(writer: Writer, statement: ast.stmt, remarks: bool = True) -> str:
    document = writer.document
    start, end = document.span(statement)
    indent, tail = document.indent(statement), document.text[end : document.line_end(end)]
    with writer.setting(before=[], after=[]):
        code = _code(writer, statement)
        lines = [*writer.before, *filter(None, [code]), *writer.after]
    if lines == [document.of(statement)]:
        return indent + code + (tail if remarks else "\n")
    lost = [
        c for c in document.comments_between(start, end) if not any(c in each for each in lines)
    ]
    if not lines:
        lost += document.comments_between(end, end + len(tail))
    texts = [f"{indent}{line}\n" for line in (*lost * remarks, *lines)]
    if len(document.of(statement)) + len(indent) <= WIDTH or "\n" in document.of(statement):
        texts = [wrapped(text, writer.step) for text in texts]
    if lines and remarks:
        texts[-1] = texts[-1].removesuffix("\n") + tail
    return "".join(texts)


def _code(writer: Writer, statement: ast.stmt) -> str:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return imports.statement(writer, statement)
    if isinstance(statement, ast.Global | ast.Nonlocal):
        return _outer_names(writer, statement)
    if is_deleted(writer, statement):
        last = statement is vars(syntax.scope_of(statement))["body"][-1]
        return "return" if isinstance(statement, ast.Return) and not last else ""
    value = getattr(statement, "value", None)
    if isinstance(statement, ast.Assign | ast.Return) and value:
        if value in writer.plan.run_sites and isinstance(statement, ast.Assign):
            return runs.assignment(writer, statement)
        if isinstance(statement, ast.Assign) and (text := feeds.assignment(writer, statement)):
            return text
        values = writer.facts.values_of(value)
        is_op = bool(nodes_in(*values)) and all(map(is_valueless, values))
        in_open = writer.stages.is_open(syntax.scope_of(statement))
        if expressions.all_erased(writer, value) or (is_op and in_open):
            if isinstance(statement, ast.Return):
                writer.after.append("return")
            return expressions.render(writer, value)
    return expressions.as_typed(writer, statement)


def _outer_names(writer: Writer, statement: ast.Global | ast.Nonlocal) -> str:
    """Names of tensors and sessions are no longer there to be declared."""
    reads = [r for r in (*writer.facts.reads, *writer.facts.writes) if r.name in statement.names]
    scope = syntax.scope_of(statement)
    gone = {r.name for r in reads} - {
        r.name for r in reads if not expressions.is_erased(writer, r.value, scope)
    }
    kept = [name for name in statement.names if name not in gone]
    if not gone:
        return writer.document.of(statement)
    return f"{type(statement).__name__.lower()} {', '.join(kept)}" if kept else ""


def compound(writer: Writer, statement: ast.stmt, each: Each, remarks: bool = True) -> str:
    """A statement with blocks, each written by `each`. It goes if nothing is left in them."""
    document, blocks = writer.document, syntax.blocks(statement)
    indent = document.indent(statement)
    starts = [document.line_start(document.span(statement)[0])]
    starts += [document.line_end(document.span(block[-1])[1]) for block in blocks[:-1]]
    clauses = [_body(writer, statement, b, each) for b in blocks]
    defines = isinstance(statement, syntax.Scope)
    if (
        not any(is_code(body) for body, _ in clauses)
        and not defines
        and _is_inert(writer, statement)
    ):
        if not any(document.starts_line(b[0]) is False for b in blocks):
            return "".join(shifted(body, inner, indent) for body, inner in clauses) + REMOVED
    if isinstance(statement, ast.With) and not _kept_items(writer, statement):
        comments = document.comments_between(
            starts[0], document.lead_start(blocks[0][0], blank=True)
        )
        text = "".join(f"{indent}{comment}\n" for comment in comments if remarks)
        return text + shifted(clauses[0][0], clauses[0][1], indent)
    pieces = []
    for start, block_, (body, inner) in zip(starts, blocks, clauses, strict=True):
        optional = block_ is getattr(statement, "orelse", None) and document.starts_line(block_[0])
        if optional and not is_code(body):
            pieces.append(shifted(body, inner, indent))
        elif _is_elif(writer, block_):
            pieces.append(body)
        else:
            filler = f"{inner}pass\n" if not is_code(body) and inner else ""
            pieces.append(_header(writer, statement, start, block_, remarks) + body + filler)
    return "".join(pieces)


def _is_elif(writer: Writer, block_: list[ast.stmt]) -> bool:
    return isinstance(block_[0], ast.If) and writer.document.of(block_[0]).startswith("elif")


def _body(
    writer: Writer, owner: ast.stmt, statements: list[ast.stmt], each: Each
) -> tuple[str, str]:
    """A block's text and indentation. One on its header's line is written with the header."""
    if not writer.document.starts_line(statements[0]):
        return "", ""
    return block(writer, statements, each), writer.document.indent(statements[0])


def _is_inert(writer: Writer, statement: ast.stmt) -> bool:
    headers = [
        part for part in parts_of(statement) if not isinstance(part, ast.stmt | ast.ExceptHandler)
    ]
    inner = [node for part in headers for node in ast.walk(part)]
    acts = any(node in writer.facts.calls or node in writer.facts.draws for node in inner)
    return not acts or writer.stage != "plain" or isinstance(statement, ast.With)


def _kept_items(writer: Writer, statement: ast.With) -> list[ast.withitem]:
    def stays(item: ast.withitem) -> bool:
        rules = writer.facts.rules.get(item.context_expr, {}).values()
        if not expressions.all_erased(writer, item.context_expr):
            return True
        computes = any(inner in writer.stages.computing for inner in ast.walk(item.context_expr))
        return any(r.write and (computes or r.name == "tf.name_scope") for r in rules)

    return [item for item in statement.items if stays(item)]


def _header(
    writer: Writer, statement: ast.stmt, start: int, block_: list[ast.stmt], remarks: bool
) -> str:
    document = writer.document
    inline = not document.starts_line(block_[0])
    end = (
        document.line_end(document.span(block_[-1])[1])
        if inline
        else document.lead_start(block_[0], blank=True)
    )
    handlers = getattr(statement, "handlers", []) + getattr(statement, "cases", [])
    parts = [*parts_of(statement), *(part for handler in handlers for part in parts_of(handler))]
    parts = list(dict.fromkeys(p for p in parts if not isinstance(p, ast.ExceptHandler)))
    parts = [part for part in parts if start <= document.span(part)[0] < end]
    edits = _special_header(writer, statement, parts)
    if edits is None:
        edits = [(*document.span(part), expressions.render(writer, part)) for part in parts]
    text = document.spliced(start, end, edits)
    for comment in [] if remarks else document.comments_between(start, end):
        text = text.replace(comment, "").rstrip() + "\n"
    return text


def _special_header(writer: Writer, statement: ast.stmt, parts: list[ast.AST]) -> list[Edit] | None:
    document = writer.document
    if (isinstance(statement, ast.With) and writer.plan.units.is_scope_block(statement)) or (
        isinstance(statement, ast.With)
        and len(_kept_items(writer, statement)) < len(statement.items)
    ):
        texts = [_with_item(writer, item) for item in _kept_items(writer, statement)]
        parts = [part for part in parts if not isinstance(part, ast.stmt)]
        return [(document.span(parts[0])[0], document.span(parts[-1])[1], ", ".join(texts))]
    if isinstance(statement, ast.FunctionDef):
        listed = syntax.parameters(statement)
        kept = [parameter for parameter in listed if not invocations.is_dropped(writer, parameter)]
        more = invocations.added(writer, statement)
        if more or len(kept) < len(listed):
            opening = document.text.index(
                "(", document.text.index("def ", document.span(statement)[0])
            )
            ends = [document.span(p)[1] for p in parts_of(statement.args)] or [opening]
            text = invocations.parameter_list(writer, statement, kept, more)
            return [(opening + 1, document.text.index(")", max(ends)), text)]
    return None


def _with_item(writer: Writer, item: ast.withitem) -> str:
    if expressions.all_erased(writer, item.context_expr):
        [rule] = writer.facts.rules[item.context_expr].values()
        return expressions.Call(writer, item.context_expr, rule).written()  # type: ignore[arg-type]
    parts = filter(None, [item.context_expr, item.optional_vars])
    return " as ".join(expressions.render(writer, part) for part in parts)
