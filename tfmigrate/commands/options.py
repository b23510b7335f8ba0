"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

LegacyPython = Annotated[
    str | None,
    typer.Option(
        metavar="EXE",
        help="An interpreter with real TensorFlow 1. Default: the installed compat.v1.",
    ),
]
PortPython = Annotated[
    str | None,
    typer.Option(metavar="EXE", help="The interpreter of the TF2 side. Default: this one."),
]
JsonFile = Annotated[
    Path | None, typer.Option("--json", metavar="FILE", help="Also write the result as JSON.")
]
HtmlFile = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", help="Also write a self-contained page.")
]
