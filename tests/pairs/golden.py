"""Values from real TensorFlow 1.15, which catch a drift that moves both sides together.

After changing a model on purpose: python -m tests.pairs.golden PYTHON_WITH_TF_1_15
"""

import json
import sys
from pathlib import Path

import numpy as np

from tfmigrate.pairs.catalog import PAIRS
from tfmigrate.pairs.comparison import loss_tolerance, relative_tolerance
from tfmigrate.pairs.training import Side, train
from tfmigrate.parity.compare import share_of_tolerance

FILE = Path(__file__).with_name("golden.json")


def summarise(run):
    steps = np.unique(np.geomspace(1, len(run.losses), 8).round().astype(int) - 1)
    return {
        "losses": {str(step): float(run.losses[step]) for step in steps},
        "norms": {name: float(np.linalg.norm(value)) for name, value in run.parameters.items()},
    }


def loss_share(run, expected):
    steps = [int(step) for step in expected]
    tolerance = loss_tolerance(run.losses)[steps]
    return share_of_tolerance(list(expected.values()), run.losses[steps], tolerance)


def golden_share(pair, run):
    expected, actual = json.loads(FILE.read_text())[pair.name], summarise(run)
    assert actual["losses"].keys() == expected["losses"].keys()
    assert actual["norms"].keys() == expected["norms"].keys()
    relative = pair.condition * relative_tolerance(len(run.losses))
    shares = [
        share_of_tolerance(norm, actual["norms"][name], relative * norm)
        for name, norm in expected["norms"].items()
    ]
    return max(loss_share(run, expected["losses"]), *shares)


if __name__ == "__main__":
    (runs,) = train(Side("tf1", PAIRS, sys.argv[1]))
    assert all(run.tensorflow.startswith("1.15.") for run in runs.values())
    summaries = {name: summarise(run) for name, run in runs.items()}
    FILE.write_text(json.dumps(summaries, indent=1, sort_keys=True) + "\n")
