"""From whatever a user calls the checkpoint to its prefix."""

import os
import re
from pathlib import Path

from google.protobuf import text_format
from tensorflow.python.training.checkpoint_state_pb2 import CheckpointState

from tfmigrate.errors import CannotRun

PART = re.compile(r"\.(index|meta|data-\d+-of-\d+)$")
STATE_FILE = "checkpoint"


def find_prefix(given: str | os.PathLike[str]) -> Path:
    """`given` is a prefix, one of the checkpoint's files, or its folder."""
    path = Path(given).expanduser()
    if part_of(path, "index").is_file():
        return path
    if path.is_dir():
        return _newest_in(path)
    if path.name == STATE_FILE and path.is_file():
        return _newest_in(path.parent)
    prefix = Path(PART.sub("", str(path)))
    if not _exists(prefix):
        raise CannotRun(f"no checkpoint at {path}: {prefix}.index is missing{_offer(path.parent)}")
    return prefix


def part_of(prefix: Path, suffix: str) -> Path:
    return Path(f"{prefix}.{suffix}")


def _exists(prefix: Path) -> bool:
    """The format from before TensorFlow 0.12 is one file, named as the prefix."""
    return part_of(prefix, "index").is_file() or prefix.is_file()


def _newest_in(folder: Path) -> Path:
    if (folder / STATE_FILE).is_file():
        return _named_by(folder / STATE_FILE)
    found = _prefixes_in(folder) or _prefixes_in(folder / "variables")
    if len(found) == 1:
        return found[0]
    if found:
        raise CannotRun(f"{folder} has no `checkpoint` file to name the newest{_offer(folder)}")
    raise CannotRun(f"no checkpoint in {folder}: it has no .index file")


def _named_by(state_file: Path) -> Path:
    folder = state_file.parent
    try:
        named = text_format.Parse(state_file.read_bytes(), CheckpointState()).model_checkpoint_path
    except (text_format.ParseError, UnicodeError) as error:
        raise CannotRun(f"{state_file} is damaged ({error}){_offer(folder)}") from error
    # The path is the one at saving time. The folder may be a copy, even from Windows.
    prefix = folder / re.split(r"[\\/]", named)[-1]
    if not _exists(prefix):
        raise CannotRun(f"{state_file} names {named!r}, which is not beside it{_offer(folder)}")
    return prefix


def _prefixes_in(folder: Path) -> list[Path]:
    return sorted(index.with_suffix("") for index in folder.glob("*.index"))


def _offer(folder: Path) -> str:
    found = _prefixes_in(folder)
    return f". Pass one of: {', '.join(map(str, found))}" if found else ""
