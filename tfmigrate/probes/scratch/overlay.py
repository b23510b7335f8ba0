"""The file tree as the program sees it: the real one, under a layer of its own changes.

A changed `/a/b` is stored as `<layer>/a/b`. A deleted path is remembered, and hides the real
tree from there down. All but `resolve` and `shown` take paths that `resolve` returned. System
calls go through `posix`, which stays unpatched.
"""

import contextlib
import errno
import functools
import os
import posix
import shutil
import stat
from io import FileIO
from typing import Any, List, Set

SYSTEM_FOLDERS = ("/dev", "/proc", "/sys")
# Unlike the rest of /dev, this holds ordinary files.
MEMORY_DISK = "/dev/shm"
MAX_LINKS = 40

_layer = ""
_own: List[str] = []
_deleted: Set[str] = set()


def start(layer: str, own_folders: List[str]) -> None:
    global _layer
    _layer = layer
    _own.extend(own_folders)


def shown(real: str) -> str:
    """The name by which the program knows a real path."""
    return (real[len(_layer) :] or "/") if _within(real, _layer) else real


def stored(path: str) -> str:
    """Where a changed version of the path is, or would be, kept."""
    return path if _passes_through(path) else _layer + path


def resolve(path: Any, follow: bool = True) -> str:
    """The absolute path without links, except in its last part if not `follow`."""
    name = os.fsdecode(path)
    if not name:
        raise failure(errno.ENOENT, name)
    if not name.startswith("/"):
        name = os.path.join(posix.getcwd(), name)
    return _resolve(shown(name), follow, 0)


def for_reading(path: str) -> str:
    copy = stored(path)
    if _is_deleted(path):
        return copy
    mode = _mode(copy)
    unchanged = not mode or (stat.S_ISDIR(mode) and stat.S_ISDIR(_mode(path)))
    return path if unchanged else copy


def for_writing(path: str, keep: bool = True) -> str:
    """Where to write instead. `keep` brings the present content along."""
    copy = stored(path)
    if copy == path or _mode(copy):
        return copy
    for_writing(os.path.dirname(path), keep=False)
    mode = _mode(for_reading(path))
    with contextlib.suppress(FileExistsError):
        if stat.S_ISDIR(mode):
            posix.mkdir(copy)
        elif keep and stat.S_ISLNK(mode):
            posix.symlink(posix.readlink(path), copy)
        elif keep and stat.S_ISREG(mode):
            _copy_file(path, copy)
    return copy


def for_creating(path: str) -> str:
    if _mode(for_reading(path)):
        raise failure(errno.EEXIST, path)
    _resolve_folder.cache_clear()
    return for_writing(path)


def layers(folder: str) -> List[str]:
    """The real folders whose entries make up this one."""
    places = sorted({for_reading(folder), stored(folder)})
    return [place for place in places if stat.S_ISDIR(_mode(place))]


def list_folder(folder: str) -> List[str]:
    names = posix.listdir(for_reading(folder))
    if len(layers(folder)) > 1:
        hidden = {name for name in names if os.path.join(folder, name) in _deleted}
        added = posix.listdir(stored(folder))
        names = list(dict.fromkeys([*(name for name in names if name not in hidden), *added]))
    # Clearing the folder for temporary files must not take the kit's own with it.
    own = {os.path.basename(path) for path in _own if os.path.dirname(path) == folder}
    return [name for name in names if name not in own]


def deleted_below(folder: str) -> bool:
    return any(_within(path, folder) for path in list(_deleted))


def remove(path: str) -> None:
    if stat.S_ISDIR(posix.lstat(for_reading(path)).st_mode):
        raise failure(errno.EISDIR, path)
    if _mode(stored(path)):
        posix.unlink(stored(path))
    _hide(path)


def remove_folder(path: str) -> None:
    _require_empty_folder(path)
    posix.rmdir(for_writing(path))
    _hide(path)


def rename(source: str, target: str) -> None:
    mode = posix.lstat(for_reading(source)).st_mode
    if source == target:
        return
    if stat.S_ISDIR(mode) and _mode(for_reading(target)):
        _require_empty_folder(target)
    posix.rename(copy_tree(source), for_writing(target, keep=False))
    _hide(source)
    _hide(target)


def copy_tree(path: str) -> str:
    """Bring everything at and below the path into the layer."""
    copy = for_writing(path)
    if stat.S_ISDIR(_mode(copy)) and for_reading(path) != copy:
        for name in list_folder(path):
            copy_tree(os.path.join(path, name))
    return copy


def failure(code: int, path: str) -> OSError:
    return OSError(code, os.strerror(code), path)


def _resolve(path: str, follow: bool, links: int) -> str:
    if links > MAX_LINKS:
        raise failure(errno.ELOOP, path)
    folder, name = os.path.split(path.rstrip("/"))
    if not name:
        return "/"
    folder = _resolve_folder(folder, links)
    path = os.path.join(folder, name)
    if name in (".", ".."):
        return os.path.normpath(path)
    if follow and not _is_system(path):
        real = for_reading(path)
        if stat.S_ISLNK(_mode(real)):
            return _resolve(os.path.join(folder, shown(posix.readlink(real))), True, links + 1)
    return path


@functools.lru_cache(maxsize=4096)
def _resolve_folder(folder: str, links: int) -> str:
    return _resolve(folder, True, links)


def _require_empty_folder(path: str) -> None:
    if not stat.S_ISDIR(posix.lstat(for_reading(path)).st_mode):
        raise failure(errno.ENOTDIR, path)
    if list_folder(path):
        raise failure(errno.ENOTEMPTY, path)


def _hide(path: str) -> None:
    if not _passes_through(path) and _mode(path):
        for_writing(os.path.dirname(path))
        _deleted.add(path)
    _resolve_folder.cache_clear()


def _is_deleted(path: str) -> bool:
    while _deleted and path:
        if path in _deleted:
            return True
        path = path.rpartition("/")[0]
    return False


def _copy_file(path: str, copy: str) -> None:
    with FileIO(path) as source, FileIO(copy, "x") as target:
        shutil.copyfileobj(source, target)
    status = posix.stat(path)
    posix.chmod(copy, status.st_mode)
    posix.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))


def _mode(real: str) -> int:
    """The kind and permissions of what is there, or 0."""
    try:
        return posix.lstat(real).st_mode
    except OSError:
        return 0


def _passes_through(path: str) -> bool:
    return _is_system(path) or any(_within(path, folder) for folder in _own)


def _is_system(path: str) -> bool:
    inside = path.startswith(SYSTEM_FOLDERS) and any(_within(path, f) for f in SYSTEM_FOLDERS)
    return inside and not _within(path, MEMORY_DISK)


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")
