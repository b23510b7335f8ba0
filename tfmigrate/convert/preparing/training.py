"""Train ops that run together take all their gradients before any of them updates."""

import ast

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.values import Node, nodes_in, upstream
from tfmigrate.convert.document import Changes, document_of
from tfmigrate.convert.planning.stages import Stages


def gradients_apart(stages: Stages) -> Changes:
    """`minimize` becomes `compute_gradients` and `apply_gradients`."""
    taken: dict[ast.AST, set[str]] = {}
    for site in dict.fromkeys(node.site for node in _run_together(stages)):
        assert isinstance(site, ast.Call) and isinstance(site.func, ast.Attribute)
        document, statement, scope = (
            document_of(site),
            syntax.statement_of(site),
            syntax.scope_of(site),
        )
        optimizer = document.of(site.func.value)
        words = (syntax.label_of(site.func.value) or "").split("_")
        own = [word for word in words if word and not word.startswith("opt") and not word.isdigit()]
        names = taken.setdefault(scope, syntax.variables_in(scope))
        name = syntax.fresh("_".join([*own, "gradients"]), names)
        names.add(name)
        taking = ", ".join(map(document.of, stages.arguments(site, ["loss", "var_list"])))
        giving = ", ".join([name, *map(document.of, stages.arguments(site, ["global_step"]))])
        start = document.span(statement)[0]
        line = f"{name} = {optimizer}.compute_gradients({taking})"
        yield site, (start, start, f"{line}\n{document.indent(statement)}")
        yield site, (*document.span(site), f"{optimizer}.apply_gradients({giving})")


def _run_together(stages: Stages) -> list[Node]:
    found = []
    for run in stages.facts.runs:
        trains = [node for node in upstream(nodes_in(run.fetches)) if "minimize" in node.traits]
        unordered = [n for n in trains if not any(other in n.controls for other in trains)]
        around = [above for node in unordered for above in syntax.enclosing(node.site)]
        alternatives = any(isinstance(each, ast.If) and not stages.drives(each) for each in around)
        if len(unordered) > 1 and not alternatives:
            found += unordered
    return found
