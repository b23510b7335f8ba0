"""Small rewrites from TF1 to TF1 that bring a program into the form that planning expects.

Each is valid TF1 on its own, and the program is analysed again after it.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.values import Node, nodes_in, upstream
from tfmigrate.convert.document import Document, Edit, document_of, shifted
from tfmigrate.convert.obstacles import Refused
from tfmigrate.convert.planning.handles import handle_positions
from tfmigrate.convert.planning.stages import Stages

Edits = dict[Document, list[Edit]]


def prepare(stages: Stages) -> Edits:
    """The first kind of rewrite that the program still needs."""
    for find in (_versions, _own_lines, _one_by_one, _named, _gradients_apart):
        edits: Edits = defaultdict(list)
        for node, edit in find(stages):
            edits[document_of(node)].append(edit)
        if edits:
            return edits
    return {}


def _versions(stages: Stages) -> Iterator[tuple[ast.AST, Edit]]:
    """Keep only the branch that TensorFlow 1.15 took."""
    for node, outcome in stages.facts.decided.items():
        assert isinstance(node, ast.If)
        document = document_of(node)
        if any(above in stages.facts.decided for above in syntax.ancestors(node)):
            continue
        start, end = document.span(node)
        kept = node.body if outcome else node.orelse
        text = "pass"
        if kept and document.starts_line(kept[0]):
            first = document.lead_start(kept[0], blank=False)
            block = document.text[first : document.span(kept[-1])[1]]
            text = shifted(block, document.indent(kept[0]), document.indent(node)).lstrip()
        elif kept:
            text = document.text[document.span(kept[0])[0] : document.span(kept[-1])[1]]
            text = text.removeprefix("el") if isinstance(kept[0], ast.If) else text
        if document.text.startswith("elif", start):
            indent, step = document.indent(node), document.indent_step
            text = f"else:\n{indent}{step}" + shifted(text, indent, indent + step).lstrip()
        elif text.startswith("elif"):
            text = text.removeprefix("el")
        elif not kept and len(_block_of(node)) > 1:
            start, end, text = document.line_start(start), document.line_end(end), ""
        yield node, (start, end, text)


def _block_of(statement: ast.stmt) -> list[ast.stmt]:
    above = syntax.parent(statement)
    assert above
    return next(block for block in syntax.blocks(above) if statement in block)


def _own_lines(stages: Stages) -> Iterator[tuple[ast.AST, Edit]]:
    """Give a line of its own to each statement that may move or go."""
    facts = stages.facts
    sites = [*facts.rules, *stages.late, *stages.handles, *stages.creating]
    sites += [site for site in facts.values if _is_of_tensorflow(stages, site)]
    touched = {syntax.statement_of(site) for site in sites}
    touched |= {
        inner
        for s in stages.late_writers
        if isinstance(s, ast.stmt)
        for inner in syntax.statements_in(s)
    }
    done: set[ast.stmt] = set()
    for statement in touched:
        document, block = document_of(statement), _block_of(statement)
        inline = not document.starts_line(block[0])
        indent = document.indent(block[0]) + (document.indent_step if inline else "")
        for index, each in enumerate(block):
            shares = inline or each is statement or (index and block[index - 1] is statement)
            if shares and each not in done and not document.starts_line(each):
                done.add(each)
                start = document.span(each)[0]
                gap = len(document.text[:start].rstrip(" \t;"))
                yield each, (gap, start, f"\n{indent}")


def _is_of_tensorflow(stages: Stages, site: ast.AST) -> bool:
    values = stages.facts.values_of(site) if isinstance(site, ast.alias) else []
    return any(getattr(value, "name", "").partition(".")[0] == "tf" for value in values)


def _one_by_one(stages: Stages) -> Iterator[tuple[ast.AST, Edit]]:
    """`a, b = f(x), g(y)` becomes two statements, since a run may need only one of them."""
    for statement in stages.late_writers:
        match statement:
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                document = document_of(statement)
                read = {ast.unparse(node) for value in values[1:] for node in ast.walk(value)}
                apart = len(targets) == len(values) and read.isdisjoint(map(ast.unparse, targets))
                if (
                    apart
                    and stages.is_open(syntax.scope_of(statement))
                    and "\n" not in document.of(statement)
                ):
                    pairs = zip(map(document.of, targets), map(document.of, values), strict=True)
                    text = f"\n{document.indent(statement)}".join(f"{t} = {v}" for t, v in pairs)
                    yield statement, (*document.span(statement), text)


def _named(stages: Stages) -> Iterator[tuple[ast.AST, Edit]]:
    """Assign to a name, in a statement before, what has to be apart from its statement."""
    wanted = dict(_to_name(stages))
    taken: dict[ast.AST, set[str]] = {}
    for node, name in sorted(wanted.items(), key=lambda pair: document_of(pair[0]).span(pair[0])):
        if any(above in wanted for above in syntax.ancestors(node)):
            continue
        statement, document = syntax.statement_of(node), document_of(node)
        between = [above for above in syntax.ancestors(node) if syntax.within(above, statement)]
        if _is_conditional(node, between) or document.text.startswith(
            "elif", document.span(statement)[0]
        ):
            advice = "assign it to a name in a statement of its own"
            refusal = Refused(node, "this builds part of the graph inside an expression", advice)
            stages.facts.obstacles[refusal.obstacle] = None
            continue
        scope = syntax.scope_of(statement)
        names = taken.setdefault(scope, _names_in(scope))
        names.add(name := syntax.fresh(name, names))
        text = document.of(node)
        text = f"({text})" if "\n" in text and not syntax.is_primary(node) else text
        start = document.span(statement)[0]
        yield node, (start, start, f"{name} = {text}\n{document.indent(statement)}")
        yield node, (*document.span(node), name)


def _names_in(scope: ast.AST) -> set[str]:
    found = {node.id for node in ast.walk(scope) if isinstance(node, ast.Name)}
    return found | {node.arg for node in ast.walk(scope) if isinstance(node, ast.arg)}


def _is_conditional(node: ast.AST, between: list[ast.AST]) -> bool:
    """Whether an expression uses names that only exist inside its statement."""
    own: set[str] = set()
    for above in between:
        if isinstance(above, syntax.Comprehension):
            own |= {name for loop in above.generators for name in _names_in(loop.target)}
        elif isinstance(above, ast.Lambda):
            own |= _names_in(above.args)
    return bool(own & _names_in(node))


def _to_name(stages: Stages) -> Iterator[tuple[ast.expr, str]]:
    facts = stages.facts
    for position in handle_positions(stages):
        for part in _computed_parts(stages, position):
            yield part, _name_for(part)
    for node in facts.nodes:
        site, above = node.site, syntax.parent(node.site)
        if not isinstance(site, ast.Call) or not stages.is_open(node.frame.scope):
            continue
        statement = syntax.statement_of(site)
        if node.kind == "placeholder" and statement in stages.late_writers:
            yield site, f"{syntax.label_of(statement) or 'x'}_input"
        elif node.type == "Optimizer" and isinstance(above, ast.Attribute):
            yield site, _optimizer_name(statement)
        for loss in stages.arguments(site, ["loss"]) if "tape" in node.traits else []:
            if not stages.is_handle(loss) and not isinstance(loss, ast.Subscript):
                yield loss, "objective"
        for needed in node.detail.get("needs", []):
            if (
                needed.label is None
                and stages.is_variable_or_tensor(needed)
                and isinstance(needed.site, ast.expr)
            ):
                yield needed.site, "learning_rate"
    for site in facts.calls:
        if isinstance(site, ast.Call) and stages.is_open_call(site):
            statement = syntax.statement_of(site)
            whole = getattr(statement, "value", None) is site
            gives_tensors = any(map(stages.holds_tensors, facts.values_of(site)))
            unpacks = any(part in stages.computing for part in getattr(statement, "targets", []))
            if gives_tensors and (not whole or unpacks):
                yield site, syntax.as_identifier(f"{syntax.label_of(site.func)}_result")


def _optimizer_name(statement: ast.stmt) -> str:
    """`D_optimizer` for the one in `train_D = ...`."""
    label = syntax.label_of(statement) or ""
    words = [
        w for w in label.split("_") if w and not w.startswith(("train", "op", "step", "solver"))
    ]
    if label == "optimizer" and isinstance(vars(statement)["targets"][0], ast.Name):
        return "opt"
    return f"{words[0]}_optimizer" if len(words) == 1 and words[0] != label else "optimizer"


def _computed_parts(stages: Stages, node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.List | ast.Tuple | ast.Dict):
        for part in node.values if isinstance(node, ast.Dict) else node.elts:
            yield from _computed_parts(stages, part)
        return
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "dict" and not node.args:
        for keyword in node.keywords:
            yield from _computed_parts(stages, keyword.value)
        return
    runs = not {run.site for run in stages.facts.runs}.isdisjoint(ast.walk(node))
    gives_tensors = any(map(stages.holds_tensors, stages.facts.values_of(node)))
    computes = not stages.is_handle(node) and (gives_tensors or (stages.is_late(node) and not runs))
    if computes and not stages.is_open_call(node):
        yield node.value if isinstance(node, ast.Starred) else node


def _name_for(node: ast.expr) -> str:
    above = syntax.parent(node)
    if isinstance(above, ast.keyword) and above.arg not in (None, "fetches"):
        return str(above.arg)
    if isinstance(node, ast.Attribute) and node.attr == "initializer":
        return f"start_{syntax.label_of(node.value)}"
    if isinstance(node, ast.Call) and (function := syntax.label_of(node.func)):
        first = syntax.label_of(node.args[0]) if node.args else None
        if function in ("minimize", "apply_gradients"):
            return "train_op"
        return f"{first}_{function}" if first else f"{function}_result"
    return (
        f"{syntax.label_of(node) or syntax.label_of(syntax.statement_of(node)) or 'result'}_tensor"
    )


def _gradients_apart(stages: Stages) -> Iterator[tuple[ast.AST, Edit]]:
    """Train ops that run together take all their gradients before any of them updates."""
    found: dict[ast.AST, Node] = {}
    for run in stages.facts.runs:
        trains = [n for n in upstream(nodes_in(run.fetches)) if "minimize" in n.traits]
        apart = [n for n in trains if not any(other in n.controls for other in trains)]
        exclusive = any(
            isinstance(a, ast.If) and not stages.drives(a)
            for n in apart
            for a in syntax.enclosing(n.site)
        )
        if len(apart) > 1 and not exclusive:
            found |= {node.site: node for node in apart}
    taken: dict[ast.AST, set[str]] = {}
    for site in found:
        assert isinstance(site, ast.Call) and isinstance(site.func, ast.Attribute)
        document, statement = document_of(site), syntax.statement_of(site)
        optimizer = document.of(site.func.value)
        scope = syntax.scope_of(site)
        names = taken.setdefault(scope, _names_in(scope))
        stem = (syntax.label_of(site.func.value) or "").replace("optimizer", "").strip("_")
        names.add(
            name := syntax.fresh(
                f"{stem}_gradients" if stem.isidentifier() and stem != "opt" else "gradients", names
            )
        )
        taking = [document.of(given) for given in stages.arguments(site, ["loss", "var_list"])]
        giving = [name, *(document.of(given) for given in stages.arguments(site, ["global_step"]))]
        start = document.span(statement)[0]
        line = f"{name} = {optimizer}.compute_gradients({', '.join(taking)})"
        yield site, (start, start, f"{line}\n{document.indent(statement)}")
        yield site, (*document.span(site), f"{optimizer}.apply_gradients({', '.join(giving)})")
