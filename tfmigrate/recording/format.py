"""A recording's bytes: a version line, then checksummed frames of JSON and raw arrays."""

import json
import re
import struct
import zlib
from typing import IO, Any, Dict, Iterator, List

import numpy as np

from tfmigrate.errors import CannotRun

Event = Dict[str, Any]

MAGIC = b"tfmigrate recording "
VERSION = 1
# The length of the JSON, the length of the arrays, and a CRC-32 of both.
FRAME_HEADER = struct.Struct("<IQI")
MAX_FRAME_BYTES = 1 << 36
ALIGNMENT = 16
PLAIN_DTYPE = re.compile(r"[<|][biufc]\d{1,2}")


class Truncated(CannotRun):
    """The stream ended before its last event."""


class Writer:
    def __init__(self, stream: IO[bytes], checksums: bool = True) -> None:
        """A pipe damages nothing, and checksums would cost as much as a large model's step."""
        self._stream, self._checksums = stream, checksums
        self.size = stream.write(MAGIC + b"%d\n" % VERSION)

    def write(self, event: Event) -> None:
        chunks: List[Any] = []
        length = 0

        def store(value: Any) -> Any:
            nonlocal length
            if not isinstance(value, np.ndarray):
                return value.item()
            array = np.ascontiguousarray(value, value.dtype.newbyteorder("<")).reshape(-1)
            padding = bytes(-array.nbytes % ALIGNMENT)
            reference = {"$array": [array.dtype.str, value.shape, length]}
            chunks.extend((array.view(np.uint8).data, padding))
            length += array.nbytes + len(padding)
            return reference

        text = json.dumps(event, default=store, separators=(",", ":")).encode()
        checksum = zlib.crc32(text)
        for chunk in chunks if self._checksums else ():
            checksum = zlib.crc32(chunk, checksum)
        for chunk in (FRAME_HEADER.pack(len(text), length, checksum), text, *chunks):
            self._stream.write(chunk)
        self._stream.flush()
        self.size += FRAME_HEADER.size + len(text) + length


def is_recording(start: bytes) -> bool:
    return start.startswith(MAGIC)


def read_events(stream: IO[bytes], name: str, checksums: bool = True) -> Iterator[Event]:
    """Yield events up to and including the one of type "end"."""
    _check_version(stream.readline(len(MAGIC) + 10), name)
    while True:
        event = _read_frame(stream, name, checksums)
        yield event
        if event["type"] == "end":
            return


def _check_version(line: bytes, name: str) -> None:
    if MAGIC.startswith(line):
        raise _truncated(name)
    version = line[len(MAGIC) :].rstrip(b"\n")
    if not is_recording(line) or not version.isdigit():
        raise _damaged(name)
    if int(version) != VERSION:
        raise CannotRun(
            f"{name} has recording format {int(version)}, and this tfmigrate reads format "
            f"{VERSION}: upgrade tfmigrate"
        )


def _read_frame(stream: IO[bytes], name: str, checksums: bool) -> Event:
    text_length, length, checksum = FRAME_HEADER.unpack(_read(stream, FRAME_HEADER.size, name))
    text, payload = _read(stream, text_length, name), _read(stream, length, name)
    if checksums and zlib.crc32(payload, zlib.crc32(text)) != checksum:
        raise _damaged(name)

    def load(fields: Dict[str, Any]) -> Any:
        if "$array" not in fields:
            return fields
        dtype, shape, offset = fields["$array"]
        if not PLAIN_DTYPE.fullmatch(dtype):
            raise ValueError(dtype)
        return np.ndarray(shape, dtype, payload, offset)

    try:
        event: Event = json.loads(bytes(text), object_hook=load)
        event["type"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise _damaged(name) from None
    return event


def _read(stream: Any, length: int, name: str) -> memoryview:
    if length > MAX_FRAME_BYTES:
        raise _damaged(name)
    try:
        # Pages are not touched until they are filled, so a damaged length costs no memory.
        buffer = np.empty(length, np.uint8).data
    except MemoryError:
        raise _damaged(name) from None
    if stream.readinto(buffer) != length:
        raise _truncated(name)
    return buffer


def _truncated(name: str) -> Truncated:
    return Truncated(f"{name} is truncated: record it again")


def _damaged(name: str) -> CannotRun:
    return CannotRun(
        f"{name} is damaged: record it again. If it went through git, mark it `binary` in "
        ".gitattributes, so that its line endings are left alone"
    )
