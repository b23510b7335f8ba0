"""Compares the APIs of TF 1.15 and TF2, for tfmigrate/convert/availability.txt.

    python tests/scan/survey.py TF1_PYTHON > tfmigrate/convert/availability.txt

With no argument it prints the API of the TensorFlow at hand, on Python 3.6 or newer.
"""

import inspect
import json
import os
import subprocess
import sys
import types

HEADER = """\
# What TensorFlow 1.15 has and TensorFlow 2 lacks. Written by tests/scan/survey.py.
# NAME compat: left in tf.compat.v1. NAME removed: not even there. Both cover what is below NAME.
# NAME keywords K...: in both, but only TF1 takes these arguments."""
# Not walked: gone as a whole, or the same in both.
CLOSED = ("tf.compat.v1", "tf.compat.v2", "tf.contrib", "tf.raw_ops", "tf.keras.applications")
NOT_API = ("tf.python", "tf.core", "tf.tools", "tf.compiler", "tf.keras.src")
STRAYS = ("absolute_import", "division", "print_function", "tf_decorator")
# No attributes of 1.15: modules that have to be imported, and names that went before 1.0.
OLDER = (
    "examples models mul sub neg pack unpack select batch_matmul complex_abs inv concat_v2 "
    "scalar_summary histogram_summary image_summary merge_summary merge_all_summaries "
    "train.SummaryWriter nn.rnn nn.bidirectional_rnn nn.seq2seq"
)
DEPTH = 5


def walk(module, prefix, api):
    """Fills `api` with the keywords of each name, or None where it takes any."""
    try:
        # Touching an attribute makes a lazily loaded module list its own.
        getattr(module, "__version__", None)
        members = dir(module)
    except ImportError:
        members = []
    for member in members:
        name = f"{prefix}.{member}"
        if member.startswith("_") or member in STRAYS or name in NOT_API:
            continue
        try:
            value = None if name in CLOSED else getattr(module, member)
        except (AttributeError, ImportError):
            continue
        is_module = isinstance(value, types.ModuleType)
        api[name] = None if is_module else keywords(value)
        if is_module and name.count(".") < DEPTH:
            origin = getattr(value, "__name__", "keras")
            if origin.startswith(("tensorflow", "keras", "tf_keras")):
                walk(value, name, api)
    return api


def keywords(value):
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters)
    return None if takes_any else [e.name for e in parameters if e.kind != e.VAR_POSITIONAL]


def api_here():
    import tensorflow as tf

    return {"top": walk(tf, "tf", {}), "compat": walk(tf.compat.v1, "tf", {})}


def api_of(python, **environment):
    output = subprocess.check_output([python, __file__], env={**os.environ, **environment})
    return json.loads(output.splitlines()[-1])


def differences(legacy_python):
    old = api_of(legacy_python)["top"]
    both = [api_of(sys.executable, TF_USE_LEGACY_KERAS=setting) for setting in "01"]
    new, compat = ({**both[0][part], **both[1][part]} for part in ("top", "compat"))
    older = [f"tf.{name}" for name in OLDER.split()]
    lines, missing = [HEADER], {}
    for name in sorted({*old, *compat, *older}):
        parents = [name.rsplit(".", cut)[0] for cut in range(1, name.count("."))]
        if name not in new:
            missing[name] = "compat" if name in compat else "removed"
            if missing[name] != next((missing[p] for p in parents if p in missing), None):
                lines.append(f"{name} {missing[name]}")
        elif old.get(name) and new[name] is not None and not name.startswith("tf.keras"):
            dropped = [key for key in old[name] if key not in new[name] and key[0] != "_"]
            lines += [f"{name} keywords {' '.join(dropped)}"] if dropped else []
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    sys.stdout.write(differences(sys.argv[1]) if sys.argv[1:] else json.dumps(api_here()))
