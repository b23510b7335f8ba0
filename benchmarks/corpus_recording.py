"""Does every program of a corpus record, and does recording leave its printed output alone?

The manifest is a TSV file with the columns repo, path, kind and tags. Programs run in a copy.
"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from tfmigrate import CannotRun
from tfmigrate.checking import DEFAULT_STEPS, Program, record

SEED_TAGS = {"np_seed", "tf_seed"}


def measure(path: Path, python: str | None, is_seeded: bool) -> str:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for module in path.parent.glob("*.py"):
            shutil.copy(module, folder)
        program = Program(Path(path.name), python=python)
        try:
            recorded = record(program, Path("run.tfrec"), None if is_seeded else DEFAULT_STEPS)
        except CannotRun as error:
            return f"FAILED\t{error}"
        outcome = f"{'recorded' if recorded.steps else 'FAILED'}\t{recorded.steps} steps"
        if any(fault.startswith("Race") for fault in recorded.faults):
            return f"{outcome}\traces"
        if not (is_seeded and python):
            return outcome
        environment = {**os.environ, "MPLBACKEND": "Agg", "PYTHONHASHSEED": "0"}
        plain = subprocess.run([python, path.name], capture_output=True, text=True, env=environment)
        return f"{outcome}\t{'same output' if plain.stdout == recorded.printed else 'CHANGED'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--legacy-python")
    parser.add_argument("--only", default="", help="part of a path")
    options = parser.parse_args()
    with options.manifest.open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    outcomes = []
    for row in rows:
        if row["kind"] in ("runs", "long") and options.only in row["path"]:
            path = (options.folder / row["repo"] / row["path"]).absolute()
            is_seeded = set(row["tags"].split(",")) >= SEED_TAGS
            outcomes.append(measure(path, options.legacy_python, is_seeded))
            print(f"{row['path']}\t{outcomes[-1]}", flush=True)
    totals = {
        w: sum(w in o for o in outcomes) for w in ("recorded", "same output", "races", "CHANGED")
    }
    print(f"{len(outcomes)} programs:", ", ".join(f"{n} {word}" for word, n in totals.items()))
    sys.exit(totals["CHANGED"] > 0 or totals["recorded"] < len(outcomes))


if __name__ == "__main__":
    main()
