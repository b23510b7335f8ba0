"""The time and memory of `check`, beside plain runs of the same two programs for the same steps."""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

LEGACY = """
import sys
import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
width, steps = map(int, sys.argv[1:])
x, y = tf.placeholder(tf.float32, [None, 100]), tf.placeholder(tf.int64, [None])
hidden = x
for size_in, size_out in (100, width), (width, width), (width, 10):
    kernel = tf.Variable(tf.random_normal([size_in, size_out], stddev=0.05))
    logits = tf.matmul(hidden, kernel) + tf.Variable(tf.zeros([size_out]))
    hidden = tf.nn.relu(logits)
loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=logits))
train = tf.train.AdamOptimizer(1e-4).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(steps):
        batch = np.random.randn(64, 100).astype("float32")
        session.run(train, {x: batch, y: batch[:, :10].argmax(1)})
"""
PORT = """
import sys
import numpy as np
import tensorflow as tf
from tensorflow import keras

width, steps = map(int, sys.argv[1:])
model = keras.Sequential([keras.Input([100])])
for size, activation in (width, "relu"), (width, "relu"), (10, None):
    model.add(keras.layers.Dense(size, activation, kernel_initializer="random_normal"))
optimizer = keras.optimizers.Adam(1e-4, epsilon=1e-8)

@tf.function
def train(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, model(x)))
    optimizer.apply_gradients(zip(tape.gradient(loss, model.weights), model.weights))

for _ in range(steps):
    batch = np.random.randn(64, 100).astype("float32")
    train(batch, batch[:, :10].argmax(1))
"""
# The width of the hidden layers, and the number of steps.
CASES = {"small": (64, 200), "long": (64, 2000), "medium": (950, 200), "large": (3110, 200)}


def resident_bytes(pid: int) -> int:
    """Of a process and all its descendants, from Linux's /proc."""
    try:
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return own + sum(resident_bytes(int(child)) for child in children)


def measure(command: list[str], folder: str) -> tuple[float, float]:
    """Seconds, and the peak of the process tree's memory in MB."""
    samples, started = [0], time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )

    def watch() -> None:
        while process.returncode is None:
            samples.append(resident_bytes(process.pid))
            time.sleep(0.05)

    threading.Thread(target=watch, daemon=True).start()
    printed, _ = process.communicate()
    if process.returncode:
        sys.exit(printed.decode())
    return time.perf_counter() - started, max(samples) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--legacy-python", default=os.environ.get("TFMIGRATE_LEGACY_PYTHON"))
    parser.add_argument("--port-python", default=sys.executable)
    options = parser.parse_args()
    python = options.legacy_python or sys.executable
    print("parameters  steps  legacy s  port s  check s  ratio  check MB")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "legacy.py").write_text(LEGACY)
        Path(folder, "port.py").write_text(PORT)
        for width, steps in (CASES[name] for name in options.cases):
            arguments = [str(width), str(steps)]
            legacy, _ = measure([python, "legacy.py", *arguments], folder)
            port, _ = measure([options.port_python, "port.py", *arguments], folder)
            command = [sys.executable, "-m", "tfmigrate", "check", "legacy.py", "port.py"]
            command += ["--legacy-python", python, "--port-python", options.port_python]
            command += ["--steps", "all", "--", *arguments]
            check, megabytes = measure(command, folder)
            print(
                f"{width * (width + 112) + 10:10,} {steps:6} {legacy:9.1f} {port:7.1f} "
                f"{check:8.1f} {check / (legacy + port):6.2f} {megabytes:9,.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
