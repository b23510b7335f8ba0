"""The scripts and notebooks under some paths, less those that git ignores and installed ones."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

from tfmigrate.errors import CannotRun

SUFFIXES = (".py", ".pyw", ".ipynb")
SKIPPED_FOLDERS = (".git", ".ipynb_checkpoints", "site-packages", "dist-packages")
ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
# A git hook sets these for its own repository.
HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def find_files(paths: Sequence[Path], excluded: Sequence[str]) -> list[Path]:
    """A folder that cannot be listed is among them, so that reading it fails in its turn."""
    found: dict[str, Path] = {}
    for path in paths:
        if not os.path.lexists(path):
            raise CannotRun(f"no file or folder at {path}")
        for file in _walk(path, excluded) if path.is_dir() else [path]:
            found.setdefault(os.path.abspath(file), file)
    if not found:
        raise CannotRun(f"no scripts or notebooks in {', '.join(map(str, paths))}")
    return list(found.values())


def _walk(root: Path, excluded: Sequence[str]) -> Iterator[Path]:
    waiting: list[tuple[Path, set[Path]]] = [(root, set())]
    while waiting:
        folder, ignored = waiting.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
        except OSError:
            yield folder
            continue
        if folder != root and not ENVIRONMENT_MARKS.isdisjoint(entries):
            continue
        if folder == root or ".git" in entries:
            ignored = _ignored_by_git(folder)
        inner = []
        for name, is_folder in sorted(entries.items()):
            if name in SKIPPED_FOLDERS if is_folder else not name.lower().endswith(SUFFIXES):
                continue
            path = folder / name
            if path in ignored or any(_matches(path, pattern) for pattern in excluded):
                continue
            if is_folder:
                inner.append((path, ignored))
            else:
                yield path
        waiting += reversed(inner)


def _matches(path: Path, pattern: str) -> bool:
    ending = Path(pattern).as_posix()
    return fnmatch(path.as_posix(), ending) or fnmatch(path.as_posix(), f"*/{ending}")


def _ignored_by_git(folder: Path) -> set[Path]:
    """Git itself knows every source of patterns, and that a tracked file is never ignored."""
    if shutil.which("git") is None:
        return set()
    question = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    answer = _git(folder, *question)
    if answer is None:
        # Outside a repository, as in an exported tree, an empty one makes git read .gitignore.
        with tempfile.TemporaryDirectory(prefix="tfmigrate-") as empty:
            _git(Path(empty), "init", "--bare", "--template=")
            answer = _git(folder, f"--git-dir={empty}", "--work-tree=.", *question)
    return {folder / os.fsdecode(name) for name in (answer or b"").split(b"\0")}


def _git(folder: Path, *arguments: str) -> bytes | None:
    # A repository's own settings may name a file monitor, which is a program to run.
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *arguments]
    environment = {key: value for key, value in os.environ.items() if key not in HOOK_VARIABLES}
    done = subprocess.run(command, capture_output=True, env=environment)
    return None if done.returncode else done.stdout
