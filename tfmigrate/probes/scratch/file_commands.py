"""The shell's common file commands, carried out on the overlay."""

import os
import shutil
import sys
from pathlib import Path
from typing import Callable, Dict, List, Optional, Tuple

from tfmigrate.probes.scratch.tf_files import delete_tree

LONG_OPTIONS = {"--force": "-f", "--parents": "-p", "--recursive": "-r", "--verbose": "-v"}


def _rm(options: str, path: str) -> None:
    if "f" not in options or os.path.lexists(path):
        (delete_tree if "r" in options.lower() else os.remove)(path)


def _mkdir(options: str, path: str) -> None:
    Path(path).mkdir(parents="p" in options, exist_ok="p" in options)


def _cp(options: str, source: str, target: str) -> None:
    if not (os.path.isdir(source) and set(options) & set("arR")):
        shutil.copy2(source, target)
        return
    names = os.listdir(source)
    os.makedirs(target, exist_ok=True)
    for name in names:
        _cp(options, os.path.join(source, name), os.path.join(target, name))


def _mv(options: str, source: str, target: str) -> None:
    os.rename(source, target)


# Name, the options understood, and what is done for each operand.
COMMANDS: Dict[str, Tuple[str, Callable[..., None]]] = {
    "cp": ("afprRv", _cp),
    "mkdir": ("pv", _mkdir),
    "mv": ("fv", _mv),
    "rm": ("frRv", _rm),
    "rmdir": ("v", lambda options, path: os.rmdir(path)),
    "touch": ("", lambda options, path: Path(path).touch()),
}


def run(words: List[str], folder: str) -> Optional[int]:
    """Return the command's exit status, or None if it is not one of these."""
    name = os.path.basename(words[0])
    if name not in COMMANDS:
        return None
    understood, action = COMMANDS[name]
    arguments = [LONG_OPTIONS.get(word, word) for word in words[1:] if word not in ("", "--")]
    options = "".join(word[1:] for word in arguments if word.startswith("-"))
    paths = [os.path.join(folder, word) for word in arguments if not word.startswith("-")]
    if not set(options) <= set(understood):
        return None
    status = 0
    for operands in _pairs(paths) if name in ("cp", "mv") else [[path] for path in paths]:
        try:
            action(options, *operands)
        except OSError as error:
            print(f"{name}: {error}", file=sys.stderr)
            status = 1
    return status


def _pairs(paths: List[str]) -> List[List[str]]:
    sources = paths[:-1]
    if sources and os.path.isdir(paths[-1]):
        return [[s, os.path.join(paths[-1], os.path.basename(s.rstrip("/")))] for s in sources]
    return [[source, paths[-1]] for source in sources]
