import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tfmigrate import child

PROGRAMS = Path(__file__).with_name("programs")


def plant_files(folder):
    (folder / "logs/deep").mkdir(parents=True)
    for name in ("notes.txt", "logs/old.txt", "logs/deep/older.txt"):
        (folder / name).write_text(Path(name).stem)
    (folder / "to_notes").symlink_to("notes.txt")
    (folder / "to_logs").symlink_to("logs")


def plant_case(folder):
    plant_files(folder)
    if "sqlite" in folder.name:
        with closing(sqlite3.connect(folder / "runs.db")) as database:
            database.executescript("create table runs (n); insert into runs values (1);")
    if "random" in folder.name:
        for number in range(40):
            plant_files(folder / f"copy{number}")


def fingerprint(root):
    found = {}
    for path in (root, *root.rglob("*")):
        status = path.lstat()
        content = path.read_bytes() if path.is_file() else None
        found[path] = (status.st_mode, status.st_nlink, status.st_mtime_ns, content)
    return found


@pytest.fixture(scope="session")
def font_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def run_cases(tmp_path_factory, font_cache):
    """Run a script's cases in one child, and return their values.

    With the redirect on, no file may change. The kernel's backstop is off unless asked for, so
    that it cannot cover for the redirect.
    """

    def run(script, python=None, *, only="", redirect=True, kernel=False):
        root = tmp_path_factory.mktemp("user")
        names = re.findall(rf"^def (case_(?={only})\w+)", (PROGRAMS / script).read_text(), re.M)
        for name in names:
            plant_case(root / name)
        before = fingerprint(root)
        request = {
            "script": str(PROGRAMS / script),
            "folders": {name: str(root / name) for name in names},
            "cache": str(font_cache),
            "redirect": redirect,
            "kernel": kernel,
        }
        environment = {"PYTHONPATH": os.fspath(PROGRAMS)}
        with child.start("run", request, python, environment=environment) as process:
            outcomes = process.wait()
        errors = [outcome["error"] for outcome in outcomes.values() if "error" in outcome]
        assert not errors, "\n".join(errors)
        assert outcomes
        if redirect:
            assert fingerprint(root) == before
        return {name: outcome["value"] for name, outcome in outcomes.items()}

    return run
