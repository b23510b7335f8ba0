"""The results of the pairs as a table, as JSON and as a page."""

import json
import math
from collections.abc import Sequence
from importlib import resources
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from tfmigrate.pairs.comparison import Result
from tfmigrate.pairs.training import PACKAGES, Run
from tfmigrate.parity.verdict import CAUSE_UNKNOWN, Stage

COLOURS = {"equivalent": "green", "diverged": "red", "inconclusive": "yellow"}
STAGES: tuple[Stage, ...] = ("loss", "update", "output")
HEADINGS = ("steps", "loss", "params", "output", "TF1 s", "TF2 s")
LEGEND = "loss, params, output: largest gap as a share of its tolerance; over 100% fails."


def numbers(result: Result) -> list[str]:
    """The cells under `HEADINGS`."""
    shares = [_percent(result.shares.get(stage, math.inf)) for stage in STAGES]
    seconds = [f"{run.seconds:.2f}" for run in (result.tf1, result.tf2)]
    return [str(result.verdict.steps), *shares, *seconds]


def _percent(share: float) -> str:
    return f"{share:.1%}" if share < 10 else ">999%"


def problem(result: Result) -> str | None:
    divergence = result.verdict.divergence
    if divergence is None:
        return result.verdict.reason
    cause = "" if divergence.cause == CAUSE_UNKNOWN else f" ({divergence.cause})"
    subject = divergence.variable or "the loss"
    return f"{subject} differs at step {divergence.step}: {divergence.gap}{cause}"


def headline(results: Sequence[Result]) -> str:
    equivalent = sum(result.verdict.verdict == "equivalent" for result in results)
    tf1, tf2 = results[0].tf1.tensorflow, results[0].tf2.tensorflow
    legacy = tf1 if tf1.startswith("1.") else f"compat.v1 of {tf1}"
    return f"{equivalent} of {len(results)} pairs equivalent: TF1 on {legacy}, TF2 on {tf2}"


def data_notes(results: Sequence[Result]) -> list[str]:
    """Which pairs did not train on one of the public tables."""
    names: dict[str, list[str]] = {}
    for result in results:
        if not result.pair.data_label.endswith("(real)"):
            names.setdefault(result.pair.data_label, []).append(result.pair.name)
    return [f"Data of {', '.join(pairs)}: {label}." for label, pairs in names.items()]


def as_table(results: Sequence[Result]) -> Group:
    table = Table(box=box.SIMPLE_HEAD, padding=0, show_edge=False)
    table.add_column("pair", overflow="fold")
    table.add_column("verdict", overflow="fold")
    for heading in HEADINGS:
        table.add_column(heading, justify="right", overflow="fold")
    for result in results:
        verdict = result.verdict.verdict
        table.add_row(result.pair.name, Text(verdict, COLOURS[verdict]), *numbers(result))
    problems = [f"{result.pair.name}: {text}" for result in results if (text := problem(result))]
    lines = ["", LEGEND, *data_notes(results), *problems, headline(results)]
    return Group(table, Text("\n".join(lines)))


def as_json(results: Sequence[Result]) -> str:
    pairs = [
        {
            "name": result.pair.name,
            "data": result.pair.data_label,
            **{key: verdict[key] for key in ("verdict", "steps", "divergence", "reason", "margin")},
            "tf1": _side(result.tf1),
            "tf2": _side(result.tf2),
        }
        for result in results
        for verdict in [result.verdict.to_dict()]
    ]
    # JSON has no NaN or infinity, so they become null.
    return json.dumps(json.loads(json.dumps({"pairs": pairs}), parse_constant=lambda _: None))


def _side(run: Run) -> dict[str, Any]:
    return {
        "tensorflow": run.tensorflow,
        "seconds": run.seconds,
        "losses": run.losses.tolist(),
        "parameters": {name: value.tolist() for name, value in run.parameters.items()},
        **{name: value.tolist() for name, value in run.outputs.items()},
    }


def as_page(results: Sequence[Result]) -> str:
    from tfmigrate.pairs.figures import figures
    from tfmigrate.report.page import figure_uri, render

    sections = [
        {
            "pair": result.pair,
            "verdict": result.verdict.verdict,
            "numbers": numbers(result),
            "problem": problem(result),
            "figures": [(caption, figure_uri(figure)) for caption, figure in figures(result)],
            "sources": [_source(package, result.pair.module) for package in PACKAGES.values()],
        }
        for result in results
    ]
    context = {"headline": headline(results), "headings": HEADINGS, "legend": LEGEND}
    return render("pairs.html", sections=sections, **context)


def _source(package: str, module: str) -> tuple[str, str]:
    text = resources.files(package).joinpath(f"{module}.py").read_text(encoding="utf-8")
    return f"{package}/{module}.py", text
