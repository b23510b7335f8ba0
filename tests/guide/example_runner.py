"""Runs in a child: executes the guide's examples and returns the `result` of each."""

import os
import runpy
import traceback

import numpy as np


def main(request):
    os.chdir(request["folder"])
    if request["side"] == "TF2":
        from tf2_native.towers import mirrored_strategy

        # One example splits the CPU, which is allowed only before TensorFlow's first op.
        mirrored_strategy()
    return {title: result_of(path) for title, path in request["scripts"].items()}


def result_of(path):
    try:
        result = runpy.run_path(path)["result"]
        return np.asarray(result.numpy() if hasattr(result, "numpy") else result).tolist()
    except Exception:
        return traceback.format_exc()
