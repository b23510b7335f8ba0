"""Puts cases through `record` and `check`, and scores the verdicts."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from tests.mutations.cases import Case
from tfmigrate.checking import Program, check, record
from tfmigrate.errors import CannotRun


@dataclass
class Result:
    case: Case
    outcome: str
    """The verdict, or "error" if a command could not run."""
    stage: str | None = None
    cause: str | None = None
    detail: str = ""

    @property
    def caught(self):
        return self.case.is_fault and self.outcome == "diverged"

    @property
    def right_stage(self):
        return self.caught and self.stage == self.case.stage

    @property
    def right_cause(self):
        return self.caught and self.cause == self.case.cause

    @property
    def false_alarm(self):
        return not self.case.is_fault and self.outcome != "equivalent"


def score(cases, legacy_python=None, jobs=1):
    """Yield a result for each case. Each original is recorded once."""

    def original(case):
        return case.program, case.arguments

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(jobs) as pool:
        pending = []
        for _, group in groupby(sorted(cases, key=original), original):
            group = list(group)
            legacy = Program(group[0].legacy, group[0].arguments, legacy_python)
            recording = pool.submit(_record, legacy, folder)
            pending += [pool.submit(_check, case, recording, folder) for case in group]
        try:
            yield from (future.result() for future in pending)
        finally:
            pool.shutdown(cancel_futures=True)


def _record(legacy, folder):
    path = Path(tempfile.mkdtemp(dir=folder), "legacy.tfrec")
    record(legacy, path)
    return Program(path)


def _check(case, recording, folder):
    port = Program(case.write_port(Path(tempfile.mkdtemp(dir=folder))), case.arguments)
    try:
        verdict = check(recording.result(), port)
    except CannotRun as error:
        return Result(case, "error", detail=str(error))
    found = verdict.divergence
    if found is None:
        return Result(case, verdict.verdict, detail=verdict.reason or "")
    detail = f"step {found.step}, {found.variable}: {found.gap}; {found.cause}"
    return Result(case, verdict.verdict, found.stage, found.diagnosis, detail)
