"""Runs many programs in one child, with none of the checker, and returns what they print.

Every random op reads from one fixed table, so that a program and its port start alike.
"""

import contextlib
import io
import sys
import traceback

import numpy as np
import tensorflow as tf

GENERATOR = np.random.RandomState(1)
NORMAL = GENERATOR.randn(20000)
TABLES = {
    ("random_uniform", "stateless_random_uniform_v2"): GENERATOR.rand(20000),
    ("random_standard_normal", "stateless_random_normal_v2"): NORMAL,
    ("truncated_normal", "stateless_truncated_normal_v2"): NORMAL[abs(NORMAL) < 2],
}


def reader(table):
    def draw(shape, *args, **kwargs):
        dtype = kwargs["dtype"] if "dtype" in kwargs else args[0]
        return tf.reshape(tf.constant(table, dtype)[: tf.reduce_prod(shape)], shape)

    return draw


def fix_draws():
    for (stateful, stateless), table in TABLES.items():
        setattr(sys.modules["tensorflow.python.ops.gen_random_ops"], stateful, reader(table))
        with contextlib.suppress(KeyError):
            module = sys.modules["tensorflow.python.ops.gen_stateless_random_ops_v2"]
            setattr(module, stateless, reader(table))


def run(path, arguments, is_legacy):
    with open(path, encoding="utf-8") as file:
        text = file.read()
    if is_legacy:
        text = text.replace("import tensorflow as tf", "import tensorflow.compat.v1 as tf")
    sys.argv = [path, *arguments]
    sys.modules.pop("toy_data", None)
    printed = io.StringIO()
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(printed))
        if is_legacy:
            stack.enter_context(tf.Graph().as_default())
        names = {"__name__": "__main__"}
        exec(compile(text, path, "exec"), names)
        if "sess" in names:
            with contextlib.suppress(RuntimeError):
                names["sess"].close()
    return [float(word) for word in printed.getvalue().split()]


def main(request):
    sys.path.insert(0, request["programs"])
    if request["is_legacy"]:
        tf.compat.v1.disable_v2_behavior()
    fix_draws()
    results = []
    for path, arguments in request["runs"]:
        try:
            results.append(run(path, arguments, request["is_legacy"]))
        except Exception:
            results.append(traceback.format_exc())
    return results
