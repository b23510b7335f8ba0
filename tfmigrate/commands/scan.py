"""tfmigrate scan"""

from pathlib import Path
from typing import Annotated

import typer

from tfmigrate.commands import options, running
from tfmigrate.errors import CannotRun


def scan(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", readable=False, help="Scripts, notebooks and folders."),
    ],
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An earlier --json report. Only new uses then count."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Files or folders to skip. May be repeated."),
    ] = None,
    json_file: options.JsonFile = None,
) -> None:
    """List the TF1 that a tree uses, without running it. Exits with 1 if there is any."""
    from tfmigrate.files import write_text
    from tfmigrate.report.json_report import to_json
    from tfmigrate.report.terminal import print_lines
    from tfmigrate.scan import report, scanning
    from tfmigrate.scan.baseline import beyond, read_baseline

    running.require_report_file(json_file)
    known = None if baseline is None else read_baseline(baseline)
    if baseline and json_file and json_file.exists() and json_file.samefile(baseline):
        raise CannotRun("--json would replace the baseline; to renew it, leave --baseline out")
    files = scanning.scan(paths, exclude or ())
    findings = [finding for file in files for finding in file.findings]
    new = None if known is None else beyond(known, findings)
    if json_file:
        write_text(json_file, to_json(report.as_fields(findings, len(files), new)))
    counted = findings if new is None else new
    lines = report.as_lines(counted, len(files), has_baseline=new is not None)
    print_lines(*(line.replace("\n", "\\n") for line in lines))
    raise typer.Exit(report.exit_code(counted))
