"""Libraries other than TensorFlow that open files from compiled code."""

import os
import urllib.parse
from typing import Any, Callable, Dict

from tfmigrate.probes.patching import after_import, wrap
from tfmigrate.probes.scratch import native

HDF5_MODES: Dict[Any, native.Access] = {"r": native.read, "w": native.write}
OPENCV: Dict[str, native.Access] = {
    "imread": native.read,
    "imwrite": native.write,
    "VideoCapture": native.read,
    "VideoWriter": native.write,
}


def install(font_cache: str) -> None:
    after_import("h5py._hl.files", lambda module: wrap(module.File, "__init__", _open_hdf5))
    after_import("h5py", lambda h5py: native.redirect(h5py, "is_hdf5", 0, "fname", native.read))
    after_import("cv2", _patch_opencv)
    for name in ("sqlite3", "sqlite3.dbapi2"):
        after_import(name, lambda module: native.redirect(module, "connect", 0, "database", _db))
    # Listing the fonts takes seconds, so the list is kept from one run to the next.
    after_import("matplotlib", lambda module: wrap(module, "get_cachedir", lambda _: font_cache))


def _open_hdf5(
    original: Callable[..., None], file: Any, name: Any, *args: Any, **kwargs: Any
) -> None:
    # Before h5py 3, a file opened without a mode is writable.
    mode = args[0] if args else kwargs.get("mode", (original.__defaults__ or [None])[0])
    access = HDF5_MODES.get(mode, native.update)
    original(file, native.translate(access, name), *args, **kwargs)


def _patch_opencv(cv2: Any) -> None:
    for name, access in OPENCV.items():
        if hasattr(cv2, name):
            native.redirect(cv2, name, 0, "filename", access)


def _db(name: str) -> str:
    if name.startswith("file:"):
        uri = urllib.parse.urlsplit(name)
        path = urllib.parse.quote(_db(urllib.parse.unquote(uri.path)))
        return f"file:{path}?{uri.query}"
    if name in ("", ":memory:"):
        return name
    for journal in (name + "-wal", name + "-journal"):
        if os.path.exists(journal) and native.read(name) == name:
            native.update(journal)
    return native.update(name)
