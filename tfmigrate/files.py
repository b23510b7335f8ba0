"""Results appear whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tfmigrate.errors import CannotRun


@contextmanager
def written_atomically(destination: Path) -> Iterator[Path]:
    """Yield a draft path, which replaces `destination` if the block succeeds."""
    draft = destination.absolute().with_name(f".tfmigrate-{uuid.uuid4().hex}.partial")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise CannotRun(f"cannot write {destination}: {error.strerror}") from error
    try:
        yield draft
        os.replace(draft, destination)
    finally:
        draft.unlink(missing_ok=True)


def write_text(destination: Path, text: str) -> None:
    try:
        with written_atomically(destination) as draft:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise CannotRun(f"cannot write {destination}: {error.strerror}") from error
