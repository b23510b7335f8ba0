"""Let a TF1 program run, unedited, on the compat.v1 of an installed TensorFlow 2."""

import builtins
import contextlib
import functools
import os
import sys
from typing import Any, Callable

from tfmigrate.probes import frames, private
from tfmigrate.probes.patching import after_import, wrap

# TensorFlow 1.15 raises fused batch norm's epsilon to this; today's compat.v1 does not.
FUSED_EPSILON_FLOOR = 1.001e-5
SAME_IN_BOTH = ("python", "core", "compat", "keras")
REMOVED = ("contrib", "estimator", "tensorflow.examples")
REMOVED_ADVICE = (
    "That line needs real TensorFlow 1: pass --legacy-python with an interpreter that has it, "
    "such as Python 3.7 after `pip install tensorflow==1.15.5 'protobuf<3.21'`."
)


def install(dialect: str) -> None:
    if dialect != "tf2":
        # compat.v1's layers and RNN cells exist only with Keras 2.
        os.environ["TF_USE_LEGACY_KERAS"] = "1"
    if dialect in ("tf1", "compat"):
        after_import("tensorflow", _disable_v2_behavior)
    if dialect in ("tf1", "tf1-eager"):
        wrap(builtins, "__import__", _import_v1)


def advice_for(error: BaseException) -> str:
    lacks_module = isinstance(error, (AttributeError, ImportError))
    if lacks_module and any(name in str(error) for name in REMOVED):
        return REMOVED_ADVICE if "tensorflow" in sys.modules else ""
    return ""


def _disable_v2_behavior(tf: Any) -> None:
    if not private.is_tensorflow_1():
        tf.compat.v1.disable_v2_behavior()
        wrap(private.module("ops.gen_nn_ops"), "fused_batch_norm_v3", _with_epsilon_floor)


def _with_epsilon_floor(original: Callable[..., Any], *args: Any, epsilon: float, **kw: Any) -> Any:
    return original(*args, epsilon=max(epsilon, FUSED_EPSILON_FLOOR), **kw)


def _import_v1(
    original: Callable[..., Any],
    name: str,
    globals: Any = None,
    locals: Any = None,
    fromlist: Any = (),
    level: int = 0,
) -> Any:
    """Only the user's modules get compat.v1. Keras and TensorFlow itself need the real thing."""
    top, *path = name.split(".")
    if (
        top == "tensorflow"
        and not level
        and frames.is_users((globals or {}).get("__file__") or "<")
    ):
        tf = original(top)
        if not private.is_tensorflow_1() and not (path and path[0] in SAME_IN_BOTH):
            with contextlib.suppress(AttributeError):
                submodule = functools.reduce(getattr, path, tf.compat.v1)
                return submodule if fromlist else tf.compat.v1
    return original(name, globals, locals, fromlist, level)
