import io
import json
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tfmigrate import CannotRun
from tfmigrate.recording.format import FRAME_HEADER, Writer, read_events

END = {"type": "end"}
quick = settings(derandomize=True, max_examples=60, deadline=None)


def written(*events):
    stream = io.BytesIO()
    writer = Writer(stream)
    for event in events:
        writer.write(event)
    assert writer.size == len(stream.getvalue())
    return stream.getvalue()


def read(content):
    return list(read_events(io.BytesIO(content), "golden.tfrec"))


SAMPLE = written({"type": "step", "values": [np.arange(6.0).reshape(2, 3)]}, END)


@quick
@given(
    arrays.arrays(
        st.sampled_from(["<f2", "<f4", ">f8", "i1", "<i8", "bool"]),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_arrays_come_back_unchanged(array):
    events = read(written({"type": "step", "values": [array.T, array]}, END))
    for got, expected in zip(events[0]["values"], [array.T, array], strict=True):
        assert got.shape == expected.shape
        np.testing.assert_array_equal(got, expected)


def test_every_truncation_is_refused():
    for length in range(len(SAMPLE)):
        with pytest.raises(CannotRun, match=r"golden\.tfrec is truncated"):
            read(SAMPLE[:length])


def test_every_changed_byte_is_refused():
    for position in range(len(SAMPLE)):
        damaged = bytearray(SAMPLE)
        damaged[position] ^= 0x10
        with pytest.raises(CannotRun, match=r"golden\.tfrec"):
            read(bytes(damaged))


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(CannotRun, match=r"format 2.*upgrade tfmigrate"):
        read(SAMPLE.replace(b"recording 1", b"recording 2"))


def test_converted_line_endings_are_named_as_a_cause():
    with pytest.raises(CannotRun, match="gitattributes"):
        read(SAMPLE.replace(b"\n", b"\r\n"))


def test_an_array_of_objects_is_never_built():
    text, payload = json.dumps({"type": "end", "x": {"$array": ["|O", [1], 0]}}).encode(), bytes(16)
    header = FRAME_HEADER.pack(len(text), len(payload), zlib.crc32(text + payload))
    with pytest.raises(CannotRun, match="damaged"):
        read(written() + header + text + payload)
