"""`tfmigrate convert`, as a user runs it."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.convert import harness
from tfmigrate.checking import Program, check


def tfmigrate(*arguments, **environment):
    command = [sys.executable, "-m", "tfmigrate", "convert", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("curve", "housing"):
        shutil.copy(harness.HERE / "programs" / f"{name}.txt", f"{name}.py")
    (tmp_path / "refused.py").write_text(harness.program("tf.novel()\nprint(tf.log(2.0))\n"))
    return tmp_path


def test_a_port_is_proven_written_and_follows_changes_of_size_and_rate(folder):
    done = tfmigrate(
        "curve.py", "-o", "port.py", "--json", "result.json", "--steps", 120, LC_ALL="C"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    result, port = (
        json.loads((folder / "result.json").read_text()),
        (folder / "port.py").read_text(),
    )
    assert (result["verdict"], result["steps"], result["divergence"]) == ("equivalent", 120, None)
    assert "class AddLayer(tf.Module):" in port and "#每层一个矩阵" in port
    [unexercised] = result["unexercised"]
    assert unexercised == f"port.py:{len(port.splitlines())}" and "never ran" in done.stdout

    for path in (folder / "curve.py", folder / "port.py"):
        text = path.read_text()
        assert "(0.1)" in text
        path.write_text(
            text.replace("1,10,", "1,7,")
            .replace("1, 10,", "1, 7,")
            .replace("10,1,", "7,1,")
            .replace("10, 1,", "7, 1,")
            .replace("(0.1)", "(0.03)")
        )
    verdict = check(Program(folder / "curve.py"), Program(folder / "port.py"), 20, outputs=True)
    assert verdict.verdict == "equivalent"


def test_a_diff_alone_writes_nothing_and_makes_a_program_that_runs_alone(folder):
    np.savetxt("houses.csv", np.random.default_rng(0).normal(size=(20, 4)), delimiter=",")
    before = sorted(folder.iterdir())
    done = tfmigrate("housing.py", "--diff")
    assert done.returncode == 0 and "EQUIVALENT" in done.stderr, done.stderr
    assert sorted(folder.iterdir()) == before
    subprocess.run(["git", "apply"], input=done.stdout, text=True, check=True)
    assert "Session" not in (folder / "housing.py").read_text()
    alone = subprocess.run([sys.executable, "housing.py"], capture_output=True, text=True)
    errors = [float(line.split()[1]) for line in alone.stdout.splitlines()]
    assert alone.returncode == 0 and errors[-1] < errors[0]


def test_a_draft_that_differs_is_not_written(folder):
    """The program looks at something that the conversion changes."""
    text = (folder / "curve.py").read_text()
    (folder / "curve.py").write_text(text.replace("(0.1)", "(0.1 if 'keras' in dir() else 0.2)"))
    done = tfmigrate("curve.py", "-o", "port.py", "--json", "result.json")
    result = json.loads((folder / "result.json").read_text())
    assert done.returncode == 3 and not (folder / "port.py").exists()
    assert (result["verdict"], result["divergence"]["stage"]) == ("diverged", "update")
    assert result["obstacles"][0]["file"] == "curve.py"


def test_a_refusal_lists_the_obstacles_and_writes_nothing(folder):
    done = tfmigrate("refused.py", "-o", "port.py", "--json", "result.json", "--html", "page.html")
    assert done.returncode == 3 and not (folder / "port.py").exists()
    assert "refused.py:4: tf.novel is not supported\n    port this part by hand" in done.stdout
    assert json.loads((folder / "result.json").read_text())["verdict"] == "inconclusive"
    assert "tf.novel is not supported" in (folder / "page.html").read_text()


def test_a_draft_is_marked_as_unproven(folder):
    assert tfmigrate("refused.py", "-o", "port.py", "--draft").returncode == 3
    port = (folder / "port.py").read_text()
    assert port.startswith("# UNPROVEN DRAFT") and "tf.math.log(2.0)" in port


def test_nothing_is_overwritten_without_being_told_to(folder):
    (folder / "port.py").write_text("mine")
    done = tfmigrate("refused.py", "-o", "port.py", "--draft")
    assert done.returncode == 2 and "--force" in done.stderr
    assert (folder / "port.py").read_text() == "mine"
    assert tfmigrate("refused.py", "-o", "port.py", "--force").returncode == 3
    assert (folder / "port.py").read_text() == "mine"
    tfmigrate("refused.py", "-o", "port.py", "--draft", "--force")
    assert "UNPROVEN" in (folder / "port.py").read_text()


@pytest.mark.parametrize("output", ["refused.py", "link.py", "."])
def test_the_original_is_never_overwritten(folder, output):
    (folder / "link.py").symlink_to("refused.py")
    before = (folder / "refused.py").read_bytes()
    done = tfmigrate("refused.py", "-o", output, "--force", "--draft")
    assert done.returncode == 2 and "never overwritten" in done.stderr
    assert (folder / "refused.py").read_bytes() == before


def test_a_project_goes_into_a_folder_of_its_own(folder):
    files = harness.read_cases("shapes_of_program.txt")[
        "model in one file, with a base class in another"
    ]
    harness.save(files | {"main.py": files["main.py"] + "tf.novel()\n"}, folder / "old")
    beside = tfmigrate("old/main.py", "-o", "old/port.py", "--draft")
    assert beside.returncode == 2 and "new folder" in beside.stderr
    assert tfmigrate("old/main.py", "-o", "new", "--draft").returncode == 3
    written = {str(path.relative_to(folder / "new")) for path in (folder / "new").rglob("*.py")}
    assert written == set(files)
    assert (folder / "old" / "layers.py").read_text() == files["layers.py"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py", "-o", "port.py"], "cannot read missing.py"),
        (["curve.py"], "-o PORT"),
        (["curve.py", "-o", "port.ipynb"], "same kind"),
        (["curve.py", "-o", "housing.py/port.py"], "in the way"),
        (["curve.py", "-o", "port.py", "--steps", "0"], "--steps"),
    ],
)
def test_bad_input_gets_one_message(folder, arguments, message):
    done = tfmigrate(*arguments)
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
    assert not list(folder.glob("port.*"))


@pytest.mark.slow
def test_a_notebook_is_converted_and_proven(folder):
    parts = (folder / "curve.py").read_text().split("\n\n")
    cells = [
        {"cell_type": "code", "metadata": {}, "source": f"%%time\n{p}", "outputs": []}
        for p in parts
    ]
    (folder / "curve.ipynb").write_text(json.dumps({"cells": cells, "nbformat": 4, "metadata": {}}))
    done = tfmigrate("curve.ipynb", "-o", "port.ipynb")
    assert done.returncode == 0 and "port.ipynb[cell" in done.stdout, done.stdout
    assert len(json.loads((folder / "port.ipynb").read_text())["cells"]) == len(cells)


@pytest.mark.slow
def test_an_original_that_crashes_is_no_refusal(folder):
    done = tfmigrate("housing.py", "-o", "port.py")
    assert done.returncode == 2 and "houses.csv" in done.stderr


@pytest.mark.slow
def test_a_vocabulary_from_a_set_is_proven_across_two_pythons(folder, legacy_python):
    words = "order = [ord(word[0]) for word in list(set('a b c d e f g h'.split()))]\n"
    text = (
        (folder / "curve.py")
        .read_text()
        .replace("\nxs=", f"\n{words}heights[:8, 0] += order[:8]\nheights /= 100\nxs=")
    )
    (folder / "curve.py").write_text(text)
    done = tfmigrate("curve.py", "-o", "port.py", "--legacy-python", legacy_python, "--steps", 5)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_a_program_with_the_mnist_loader_is_proven(folder, legacy_python):
    loading = harness.read_cases("statements.txt")["the loader of tensorflow.examples"]["main.py"]
    training = """
x = tf.placeholder(tf.float32, [None, 784])
train = tf.train.AdamOptimizer().minimize(tf.reduce_mean(tf.layers.dense(x, 2) ** 2))
mnist = input_data.read_data_sets(".", validation_size=2)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(5):
        sess.run(train, {x: mnist.train.next_batch(4)[0]})
"""
    (folder / "digits.py").write_text(loading.partition("tf.set_random_seed")[0] + training)
    done = tfmigrate("digits.py", "-o", "port.py", "--legacy-python", legacy_python)
    assert done.returncode == 0, done.stdout + done.stderr
