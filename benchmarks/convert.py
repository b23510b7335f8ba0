"""Does a converted program train as fast as its original, and what does converting cost?

The original runs on the interpreter in TFMIGRATE_LEGACY_PYTHON, or given as the argument.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tfmigrate.checking import Program, check
from tfmigrate.convert.conversion import convert

# Layer width and batch size.
SIZES = [(16, 16), (512, 128)]
ROUNDS = 3
PROGRAM = """\
import sys
import time

import numpy as np
import tensorflow as tf

width, batch = int(sys.argv[1]), int(sys.argv[2])
data = np.random.randn(batch, 64).astype(np.float32)
x = tf.placeholder(tf.float32, [None, 64])
hidden = tf.layers.dense(tf.layers.dense(x, width, tf.tanh), width, tf.tanh)
loss = tf.losses.mean_squared_error(x, tf.layers.dense(hidden, 64))
train = tf.train.AdamOptimizer(1e-4).minimize(loss)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    seconds = []
    for step in range(400):
        start = time.perf_counter()
        _, value = sess.run([train, loss], {x: data})
        seconds.append(time.perf_counter() - start)
print(np.median(seconds))
"""


def step_milliseconds(python: str, path: Path, size: tuple[int, int]) -> float:
    done = subprocess.run([python, path, *map(str, size)], capture_output=True, check=True)
    return 1000 * float(done.stdout)


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def main() -> None:
    python = sys.argv[1] if sys.argv[1:] else os.environ["TFMIGRATE_LEGACY_PYTHON"]
    with tempfile.TemporaryDirectory() as folder:
        original, port = Path(folder, "original.py"), Path(folder, "port.py")
        original.write_text(PROGRAM)
        arguments = [str(each) for each in SIZES[0]]
        legacy = Program(original, arguments, python)
        converting = seconds_of(lambda: convert(legacy, port))
        checking = seconds_of(lambda: check(legacy, Program(port, arguments), outputs=True))
        print(f"convert {converting:.1f} s, check {checking:.1f} s")
        for size in SIZES:
            sides = [(python, original), (sys.executable, port)]
            rounds = [[step_milliseconds(*side, size) for side in sides] for _ in range(ROUNDS)]
            old, new = map(statistics.median, zip(*rounds, strict=True))
            print(f"width {size[0]}, batch {size[1]}: original {old:.2f} ms, port {new:.2f} ms")


if __name__ == "__main__":
    main()
