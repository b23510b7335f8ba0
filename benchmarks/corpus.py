"""How many programs of a corpus convert, prove equivalent, and then run on their own?

The manifest is a TSV file with the columns repo, path and kind. Each program is converted in a
copy. Those of kind `mnist` get small generated files in MNIST's format. A port of kind `runs` has
to finish; one of another kind may also still be training when its time is up.
"""

import argparse
import csv
import gzip
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

import numpy as np

from tfmigrate import CannotRun
from tfmigrate.convert.conversion import convert
from tfmigrate.programs import Program

SECONDS = {"runs": 600, "long": 20, "mnist": 20}
MNIST_SIZES = {"train": 8000, "t10k": 2000}
MNIST_FOLDERS = ("MNIST_data", "mnist", "temp", "data")
PASSED = "passed"
# Pauses between plots and in loops are no part of the question.
WITHOUT_PAUSES = """
import runpy, sys, time
time.sleep = lambda seconds: None
sys.path.insert(0, "port")
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


def write_mnist(folder: Path) -> None:
    """Ten noisy patterns, which a network can learn to tell apart."""
    generator = np.random.default_rng(0)
    patterns = (generator.random((10, 784)) < 0.15) * 200
    folder.mkdir()
    for prefix, size in MNIST_SIZES.items():
        labels = generator.integers(0, 10, size).astype(np.uint8)
        noisy = patterns[labels] + generator.integers(0, 56, (size, 784))
        images = (noisy * (generator.random((size, 784)) < 0.6)).astype(np.uint8)
        contents = {
            "images-idx3": struct.pack(">4I", 2051, size, 28, 28) + images.tobytes(),
            "labels-idx1": struct.pack(">2I", 2049, size) + labels.tobytes(),
        }
        for name, content in contents.items():
            (folder / f"{prefix}-{name}-ubyte.gz").write_bytes(gzip.compress(content, 1))


def copy_program(path: Path, mnist: Path) -> None:
    """Into the working folder, with paths under /tmp made relative to it."""
    for module in path.parent.glob("*.py"):
        Path(module.name).write_bytes(re.sub(rb"(['\"])/tmp/", rb"\1./", module.read_bytes()))
    for name in MNIST_FOLDERS:
        Path(name).symlink_to(mnist)


def run_alone(port: Path, kind: str) -> str:
    command = [sys.executable, "-c", WITHOUT_PAUSES, str(port)]
    environment = {**os.environ, "MPLBACKEND": "Agg"}
    try:
        ended = subprocess.run(
            command, capture_output=True, text=True, env=environment, timeout=SECONDS[kind]
        )
    except subprocess.TimeoutExpired:
        return "timed out" if kind == "runs" else f"{PASSED}\tstill training"
    return PASSED if ended.returncode == 0 else f"crashed alone\t{ended.stderr.splitlines()[-1]}"


def measure(path: Path, kind: str, options: argparse.Namespace) -> str:
    try:
        legacy = Program(Path(path.name), python=options.legacy_python)
        result = convert(legacy, Path("port"), draft=True)
    except CannotRun as error:
        return f"original fails\t{str(error).splitlines()[-1]}"
    if not result.proven:
        first = result.obstacles[0]
        return f"refused\t{first.location}: {' '.join(first.problem.split())}"
    return PASSED if options.no_run else run_alone(result.written[0], kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--legacy-python")
    parser.add_argument("--kind", choices=SECONDS, help="only programs of this kind")
    parser.add_argument("--rows", type=int, nargs="+", help="only these rows, counted from 0")
    parser.add_argument("--no-run", action="store_true", help="do not run the ports on their own")
    parser.add_argument("--keep", type=Path, help="a folder for the ports and drafts")
    options = parser.parse_args()
    with options.manifest.open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    totals: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as shared:
        write_mnist(mnist := Path(shared, "mnist"))
        for number in options.rows or range(len(rows)):
            row = rows[number]
            if options.kind not in (None, row["kind"]):
                continue
            path = (options.folder / row["repo"] / row["path"]).absolute()
            kept = options.keep and options.keep.absolute() / str(number)
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                copy_program(path, mnist)
                outcome = measure(path, row["kind"], options)
                if kept and Path("port").exists():
                    shutil.copytree("port", kept, dirs_exist_ok=True)
            totals[row["kind"], outcome.partition("\t")[0]] += 1
            print(f"{number}\t{row['kind']}\t{path.name}\t{outcome}", flush=True)
    for kind in SECONDS:
        counts = {outcome: n for (each, outcome), n in totals.items() if each == kind}
        if counts:
            details = ", ".join(f"{n} {outcome}" for outcome, n in counts.items())
            print(f"{kind}: {sum(counts.values())} programs: {details}")


if __name__ == "__main__":
    main()
