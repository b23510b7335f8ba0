"""What `os.scandir` returns, for a folder of the overlay."""

import os
from typing import Any, Iterator, List


class Entry:
    """Like `os.DirEntry`, which cannot be instantiated."""

    def __init__(self, name: Any, path: Any, resolved: str) -> None:
        self.name = name
        self.path = path
        self._resolved = resolved

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self._resolved, follow_symlinks=follow_symlinks)

    def inode(self) -> int:
        return os.lstat(self._resolved).st_ino

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self._resolved) and (follow_symlinks or not self.is_symlink())

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self._resolved) and (follow_symlinks or not self.is_symlink())

    def is_symlink(self) -> bool:
        return os.path.islink(self._resolved)

    def is_junction(self) -> bool:
        return False


class Entries(Iterator[Entry]):
    def __init__(self, entries: List[Entry]) -> None:
        self._entries = iter(entries)

    def __next__(self) -> Entry:
        return next(self._entries)

    def __enter__(self) -> "Entries":
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())
