"""`tfmigrate pairs`: train both sides of the reference pairs and compare them."""

from pathlib import Path
from typing import Annotated

import typer

from tfmigrate.commands.options import HtmlFile, JsonFile, LegacyPython, PortPython
from tfmigrate.errors import CannotRun

MAX_STEPS = 1_000_000


def pairs(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="The pairs to train; see --list."),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="The real Advertising.csv. Default: synthetic data."),
    ] = None,
    steps: Annotated[
        str, typer.Option(metavar="N|all", help="Steps per pair; all is each one's own count.")
    ] = "all",
    legacy_python: LegacyPython = None,
    port_python: PortPython = None,
    json_file: JsonFile = None,
    html_file: HtmlFile = None,
    tensorboard: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the California pairs' graphs for TensorBoard."),
    ] = None,
    list_only: Annotated[bool, typer.Option("--list", help="List the pairs and stop.")] = False,
) -> None:
    """Train each reference model in TF1 and in native TF2, and compare every step."""
    from rich.console import Console
    from rich.progress import Progress

    from tfmigrate import files
    from tfmigrate.pairs import catalog, comparison, report, training

    if list_only:
        for pair in catalog.PAIRS:
            print(f"{pair.name:28}{pair.summary}")
        return
    count = _step_count(steps)
    chosen = catalog.select(names or (), data)
    _check_destinations([path for path in (json_file, html_file) if path], data)
    if tensorboard:
        if not any(pair.writes_graph for pair in chosen):
            raise CannotRun("--tensorboard is for the California pairs that take steps")
        tensorboard.mkdir(parents=True, exist_ok=True)

    legacy = training.Side("tf1", chosen, legacy_python, count, tensorboard)
    port = training.Side("tf2", chosen, port_python, count, tensorboard)
    stderr = Console(stderr=True)
    with Progress(console=stderr, transient=True, disable=not stderr.is_terminal) as progress:
        task = progress.add_task("Training both sides", total=2 * len(chosen))
        tf1, tf2 = training.train(
            legacy, port, on_progress=lambda done: progress.update(task, completed=done)
        )
    results = [comparison.compare(pair, tf1[pair.name], tf2[pair.name]) for pair in chosen]

    Console().print(report.as_table(results))
    if json_file:
        files.write_text(json_file, report.as_json(results))
    if html_file:
        files.write_text(html_file, report.as_page(results))
    codes = {result.verdict.exit_code for result in results}
    raise typer.Exit(min(codes - {0}, default=0))


def _step_count(text: str) -> int | None:
    if text == "all":
        return None
    if not (text.isdecimal() and 1 <= float(text) <= MAX_STEPS):
        raise CannotRun(f"--steps takes a whole number from 1 to {MAX_STEPS}, or all; got {text!r}")
    return int(text)


def _check_destinations(destinations: list[Path], data: Path | None) -> None:
    """Refuse before training, not after it."""
    taken = [data.resolve()] if data else []
    for path in destinations:
        if path.resolve() in taken:
            raise CannotRun(f"{path} is given twice, and would be overwritten")
        if path.is_dir() or not path.parent.is_dir():
            raise CannotRun(f"cannot write {path}: not a file in an existing folder")
        taken.append(path.resolve())
