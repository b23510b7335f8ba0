"""Every reference pair: which functions to call, with what, and how to draw the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.linear_model import LinearRegression

from tfmigrate.errors import CannotRun
from tfmigrate.pairs import datasets
from tfmigrate.pairs.datasets import Arrays

# A wrong formula or setting shows within a few steps, long before round-off can flip a ReLU.
STABLE_STEPS_ON_NEW_DATA = 100


@dataclass(frozen=True)
class Pair:
    name: str
    summary: str
    module: str
    """The file name, in both `tf1_compat` and `tf2_native`."""
    load: Callable[[], Arrays]
    data_label: str
    options: dict[str, Any] = field(default_factory=dict)
    tf1_function: str = "train"
    tf2_function: str = "train"
    closed_form: bool = False
    condition: float = 1.0
    """How much the problem itself magnifies round-off in its parameters."""
    stable_steps: int | None = None
    """How long a network is known not to magnify round-off. A linear model never does."""
    outside_solution: Callable[[Arrays], Arrays] | None = None
    """Parameters found by scikit-learn, which both sides must also reach."""
    strategy: str | None = None
    """The function of the TF2 module that makes its `tf.distribute` strategy."""
    workers: int = 1
    """How many processes the TF2 side trains in."""

    @property
    def writes_graph(self) -> bool:
        return self.module == "california" and not self.closed_form


def least_squares(data: Arrays) -> Arrays:
    x, y = data["x"].astype(float), data["y"].astype(float)
    return {"theta": LinearRegression(fit_intercept=False).fit(x, y).coef_.T}


california = partial(
    Pair, module="california", load=datasets.california, data_label="California (real)"
)
boston = partial(Pair, module="boston", data_label="Boston (real)")
advertising = partial(
    Pair, module="advertising", load=datasets.advertising, data_label="synthetic", stable_steps=2500
)
digits = partial(Pair, data_label="digits (real)")
towers = partial(digits, module="towers", load=datasets.digit_pixels, stable_steps=100)

PAIRS = (
    Pair(
        "add_layer",
        "A 1-10-1 ReLU network on a noisy parabola, with SGD",
        "add_layer",
        datasets.parabola,
        "synthetic",
        stable_steps=1000,
    ),
    california(
        "california_manual",
        "Linear regression with a gradient derived by hand",
        options={"method": "manual"},
    ),
    california(
        "california_autodiff",
        "Linear regression with tf.gradients and GradientTape",
        options={"method": "autodiff"},
    ),
    california(
        "california_sgd",
        "Linear regression with the gradient descent optimizer",
        options={"method": "sgd"},
    ),
    california(
        "california_momentum",
        "Linear regression with the momentum optimizer",
        options={"method": "momentum"},
    ),
    california(
        "california_normal_equation",
        "Linear regression in closed form, also held against scikit-learn",
        tf1_function="solve",
        tf2_function="solve",
        closed_form=True,
        condition=44.5,  # of X'X on this table
        outside_solution=least_squares,
    ),
    boston(
        "boston_rooms",
        "Price from the number of rooms, with training and test loss",
        load=datasets.boston_rooms,
        options={"learning_rate": 0.04, "seed": 444},
    ),
    boston(
        "boston_all",
        "Price from all thirteen features, with training and test loss",
        load=datasets.boston_all,
        options={"learning_rate": 0.01, "seed": 555},
    ),
    advertising("advertising_mlp", "A 3-5-1 ReLU network with Adam, in the compiled loop"),
    advertising(
        "advertising_fit", "The same network, trained by compile and fit", tf2_function="fit"
    ),
    digits(
        "digits_cnn",
        "A convolutional network with batch norm and dropout",
        "digits_cnn",
        datasets.digit_images,
        stable_steps=200,
    ),
    digits(
        "sequence_lstm",
        "An embedding and an LSTM over sequences of varying length",
        "sequence_lstm",
        datasets.digit_sequences,
        stable_steps=100,
    ),
    towers(
        "towers_mirrored",
        "Towers against MirroredStrategy on two logical CPUs",
        strategy="mirrored_strategy",
    ),
    towers(
        "towers_multi_worker",
        "The same code in two processes; runs only when named, as it opens two ports",
        strategy="multi_worker_strategy",
        workers=2,
    ),
)
BY_NAME = {pair.name: pair for pair in PAIRS}
# TensorFlow's workers listen on every interface without authentication, so ask before starting any.
DEFAULT_NAMES = [pair.name for pair in PAIRS if pair.workers == 1]


def select(names: Sequence[str] = (), advertising_file: Path | None = None) -> list[Pair]:
    """The named pairs, or the default ones, with the user's Advertising file if there is one."""
    for name in names:
        if name not in BY_NAME:
            raise CannotRun(f"no pair is named {name!r}; choose from {', '.join(BY_NAME)}")
    pairs = [BY_NAME[name] for name in dict.fromkeys(names or DEFAULT_NAMES)]
    if advertising_file is None:
        return pairs
    if all(pair.module != "advertising" for pair in pairs):
        raise CannotRun("--data is for the advertising pairs, and neither was chosen")
    data = datasets.advertising(advertising_file)
    label = f"the file {advertising_file}"
    return [
        replace(pair, load=lambda: data, data_label=label, stable_steps=STABLE_STEPS_ON_NEW_DATA)
        if pair.module == "advertising"
        else pair
        for pair in pairs
    ]
