"""A child's line to the command that started it: progress, a byte stream, and its result."""

import contextlib
import json
import os
import sys
import time
from typing import IO, Any, Dict, NoReturn

PROGRESS_SECONDS = 0.2

# Opened before the watched program starts, so neither its chdir nor the write redirect applies.
_files: Dict[str, IO[bytes]] = {}
_last_progress = 0.0
folder = ""


def connect(child_folder: str) -> None:
    """Keep standard input and output for the kit; the program gets no input, and a log."""
    global folder
    folder = child_folder
    _files["input"] = os.fdopen(os.dup(0), "rb")
    _files["output"] = os.fdopen(os.dup(1), "wb")
    for name in ("result.json", "progress"):
        _files[name] = open(os.path.join(folder, name), "wb", buffering=0)  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(os.path.join(folder, "stdout"), os.O_WRONLY | os.O_APPEND), 1)


def input_stream() -> IO[bytes]:
    return _files["input"]


def output_stream() -> IO[bytes]:
    return _files["output"]


def report_progress(count: int) -> None:
    global _last_progress
    if time.monotonic() - _last_progress > PROGRESS_SECONDS:
        _last_progress = time.monotonic()
        _files["progress"].seek(0)
        _files["progress"].write(b"%20d" % count)


def finish(result: Any) -> NoReturn:
    _leave({"result": result})


def fail(message: str) -> NoReturn:
    _leave({"error": message})


def _leave(outcome: Dict[str, Any]) -> NoReturn:
    """Exit at once: unwinding would run the program's `finally:` blocks, which tend to save."""
    try:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        _files["result.json"].write(json.dumps(outcome).encode())
    except OSError as error:
        os._exit(error.errno or 1)
    os._exit(0)
