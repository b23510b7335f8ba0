"""Sessions and graphs, which go, and runs, which become calls."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from tfmigrate.convert import syntax
from tfmigrate.convert.analysis.facts import Run
from tfmigrate.convert.analysis.graph import Graph
from tfmigrate.convert.analysis.values import (
    Gone,
    Host,
    Instance,
    Value,
    leaves,
    nodes_in,
    upstream,
)
from tfmigrate.convert.planning.handles import bound_arguments
from tfmigrate.convert.rules.rule import Family, Model
from tfmigrate.convert.rules.scopes import changing

if TYPE_CHECKING:
    from tfmigrate.convert.analysis.use import Use

rules = Family("Sessions and graphs")
CALL = "a call of a tf.function"


def _of_graph(use: Use, kind: str, graph: Graph | None) -> Gone:
    made = Gone(kind, graph)
    made.enter = lambda: changing(use.machine, made, graph=graph or use.machine.graph)
    return made


def _session(use: Use) -> Value:
    return _of_graph(use, "Session", getattr(use.given("graph"), "detail", None))


def _reset(use: Use) -> Value:
    use.machine.graph = Graph()
    return Gone("setting")


rules.dropped("Session InteractiveSession", "target graph config", _session)
rules.dropped("get_default_session", "", _session)
rules.dropped("Graph", "", lambda use: _of_graph(use, "Graph", Graph()))
rules.dropped("get_default_graph", "", lambda use: _of_graph(use, "Graph", use.graph))
rules.dropped("Session.graph", None, lambda use: _of_graph(use, "Graph", use.receiver.detail))
rules.dropped("Graph.as_default", "", lambda use: use.receiver)
rules.dropped("reset_default_graph", "", _reset)
rules.dropped("Session.close Graph.finalize", "")
rules.dropped("ConfigProto GPUOptions", "**")
rules.dropped("disable_v2_behavior disable_eager_execution disable_resource_variables", "")


def _initializer(local: bool) -> Model:
    def model(use: Use) -> Value:
        return Gone(
            "Initialization", [v for v in use.graph.variables if ("local" in v.traits) == local]
        )

    return model


rules.dropped(
    "global_variables_initializer initialize_all_variables initializers.global_variables",
    "",
    _initializer(local=False),
)
rules.dropped(
    "local_variables_initializer initialize_local_variables", "", _initializer(local=True)
)
rules.dropped(
    "variables_initializer initialize_variables",
    "var_list name",
    lambda use: Gone("Initialization", upstream(use.nodes("var_list"))),
)


def _run(use: Use) -> Value:
    machine, site = use.machine, use.site
    assert isinstance(site, ast.Call)
    sites = bound_arguments(machine.facts, site, use.rule)
    fetches = use.args.get("fetches") or use.receiver
    fetch_site = sites.get("fetches") or vars(site.func)["value"]
    _check_initializers(use, fetches)
    for node in upstream(nodes_in(fetches)):
        machine.changed |= dict.fromkeys(node.detail.get("changes", []), machine.arms)
    machine.activity += 1
    feeds = use.given("feed_dict")
    run = Run(
        machine.frame,
        site,
        machine.store.tick(),
        fetch_site,
        fetches,
        sites.get("feed_dict") if feeds else None,
        feeds,
        _models_named(use, fetch_site),
        machine.ghost,
    )
    machine.facts.runs.append(run)
    return Host(site)


def _models_named(use: Use, fetches: ast.expr) -> dict[str, Value]:
    found = dict(use.machine.choices)
    for node in ast.walk(fetches):
        seen = use.machine.facts.values.get(node, {}).get(use.machine.frame, [None])[-1]
        if (
            isinstance(seen, Instance)
            and seen.picked
            and isinstance(syntax.parent(node), ast.Attribute)
        ):
            found[ast.unparse(node)] = seen
    if len(set(found.values())) < len(found):
        raise use.refusal("this runs several models of one list at once", "run them one by one")
    return found


def _check_initializers(use: Use, fetches: Value) -> None:
    """The first initialization needs no counterpart. A later one would start training afresh."""
    machine = use.machine
    covered = [v for leaf in leaves(fetches) if isinstance(leaf, Gone) for v in leaf.detail or []]
    here = dict(machine.arms)
    again = [
        variable
        for variable in covered
        if variable in machine.changed
        and all(here.get(site, arm) == arm for site, arm in machine.changed[variable])
    ]
    if again and all("local" in variable.traits for variable in again):
        machine.facts.resets[use.site] = again
    elif again and not (_restores_next(use.site) or machine.frame.guessed or machine.ghost):
        problem = "this initializes variables again after they have been trained"
        raise use.refusal(problem, "build the model anew at this point instead")


def _restores_next(site: ast.AST) -> bool:
    later = syntax.following(syntax.statement_of(site))
    calls = [syntax.label_of(node.func) for node in later if isinstance(node, ast.Call)]
    return next((name for name in calls if name in ("restore", "run", "eval")), "") == "restore"


rules.add("Session.run", "fetches feed_dict !options !run_metadata", CALL, _run, reference=None)
rules.add(
    "Tensor.eval Tensor.run Initialization.run", "feed_dict session-", CALL, _run, reference=None
)

rules.refused(
    "estimator contrib.learn contrib.estimator contrib.tpu feature_column",
    "an Estimator has no graph code to convert: port it to Keras as MIGRATION.md shows, "
    "and prove the port with `tfmigrate check`",
)
rules.refused(
    "train.import_meta_graph import_graph_def GraphDef",
    "the model is in a file, not in this source: convert the program that wrote it",
)
rules.refused(
    "train.MonitoredTrainingSession train.MonitoredSession train.Supervisor",
    "use a plain tf.Session with a loop and a tf.train.Saver, then convert",
)
rules.refused(
    "train.string_input_producer train.slice_input_producer train.shuffle_batch train.batch "
    "train.start_queue_runners train.Coordinator TFRecordReader TextLineReader WholeFileReader",
    "TF2 has no queue runners: read the data with tf.data or feed it, then convert",
)
