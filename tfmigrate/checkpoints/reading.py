"""The tensors of a checkpoint, a few megabytes at a time.

TensorFlow's own reader returns whole tensors, which doubles the memory of a model that is mostly
one embedding, and it takes `[` in a path for a pattern. It serves only for the oldest format.
"""

import bisect
import glob
import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import google_crc32c
import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf.tensor_bundle_pb2 import BundleEntryProto, BundleHeaderProto

from tfmigrate.checkpoints.index import masked, read_table
from tfmigrate.checkpoints.locating import part_of
from tfmigrate.errors import CannotRun
from tfmigrate.parity.layouts import Shape

BLOCK_BYTES = 8 << 20
Block = tuple[tuple[slice, ...], np.ndarray]
"""Where in its tensor a part belongs, and its values."""


@dataclass(frozen=True)
class Stored:
    shape: Shape
    dtype: tf.DType

    @property
    def is_numeric(self) -> bool:
        return self.dtype.is_numeric or self.dtype.is_bool


class Reader:
    tensors: dict[str, Stored]

    def blocks(self, name: str) -> Iterator[Block]:
        """Damage may show only after the last block."""
        raise NotImplementedError

    def read(self, name: str) -> np.ndarray:
        whole = np.empty(self.tensors[name].shape, self.tensors[name].dtype.as_numpy_dtype)
        for place, values in self.blocks(name):
            whole[place] = values
        return whole

    def verify(self, name: str) -> None:
        for _ in self.blocks(name):
            pass


def open_checkpoint(prefix: Path, files: ExitStack) -> Reader:
    has_index = part_of(prefix, "index").is_file()
    reader = BundleReader(prefix, files) if has_index else SingleFileReader(prefix)
    if "_CHECKPOINTABLE_OBJECT_GRAPH" in reader.tensors:
        raise CannotRun(
            f"{prefix} was written by tf.train.Checkpoint or Keras, not by a TF1 Saver; "
            "restore it with tf.train.Checkpoint"
        )
    return reader


class BundleReader(Reader):
    """Holds every shard open, so a training job that deletes the checkpoint does no harm."""

    def __init__(self, prefix: Path, files: ExitStack) -> None:
        index = part_of(prefix, "index")
        try:
            table = read_table(index.read_bytes())
            header = BundleHeaderProto.FromString(table.pop(b""))
        except (ValueError, KeyError) as error:
            raise CannotRun(f"{index} is damaged: {error}") from error
        if header.endianness != BundleHeaderProto.LITTLE:
            raise CannotRun(f"{index} was written on a big-endian machine")
        count = header.num_shards
        self._shards: list[IO[bytes]] = [
            files.enter_context(part_of(prefix, f"data-{shard:05}-of-{count:05}").open("rb"))
            for shard in range(count)
        ]
        self._entries = {key: BundleEntryProto.FromString(value) for key, value in table.items()}
        self._keys = list(self._entries)
        self.tensors = {
            key.decode(): Stored(_shape(entry), tf.as_dtype(entry.dtype))
            for key, entry in self._entries.items()
            if not key.startswith(b"\0")
        }
        sizes = [shard.seek(0, 2) for shard in self._shards]
        for entry in self._entries.values():
            if entry.offset + entry.size > sizes[entry.shard_id]:
                name, size = self._shards[entry.shard_id].name, sizes[entry.shard_id]
                raise CannotRun(f"{name} is cut short: it ends after {size:,} bytes")

    def blocks(self, name: str) -> Iterator[Block]:
        entry = self._entries[name.encode()]
        if not entry.slices:
            yield from self._blocks_of(name, entry, [0] * len(entry.shape.dim))
        # The parts of a partitioned variable have keys of their own, which sort as their corners.
        first = bisect.bisect(self._keys, b"\0" + name.encode() + b"\0\1")
        corners = sorted([extent.start for extent in part.extent] for part in entry.slices)
        parts = [self._entries[key] for key in self._keys[first : first + len(corners)]]
        if parts and sum(math.prod(_shape(part)) for part in parts) != math.prod(_shape(entry)):
            raise CannotRun(f"the checkpoint holds only some of the partitions of {name}")
        for part, corner in zip(parts, corners, strict=True):
            yield from self._blocks_of(name, part, corner)

    def _blocks_of(self, name: str, entry: BundleEntryProto, corner: list[int]) -> Iterator[Block]:
        shape, dtype = _shape(entry), np.dtype(self.tensors[name].dtype.as_numpy_dtype)
        shard, checksum = self._shards[entry.shard_id], 0
        height, row_bytes = math.prod(shape[:1]), math.prod(shape[1:]) * dtype.itemsize
        rows = max(1, BLOCK_BYTES // max(1, row_bytes))
        for top in range(0, height, rows):
            size = (min(rows, height - top), *shape[1:])
            shard.seek(entry.offset + top * row_bytes)
            content = shard.read(size[0] * row_bytes)
            checksum = google_crc32c.extend(checksum, content)
            starts = [corner[0] + top, *corner[1:]] if shape else []
            place = tuple(slice(at, at + length) for at, length in zip(starts, size, strict=False))
            yield place, np.frombuffer(content, dtype).reshape(size if shape else ())
        if masked(checksum) != entry.crc32c:
            raise CannotRun(f"{shard.name} is damaged: the checksum of {name} is wrong")


class SingleFileReader(Reader):
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._reader = tf.train.load_checkpoint(glob.escape(str(path)))
        except tf.errors.OpError as error:
            raise CannotRun(f"{path} is not a checkpoint, or is cut short") from error
        dtypes = self._reader.get_variable_to_dtype_map()
        shapes = self._reader.get_variable_to_shape_map()
        self.tensors = {name: Stored(tuple(shapes[name]), dtypes[name]) for name in sorted(shapes)}

    def blocks(self, name: str) -> Iterator[Block]:
        try:
            yield (), self._reader.get_tensor(name)
        except tf.errors.OpError as error:
            raise CannotRun(f"cannot read {name} from {self._path}: {error.message}") from error


def _shape(entry: BundleEntryProto) -> Shape:
    return tuple(dimension.size for dimension in entry.shape.dim)
