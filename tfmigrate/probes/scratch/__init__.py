"""Sends a watched program's writes to scratch space. docs/safety.md says what is covered."""

import contextlib
import os

from tfmigrate.probes import parent
from tfmigrate.probes.scratch import (
    kernel,
    libraries,
    overlay,
    python_files,
    shell,
    tf_feeds,
    tf_files,
    tf_names,
)


def install(folder: str) -> None:
    """Call once, on the program's thread, before the program starts or TensorFlow is imported."""
    files, temporary = (os.path.join(folder, name) for name in ("files", "tmp"))
    os.makedirs(files)
    os.makedirs(temporary)
    os.environ["TMPDIR"] = temporary
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    fonts = os.path.join(os.path.abspath(cache), "tfmigrate", "matplotlib")
    with contextlib.suppress(OSError):
        os.makedirs(fonts, exist_ok=True)
    if not os.access(fonts, os.W_OK):
        fonts = temporary

    own = [os.path.realpath(path) for path in (folder, parent.folder, fonts) if path]
    overlay.start(os.path.realpath(files), own)
    confined = kernel.allow_writes_only_in([*own, *overlay.SYSTEM_FOLDERS])
    python_files.install()
    shell.install(confined)
    libraries.install(fonts)
    tf_files.install()
    tf_names.install()
    tf_feeds.install()
