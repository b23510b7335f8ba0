"""Each way to name a checkpoint, and each way for it to be damaged."""

import shutil
import tracemalloc

import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.checkpoints import ports
from tests.checkpoints.ports import TOLERANCE, adam, gap, random, refusal, saved
from tfmigrate import load_tf1_checkpoint
from tfmigrate.checkpoints.reading import BLOCK_BYTES

PREFIX, DATA = "model.ckpt-5", "model.ckpt-5.data-00000-of-00001"


def two_layers():
    return ports.sequential(*[keras.layers.Dense(4, "tanh", False) for _ in range(2)])


@pytest.mark.parametrize(
    "form", ["", "checkpoint", PREFIX, f"{PREFIX}.index", f"{PREFIX}.meta", DATA]
)
def test_each_form_of_the_path(copy_of, form):
    folder, model = copy_of("adam"), ports.mlp()
    assert load_tf1_checkpoint(str(folder / form), model).prefix == folder / PREFIX
    assert gap(model, folder) < TOLERANCE


def test_a_copied_folder_gives_its_own_checkpoint_and_not_the_original(written, copy_of):
    folder = copy_of("adam")
    for named in (written / "sgd" / PREFIX, f"C:\\\\runs\\\\{PREFIX}"):
        (folder / "checkpoint").write_bytes(f'model_checkpoint_path: "{named}"\r\n'.encode())
        assert load_tf1_checkpoint(folder, ports.mlp()).prefix == folder / PREFIX


def test_a_folder_that_does_not_name_its_newest(copy_of):
    folder = copy_of("adam")
    (folder / "checkpoint").unlink()
    assert load_tf1_checkpoint(folder, ports.mlp()).prefix == folder / PREFIX
    shutil.copy(folder / f"{PREFIX}.index", folder / "model.ckpt-9.index")
    assert "model.ckpt-9" in str(refusal(folder, ports.mlp()))
    assert f"Pass one of: {folder / PREFIX}" in str(refusal(folder / "model.ckpt", ports.mlp()))


def test_any_shard_names_the_checkpoint_and_none_may_be_missing(copy_of):
    folder, model = copy_of("sharded"), two_layers()
    *others, last = sorted(folder.glob("*.data-*"))
    assert others
    load_tf1_checkpoint(last, model)
    assert gap(model, folder) < TOLERANCE
    last.unlink()
    assert last.name in str(refusal(folder, two_layers()))


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
@pytest.mark.parametrize(
    ("case", "name"), [("adam", DATA), ("adam", f"{PREFIX}.index"), ("single_file", PREFIX)]
)
def test_a_truncated_file(copy_of, case, name, kept):
    file = copy_of(case) / name
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    message = str(refusal(file.parent, ports.mlp(), adam()))
    assert name in message and "cut short" in message


@pytest.mark.parametrize("name", [DATA, f"{PREFIX}.index"])
def test_a_flipped_bit_is_found_before_anything_is_assigned(copy_of, name):
    file = copy_of("adam") / name
    content = bytearray(file.read_bytes())
    content[-100] ^= 1
    file.write_bytes(content)
    assert "checksum" in str(refusal(file.parent, ports.mlp(), adam()))


def test_a_damaged_graph_is_no_evidence(copy_of):
    meta = copy_of("backwards") / f"{PREFIX}.meta"
    model = ports.sequential(keras.layers.Dense(4, "tanh"), keras.layers.Dense(4))
    load_tf1_checkpoint(meta, model)
    assert gap(model, meta.parent) < TOLERANCE
    meta.write_bytes(meta.read_bytes()[:5000])
    assert "match={" in str(refusal(meta, model))


def test_partitions_are_joined_in_order_and_none_may_be_missing(tmp_path):
    table, model = random(9000, 2), [tf.Variable(tf.zeros([9000, 2]))]
    parts = {f"9000 2 {top},30:-": table[top : top + 30] for top in range(8970, -1, -30)}

    def save(prefix, places):
        names, tensors = ["table"] * len(places), [parts[place] for place in places]
        tf.raw_ops.SaveV2(
            prefix=prefix, tensor_names=names, shape_and_slices=places, tensors=tensors
        )
        return prefix

    assert "only some" in str(refusal(save(str(tmp_path / "some"), list(parts)[1:]), model))
    load_tf1_checkpoint(save(str(tmp_path / "all"), list(parts)), model)
    assert np.array_equal(model[0], table)


def test_a_checkpoint_of_tf2(tmp_path):
    model = [tf.Variable(1.0)]
    prefix = tf.train.Checkpoint(model=model).write(str(tmp_path / "new"))
    assert "not by a TF1 Saver" in str(refusal(prefix, model))


def test_many_tensors_of_every_type_agree_with_what_was_saved(tmp_path):
    dtypes = [np.float16, np.float64, np.int64, np.bool_, tf.bfloat16.as_numpy_dtype]
    tensors = {f"é/{'n' * 999}/v{n}": random(n, 2).astype(dtypes[n % 5]) for n in range(40)}
    model = {name: tf.Variable(np.zeros_like(value)) for name, value in tensors.items()}
    load_tf1_checkpoint(saved(tmp_path, tensors), model)
    np.testing.assert_equal({name: each.numpy() for name, each in model.items()}, tensors)


def test_a_large_tensor_is_never_whole_in_memory(tmp_path):
    table = np.arange(6 * BLOCK_BYTES // 4 + 64, dtype=np.float32).reshape(-1, 64)
    prefix, model = saved(tmp_path, {"table": table}), [tf.Variable(tf.zeros(table.shape))]
    tracemalloc.start()
    load_tf1_checkpoint(prefix, model)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3 * BLOCK_BYTES
    assert np.array_equal(model[0], table)
