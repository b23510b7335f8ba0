import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session", params=["compat", pytest.param("tf1", marks=pytest.mark.legacy)])
def written(request, tmp_path_factory):
    """A folder for each case of tf1_programs.py, written by compat.v1 or by TensorFlow 1.15."""
    is_real = request.param == "tf1"
    python = request.getfixturevalue("legacy_python") if is_real else sys.executable
    folder = tmp_path_factory.mktemp("checkpoints")
    program = Path(__file__).with_name("tf1_programs.py")
    environment = {**os.environ, "TF_USE_LEGACY_KERAS": "1"}
    done = subprocess.run(
        [python, program, folder], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def copy_of(written, tmp_path):
    def copy(case, *, meta=True):
        left_out = None if meta else shutil.ignore_patterns("*.meta")
        return Path(shutil.copytree(written / case, tmp_path / "läufe [1]", ignore=left_out))

    return copy
