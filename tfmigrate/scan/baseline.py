"""Which findings are new since an earlier report."""

import json
import os
from collections import Counter
from pathlib import Path

from tfmigrate.errors import CannotRun
from tfmigrate.scan.findings import Finding

Counts = Counter[tuple[str, str]]


def read_baseline(path: Path) -> Counts:
    try:
        findings = json.loads(path.read_bytes())["findings"]
        return Counter(_key(each["file"], each["symbol"]) for each in findings)
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise CannotRun(f"{path} is not what `tfmigrate scan --json` writes: {error!r}") from error


def beyond(baseline: Counts, findings: list[Finding]) -> list[Finding]:
    """Every use of a name that its file has more often than before. Lines move, so any may be new.

    A file that cannot be read may hide anything, so no baseline excuses it.
    """
    keys = [_key(finding.file, finding.symbol) for finding in findings]
    grown = Counter(keys) - baseline
    return [
        finding
        for finding, key in zip(findings, keys, strict=True)
        if key in grown or finding.status == "unreadable"
    ]


def _key(file: str, symbol: str) -> tuple[str, str]:
    return os.path.abspath(file), symbol
