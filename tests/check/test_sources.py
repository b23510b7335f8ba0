import json

import pytest

from tfmigrate import CannotRun
from tfmigrate.source.dialect import dialect_of
from tfmigrate.source.reading import read_cells


@pytest.mark.parametrize(
    ("source", "dialect"),
    [
        ("import tensorflow as T\nT.Session()", "tf1"),
        ("import tensorflow\ntensorflow.train.MonitoredTrainingSession()", "tf1"),
        ("from tensorflow import Session\nSession()", "tf1"),
        ("from tensorflow import *\nSession()", "tf1"),
        ("from helpers import train\ntrain()", "tf1"),
        ("import tensorflow as tf\ntf.enable_eager_execution()", "tf1-eager"),
        ("import tensorflow.compat.v1 as tf\ntf.Session()", "compat"),
        ("import tensorflow as tf\ntf.compat.v1.disable_eager_execution()", "compat-configured"),
        ("import requests, tensorflow as tf\nrequests.Session()\ntf.GradientTape()", "tf2"),
    ],
)
def test_dialect(tmp_path, source, dialect):
    (tmp_path / "helpers.py").write_text("import tensorflow as tf\ntrain = tf.Session")
    (tmp_path / "main.py").write_text(source)
    assert dialect_of(tmp_path / "main.py") == dialect


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk"])
def test_a_script_is_read_as_python_reads_it(tmp_path, encoding):
    text = ("# coding: gbk\n" if encoding == "gbk" else "") + "name = '权重'\n"
    (tmp_path / "main.py").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_cells(tmp_path / "main.py")[0].text == text


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("%matplotlib inline\nx = 1", 1),
        ("%%time\nx = 1", 1),
        ("%time x = 1", 1),
        ("x = (7\n% 4)", 3),
        ("x = '''\n!not a command\n'''", "\n!not a command\n"),
        ("x = !echo a \\\n b", ["a b"]),
        ("if False:\n    !echo it's\nx = 1", 1),
        ("len?\nx = 1", 1),
        ("%%bash\nx=1", None),
    ],
)
def test_magics_leave_python_line_for_line(tmp_path, cell, expected):
    notebook = {"cells": [{"cell_type": "code", "source": cell}]}
    (tmp_path / "main.ipynb").write_text(json.dumps(notebook), encoding="utf-8-sig")
    text, names = read_cells(tmp_path / "main.ipynb")[0].text, {}
    exec(text, names)
    assert names.get("x") == expected
    assert expected is None or text.count("\n") == cell.count("\n")


@pytest.mark.parametrize("content", ["", "[]", '{"worksheets": []}', '{"cells": [3]}'])
def test_what_is_not_a_notebook_is_named(tmp_path, content):
    (tmp_path / "main.ipynb").write_text(content)
    with pytest.raises(CannotRun, match=r"main\.ipynb is not a notebook"):
        read_cells(tmp_path / "main.ipynb")
