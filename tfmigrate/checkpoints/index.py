"""A checkpoint's `.index` file: a LevelDB table, from a tensor's name to where its bytes are.

The format is defined in tensorflow/core/lib/io/table_format.txt.
"""

import io
from collections.abc import Iterator

import google_crc32c

FOOTER_SIZE = 48
MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")


def read_table(content: bytes) -> dict[bytes, bytes]:
    """In the order of the keys. Raises `ValueError` if the table is damaged."""
    if len(content) < FOOTER_SIZE or not content.endswith(MAGIC):
        raise ValueError("it is cut short, or is no checkpoint index")
    footer = io.BytesIO(content[-FOOTER_SIZE:])
    _block(content, footer)
    handles = [handle for _, handle in _records(_block(content, footer))]
    return dict(record for at in handles for record in _records(_block(content, io.BytesIO(at))))


def masked(checksum: int) -> int:
    """A CRC-32C as TensorFlow stores it."""
    return (((checksum >> 15) | (checksum << 17)) + 0xA282EAD8) & 0xFFFFFFFF


def _block(content: bytes, handle: io.BytesIO) -> bytes:
    """A block is followed by a byte that names its compression, and a checksum of both."""
    start = _varint(handle)
    end = start + _varint(handle)
    stored = int.from_bytes(content[end + 1 : end + 5], "little")
    if masked(google_crc32c.value(content[start : end + 1])) != stored:
        raise ValueError("its checksum is wrong")
    if content[end]:
        raise ValueError("it is compressed, which no Saver does")
    return content[start:end]


def _records(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    end = len(block) - 4 * (int.from_bytes(block[-4:], "little") + 1)
    stream, key = io.BytesIO(block), b""
    while stream.tell() < end:
        shared, own, size = _varint(stream), _varint(stream), _varint(stream)
        key = key[:shared] + stream.read(own)
        yield key, stream.read(size)


def _varint(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 64, 7):
        byte = int.from_bytes(stream.read(1), "little")
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value
