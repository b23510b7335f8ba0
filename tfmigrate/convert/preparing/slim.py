"""Slim's shorthands, spelled out as plain calls of its layers."""

import ast

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.values import Gone, Imported
from tfmigrate.convert.document import Changes, document_of
from tfmigrate.convert.obstacles import Refused
from tfmigrate.convert.planning.handles import bound_arguments
from tfmigrate.convert.planning.stages import Stages

SPELL_OUT = "pass the setting to the layer itself, then convert"
NORMALIZING = ("activation_fn", "biases_initializer", "normalizer_fn", "normalizer_params")


def _refuse(stages: Stages, site: ast.AST, problem: str, advice: str = SPELL_OUT) -> None:
    stages.facts.obstacles[Refused(site, problem, advice).obstacle] = None


def _outermost(sites: list[ast.Call]) -> list[ast.Call]:
    return [site for site in sites if not any(above in sites for above in syntax.ancestors(site))]


def _call(function: str, *arguments: str, **keywords: str) -> str:
    named = [f"{name}={text}" for name, text in keywords.items()]
    return f"{function}({', '.join([*arguments, *named])})"


def _parts(site: ast.Call) -> tuple[list[str], dict[str, str]]:
    document = document_of(site)
    keywords = {each.arg or "": document.of(each.value) for each in site.keywords}
    return [document.of(each) for each in site.args], keywords


def repeats(stages: Stages) -> Changes:
    """`slim.repeat(net, 2, layer, ...)` is `layer(layer(net, ...), ...)`."""
    found = stages.facts.rules.items()
    sites = [
        s
        for s, rules in found
        if isinstance(s, ast.Call) and any(n.endswith("repeat") and "contrib" in n for n in rules)
    ]
    for site in _outermost(sites):
        (text, _, layer, *rest), keywords = _parts(site)
        count = getattr(site.args[1], "value", None)
        if not isinstance(count, int):
            _refuse(stages, site, "the count of this `repeat` is not written out", "use a loop")
            continue
        scope = next((each.value for each in site.keywords if each.arg == "scope"), None)
        name = getattr(scope, "value", None)
        for number in range(1, count + 1):
            if scope:
                known = repr(f"{name}/{name}_{number}") if isinstance(name, str) else None
                keywords["scope"] = (
                    known or f"'{{0}}/{{0}}_{number}'.format({document_of(site).of(scope)})"
                )
            text = _call(layer, text, *rest, **keywords)
        yield site, (*document_of(site).span(site), text)


def arg_scopes(stages: Stages) -> Changes:
    """Each layer gets, as its own arguments, what an `arg_scope` supplied."""
    supplied = stages.facts.supplied
    for site in [each for each in supplied if any(supplied[each])]:
        first, *others = supplied[site]
        if any(other != first for other in others):
            _refuse(stages, site, "this layer is called under different `arg_scope`s")
        elif not all(_means_the_same(stages, given, site) for given in first.values()):
            _refuse(
                stages, site, "an `arg_scope` in another function supplies settings to this layer"
            )
        else:
            document = document_of(site)
            last = max([*site.args, *site.keywords], key=document.span)
            text = "".join(f", {name}={document_of(g).of(g)}" for name, g in first.items())
            yield site, (document.span(last)[1], document.span(last)[1], text)


def _means_the_same(stages: Stages, given: ast.expr, site: ast.AST) -> bool:
    """Whether an expression can be copied to a call."""
    if syntax.within(site, syntax.scope_of(given)) and document_of(given) is document_of(site):
        return True
    names = [node for node in ast.walk(given) if isinstance(node, ast.Name)]
    values = [value for name in names for value in stages.facts.values_of(name)]
    same_file = document_of(given) is document_of(site) or not names
    return same_file and all(isinstance(value, Imported | Gone) for value in values)


def normalizers(stages: Stages) -> Changes:
    """A layer with a `normalizer_fn` has no bias, and is normalized before its activation."""
    facts = stages.facts
    given = {
        site: bound_arguments(facts, site) for site in stages.creating if isinstance(site, ast.Call)
    }
    sites = [
        s
        for s, bound in given.items()
        if getattr(bound.get("normalizer_fn"), "value", 0) is not None and "normalizer_fn" in bound
    ]
    for site in _outermost(sites):
        document, bound = document_of(site), given[site]
        arguments, keywords = _parts(site)
        settings = _settings(stages, bound.get("normalizer_params"))
        by_position = any(name in bound and name not in keywords for name in NORMALIZING)
        if (
            settings is None
            or by_position
            or not all(isinstance(v, Imported) for v in facts.values_of(bound["normalizer_fn"]))
        ):
            _refuse(
                stages,
                site,
                "cannot tell how this layer is normalized",
                "call the normalizer yourself",
            )
            continue
        activation = keywords.get("activation_fn", "tf.nn.relu")
        if "scope" in keywords:
            name = getattr(bound["scope"], "value", None)
            settings["scope"] = (
                repr(f"{name}/BatchNorm")
                if isinstance(name, str)
                else f"{keywords['scope']} + '/BatchNorm'"
            )
        settings |= {name: keywords[name] for name in ("reuse",) if name in keywords}
        own = {name: text for name, text in keywords.items() if name not in NORMALIZING}
        layer = _call(
            document.of(site.func),
            *arguments,
            **own,
            activation_fn="None",
            biases_initializer="None",
            normalizer_fn="None",
        )
        text = _call(keywords["normalizer_fn"], layer, **settings)
        yield (
            site,
            (*document.span(site), text if activation == "None" else _call(activation, text)),
        )


def _settings(stages: Stages, given: ast.expr | None) -> dict[str, str] | None:
    """The items of a dictionary that is written out, in place or in an assignment before."""
    if given is None or getattr(given, "value", 0) is None:
        return {}
    writers = {each for read in stages.reads_at.get(given, []) for each in read.writers}
    if len(writers) == 1:
        given = getattr(writers.pop(), "value", None)
    if not isinstance(given, ast.Dict) or not all(isinstance(k, ast.Constant) for k in given.keys):
        return None
    document = document_of(given)
    return {vars(k)["value"]: document.of(v) for k, v in zip(given.keys, given.values, strict=True)}
