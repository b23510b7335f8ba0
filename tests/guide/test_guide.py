"""Runs the code of MIGRATION.md: the halves of each example agree, and the naive port does not."""

import re
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from tfmigrate import child
from tfmigrate.pairs.comparison import relative_tolerance
from tfmigrate.pairs.training import ENVIRONMENTS
from tfmigrate.parity.compare import share_of_tolerance

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "MIGRATION.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^##+ (.+?)\n(.*?)(?=^##+ |\Z)", GUIDE, re.M | re.S))
LONGEST_EXAMPLE = 20

# The first line of a block says what it is: its code, by that label and then by heading.
BLOCKS = defaultdict(dict)
for heading, text in SECTIONS.items():
    for label, code in re.findall(r"^```python\n# (.+?)\n(.*?)^```", text, re.M | re.S):
        BLOCKS[label][heading] = code

# For each trap, the fix and what a port would have in its place.
NAIVE = {
    "Adam epsilon": (", epsilon=1e-8", ""),
    "RMSProp accumulator": ("tf.ones_like", "tf.zeros_like"),
    "Momentum with a changing rate": (" * (0.01 / 0.1)", ""),
    "Sparse gradients": ("tf.convert_to_tensor", ""),
    "Gradient clipping": ("global_clipnorm", "clipnorm"),
    "Weight averaging": ("average.apply([weights])  # before the first step", ""),
    "Random seeds": ("stream.normal([3])", "keras.initializers.RandomNormal(0, 1, seed=7)([3])"),
    "Initializer defaults": ("stddev=1.0", ""),
    "Shuffling": (
        "for epoch in range(2):\n"
        "    result.extend(tf.data.Dataset.range(8).shuffle(8, seed=2).batch(8))",
        "once = tf.data.Dataset.range(8).shuffle(8, seed=2).batch(8)\nresult = [*once, *once]",
    ),
    "Dropout rate": ("rate=1 - 0.75", "0.75"),
    "Training flag": (", training=True", ""),
    "Update ops": ("momentum=1.0", ""),
    "Batch norm": ("FusedBatchNormalization()", "keras.layers.BatchNormalization()"),
    "LSTM weights": ("[i, f, c, o]", "[i, c, f, o]"),
    "GRU weights": ("[update, reset,", "[reset, update,"),
    "Sequence lengths": (", zero_output_for_mask=True", ""),
    "Layer defaults": ("LeakyReLU(0.2)", "LeakyReLU()"),
    "Vector loss": ("reduce_sum", "reduce_mean"),
    "Regularization": (" / 2", ""),
    "Weighted losses": ("tf.math.count_nonzero(mask, dtype=tf.float32)", "16.0"),
    "Cross-entropy": ("tf.stop_gradient(labels)", "labels"),
    "Image resize": ("tf.raw_ops.ResizeBilinear", "tf.image.resize"),
    "Where": ("[:, None]", ""),
    "Integer division": ("//", "/"),
    "Order of execution": ("0.01 * second", "0.01 * gradient_of(scale)"),
    "Frozen Python values": (
        "tf.Variable(0.1)\ndoubled = tf.function(lambda: 2 * rate)\n"
        "result = [doubled()]\nrate.assign(0.01)",
        "0.1\ndoubled = tf.function(lambda: 2 * rate)\nresult = [doubled()]\nrate = 0.01",
    ),
    "Fit defaults": ("x[:15], y[:15]", "x, y"),
    "Missing variables": ('self.add_weight(shape=(), initializer="ones")', "tf.Variable(1.0)"),
    "Loss scaling": (
        "tf.nn.compute_average_loss(losses, global_batch_size=16)",
        "tf.reduce_mean(losses)",
    ),
}


def start_side(side, examples, folder, python=None):
    setup = "".join([*BLOCKS["Setup"].values(), *BLOCKS[f"{side} setup"].values()])
    scripts = {title: folder / f"{side}_{number}.py" for number, title in enumerate(examples)}
    for title, path in scripts.items():
        path.write_text(setup + examples[title], encoding="utf-8")
    paths = {title: str(path) for title, path in scripts.items()}
    request = {"side": side, "folder": str(folder), "scripts": paths}
    environment = {**ENVIRONMENTS[side.lower()], "PYTHONPATH": str(Path(__file__).parent)}
    return child.start("example_runner", request, python, environment=environment)


@pytest.fixture(scope="module")
def results(request, tmp_path_factory):
    python = request.getfixturevalue("legacy_python") if request.param == "real_1_15" else None
    folder = tmp_path_factory.mktemp("guide")
    originals = BLOCKS["TF1"] | (BLOCKS["TF1.15 only"] if python else {})
    ports = dict(BLOCKS["TF2"])
    selected = {item.originalname for item in request.session.items}
    if test_the_naive_port_differs.__name__ in selected:
        ports |= {f"naive {title}": ports[title].replace(*edit) for title, edit in NAIVE.items()}
    with ExitStack() as stack:
        tf1 = stack.enter_context(start_side("TF1", originals, folder, python))
        tf2 = stack.enter_context(start_side("TF2", ports, folder))
        return tf1.wait(), tf2.wait()


def share(expected, actual):
    for result in (expected, actual):
        if isinstance(result, str):
            pytest.fail(result)
    tolerance = relative_tolerance(LONGEST_EXAMPLE) * np.max(np.abs(expected))
    return share_of_tolerance(expected, actual, tolerance)


@pytest.mark.parametrize(
    "results",
    [
        pytest.param("compat_v1", marks=pytest.mark.matrix),
        pytest.param("real_1_15", marks=pytest.mark.legacy),
    ],
    indirect=True,
)
@pytest.mark.parametrize("title", BLOCKS["TF1"])
def test_the_halves_agree(results, title):
    tf1, tf2 = results
    assert share(tf1[title], tf2[title]) <= 1


@pytest.mark.legacy
@pytest.mark.parametrize("results", ["real_1_15"], indirect=True)
@pytest.mark.parametrize("title", BLOCKS["TF1.15 only"])
def test_the_halves_that_need_real_tf1_agree(results, title):
    tf1, tf2 = results
    assert share(tf1[title], tf2[title]) <= 1


@pytest.mark.parametrize("results", ["compat_v1"], indirect=True)
@pytest.mark.parametrize("title", NAIVE)
def test_the_naive_port_differs(results, title):
    tf1, tf2 = results
    assert share(tf1[title], tf2[f"naive {title}"]) > 1


@pytest.mark.parametrize("title", BLOCKS["Example"])
def test_the_plain_examples_hold(title):
    exec("".join(BLOCKS["Setup"].values()) + BLOCKS["Example"][title], {})


def test_no_block_escapes_the_tests():
    labels = {"Setup", "TF1 setup", "TF2 setup", "TF1", "TF1.15 only", "TF2", "Example"}
    assert set(BLOCKS) == labels
    assert sum(map(len, BLOCKS.values())) == GUIDE.count("```") / 2
    assert BLOCKS["TF1"].keys() | BLOCKS["TF1.15 only"].keys() == BLOCKS["TF2"].keys()
    traps = GUIDE[GUIDE.index("## Optimizer traps") : GUIDE.index("## Faults in the tutorials")]
    assert re.findall(r"^### (.+)", traps, re.M) == list(NAIVE)


def test_every_link_leads_somewhere():
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", GUIDE):
        target = ROOT / (path or "MIGRATION.md")
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
