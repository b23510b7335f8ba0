import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from tfmigrate.cli import app
from tfmigrate.errors import CannotRun
from tfmigrate.pairs import training
from tfmigrate.pairs.catalog import BY_NAME, select

ROOT = Path(__file__).parents[2]
NAMES = [
    "add_layer",
    "california_sgd",
    "california_normal_equation",
    "boston_rooms",
    "advertising_mlp",
    "towers_mirrored",
]
DATA = "<b>[red]sales.csv"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs")
    table = np.random.RandomState(0).uniform(1, 50, (150, 4))
    np.savetxt(folder / DATA, table, "%.1f", ",", header="TV,Radio,Newspaper,Sales", comments="")
    files = {"data": DATA, "json": "out.json", "html": "out.html", "tensorboard": "logs"}
    options = [f"--{option}={folder / name}" for option, name in files.items()]
    command = [sys.executable, "-m", "tfmigrate", "pairs", *NAMES, "--steps", "23", *options]
    process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (0, "")
    return folder, process.stdout


def test_the_table_has_a_row_for_each_pair(finished):
    _, output = finished
    rows = [line.split()[:2] for line in output.splitlines()]
    assert all([name, "equivalent"] in rows for name in NAMES)
    assert "Data of add_layer: synthetic." in output
    assert "6 of 6 pairs equivalent" in output


def test_the_json_holds_both_sides(finished):
    folder, _ = finished
    pairs = {pair["name"]: pair for pair in json.loads((folder / "out.json").read_text())["pairs"]}
    assert list(pairs) == NAMES
    pair = pairs["advertising_mlp"]
    assert (pair["verdict"], pair["steps"], pair["divergence"]) == ("equivalent", 23, None)
    for side in (pair["tf1"], pair["tf2"]):
        assert len(side["losses"]) == 23
        assert np.shape(side["parameters"]["hidden/kernel"]) == (3, 5)
        assert len(side["test_predictions"]) == 10
        assert side["seconds"] > 0


def test_both_graphs_are_written_for_tensorboard(finished):
    folder, _ = finished
    for side, op in (("tf1", b"ApplyGradientDescent"), ("tf2", b"gradient_tape")):
        (events,) = (folder / "logs" / "california_sgd" / side).glob("events.out.tfevents.*")
        assert op in events.read_bytes()


def test_the_page_is_self_contained_with_sources_side_by_side(finished, browser_page):
    folder, _ = finished
    requests = []
    browser_page.on("request", lambda request: requests.append(request.url))
    browser_page.goto((folder / "out.html").as_uri())

    assert [url for url in requests if not url.startswith("data:")] == [browser_page.url]
    widths = browser_page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert len(widths) == 13
    assert min(widths) > 1000
    left, right = browser_page.locator("#add_layer pre").all()
    assert left.text_content() == (ROOT / "tf1_compat" / "add_layer.py").read_text()
    assert right.text_content() == (ROOT / "tf2_native" / "add_layer.py").read_text()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert DATA in browser_page.locator("#advertising_mlp").text_content()


@pytest.mark.parametrize(
    ("tf1_loss", "tf2_loss", "code", "text"),
    [(1.0, 1.5, 1, "differs at step 0: 1 against 1.5"), (np.nan, np.nan, 3, "not finite")],
)
def test_a_failed_pair_sets_the_exit_code(monkeypatch, tmp_path, tf1_loss, tf2_loss, code, text):
    def side(loss):
        losses = {"boston_all": loss, "boston_rooms": 1.0}
        return {name: training.Run(np.array([v]), {}, {}, 1.0, "2") for name, v in losses.items()}

    monkeypatch.setattr(training, "train", lambda *_, **__: [side(tf1_loss), side(tf2_loss)])
    output = tmp_path / "out.json"
    result = CliRunner().invoke(app, ["pairs", "boston_rooms", "boston_all", f"--json={output}"])
    assert result.exit_code == code
    assert text in result.stdout
    assert "NaN" not in output.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("boston", "no pair is named 'boston'; choose from add_layer"),
        ("--steps 0", "--steps takes"),
        ("--steps 1.5", "--steps takes"),
        ("--steps 1000001", "--steps takes"),
        ("--data absent.csv", "cannot read absent.csv"),
        ("add_layer --data sales.csv", "--data is for the advertising pairs"),
        ("add_layer --tensorboard logs", "--tensorboard is for the California pairs"),
        ("--data sales.csv --json ./sales.csv", "is not a report"),
        ("--json out --html out", "both name out"),
        ("--html absent/out.html", "cannot write"),
        ("add_layer --legacy-python absent", "no Python interpreter at absent"),
    ],
)
def test_bad_arguments_are_refused_before_training(monkeypatch, tmp_path, arguments, message):
    monkeypatch.chdir(tmp_path)
    content = "TV,Radio,Newspaper,Sales\n" + "1,2,3,4\n" * 141
    Path("sales.csv").write_text(content)
    with pytest.raises(CannotRun, match=message):
        CliRunner().invoke(app, ["pairs", *arguments.split()], catch_exceptions=False)
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


def test_an_interpreter_without_tensorflow_is_named(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    side = training.Side("tf1", select(["add_layer"]), str(tmp_path / "bin" / "python"))
    with pytest.raises(CannotRun, match="python cannot import TensorFlow"):
        training.train(side)


def test_tensorflow_1_is_refused_as_the_port_side(legacy_python):
    with pytest.raises(CannotRun, match="the TF2 side needs TensorFlow 2"):
        training.train(training.Side("tf2", select(["add_layer"]), legacy_python))


def test_no_port_is_opened_unless_that_pair_is_named():
    assert set(BY_NAME) - {pair.name for pair in select()} == {"towers_multi_worker"}


def test_the_list_and_the_manual_name_every_pair():
    listed = CliRunner().invoke(app, ["pairs", "--list"]).stdout
    assert [line.split()[0] for line in listed.splitlines()] == list(BY_NAME)
    manual = (ROOT / "docs" / "pairs.md").read_text(encoding="utf-8")
    assert [name for name in BY_NAME if f"`{name}`" not in manual] == []
