"""Each tutorial's own figures with both sides overlaid, and the gap between the sides."""

from collections.abc import Callable, Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tfmigrate.pairs.advertising_file import COLUMNS
from tfmigrate.pairs.comparison import Result, loss_tolerance
from tfmigrate.pairs.datasets import Arrays

# The sides coincide, so TF1 is drawn broad and pale, and TF2 thin and dark on top of it.
TF1_COLOUR, TF2_COLOUR, DATA_COLOUR = "#f0a848", "#14508c", "#9aa3ad"
MAX_POINTS = 2000
PANEL_INCHES = (4.2, 3.2)


def figures(result: Result) -> Iterator[tuple[str, Figure]]:
    """Captions with their figures."""
    if not result.pair.closed_form:
        figure, (left, right) = _panels(2)
        _loss_curves(left, result)
        _gap(right, result)
        yield "The loss, and the gap between the sides against what round-off allows.", figure
    yield from OWN_FIGURES[result.pair.module](result, result.pair.load())


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    width, height = PANEL_INCHES
    figure = Figure(figsize=(width * max(2, count * 0.8), height), layout="constrained")
    axes = [figure.add_subplot(1, count, number + 1) for number in range(count)]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _lines(axes: Axes, x: np.ndarray, tf1: np.ndarray, tf2: np.ndarray) -> None:
    marker = "o" if len(x) == 1 else None
    axes.plot(x, tf1, color=TF1_COLOUR, linewidth=4, marker=marker, label="TF1")
    axes.plot(x, tf2, color=TF2_COLOUR, linewidth=1, marker=marker, markersize=3, label="TF2")


def _points(axes: Axes, x: np.ndarray, tf1: np.ndarray, tf2: np.ndarray) -> None:
    shown = slice(None, None, -(-len(x) // MAX_POINTS))
    axes.scatter(x[shown], tf1[shown], 26, TF1_COLOUR, linewidths=0, label="TF1")
    axes.scatter(x[shown], tf2[shown], 5, TF2_COLOUR, linewidths=0, label="TF2")


def _finish(axes: Axes, title: str, xlabel: str, ylabel: str, legend: bool = True) -> None:
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.set_title(title, fontsize="medium")
    if legend:
        axes.legend(fontsize="small", framealpha=0.85, edgecolor="none")


def _loss_curves(axes: Axes, result: Result) -> None:
    steps = min(len(result.tf1.losses), len(result.tf2.losses))
    _lines(axes, np.arange(steps), result.tf1.losses[:steps], result.tf2.losses[:steps])
    axes.set_yscale("log")
    _finish(axes, "Training loss", "step", "loss")


def _gap(axes: Axes, result: Result) -> None:
    count = min(len(result.tf1.losses), len(result.tf2.losses))
    tf1, tf2, steps = result.tf1.losses[:count], result.tf2.losses[:count], np.arange(count)
    with np.errstate(all="ignore"):
        gap = np.abs(tf2 - tf1) / np.abs(tf1)
    axes.plot(steps, loss_tolerance(np.ones(count)), "--", color="#cf222e", label="tolerance")
    axes.plot(steps, gap, ".", color=TF2_COLOUR, markersize=2.5, label="|TF2 - TF1| / TF1")
    # Linear near zero, so that steps with equal losses show too.
    axes.set_yscale("symlog", linthresh=1e-7, linscale=0.5)
    axes.set_ylim(-2e-8, axes.get_ylim()[1] * 10)
    _finish(axes, "Gap in the loss", "step", "relative gap")


def _both(result: Result, name: str) -> tuple[np.ndarray, np.ndarray]:
    return result.tf1.outputs[name], result.tf2.outputs[name]


def _true_against_predicted(
    axes: Axes, title: str, true: np.ndarray, tf1: np.ndarray, tf2: np.ndarray
) -> None:
    ends = [true.min(), true.max()]
    axes.plot(ends, ends, color=DATA_COLOUR, label="exact")
    _points(axes, true, tf1, tf2)
    _finish(axes, title, "true", "predicted")


def _parabola(result: Result, data: Arrays) -> Iterator[tuple[str, Figure]]:
    figure, (left, right) = _panels(2)
    for axes in (left, right):
        axes.scatter(data["x"], data["y"], 6, DATA_COLOUR, label="data")
    tf1_fits, tf2_fits = _both(result, "fits")
    every = -(-len(result.tf1.losses) // len(tf1_fits))
    styles = {0: ":", 1: "--"}
    for number, (tf1, tf2) in enumerate(zip(tf1_fits, tf2_fits, strict=False)):
        label = f"step {number * every}" if number in styles else "later" * (number == 2)
        left.plot(data["x"], tf1, color=TF1_COLOUR, linewidth=3, zorder=2)
        left.plot(
            data["x"], tf2, styles.get(number, "-"), color=TF2_COLOUR, lw=1, zorder=3, label=label
        )
    _finish(left, "The fit as it evolves", "x", "y")
    _lines(right, data["x"], *_both(result, "predictions"))
    _finish(right, "The final fit", "x", "y")
    yield "The network's curve at ten points of the run, and at its end.", figure


def _california(result: Result, data: Arrays) -> Iterator[tuple[str, Figure]]:
    figure, (left, right) = _panels(2)
    _true_against_predicted(left, "Price, in $100,000", data["y"], *_both(result, "predictions"))
    names = ["intercept", "income", "age", "rooms", "bedrooms", "people", "occupancy", "lat", "lon"]
    right.axhline(0, color=DATA_COLOUR, linewidth=1)
    theta = result.tf1.parameters["theta"], result.tf2.parameters["theta"]
    _points(right, np.arange(len(names)), *theta)
    right.set_xticks(range(len(names)), names, rotation=45, ha="right")
    _finish(right, "Coefficients", "", "theta")
    yield "True against predicted prices for an even sample of districts, and theta.", figure


def _boston(result: Result, data: Arrays) -> Iterator[tuple[str, Figure]]:
    one_feature = data["x"].shape[1] == 2
    figure, panels = _panels(1 + one_feature)
    _lines(panels[0], np.arange(len(result.tf1.losses)), *_both(result, "test_losses"))
    panels[0].plot(result.tf2.losses, ":", color="black", label="training loss")
    panels[0].set(xscale="symlog", yscale="log", xlim=(0, None))
    _finish(panels[0], "Test loss", "step", "loss")
    if one_feature:
        rooms = data["x"][:, 0]
        order = np.argsort(rooms)
        panels[1].scatter(rooms, data["y"], 6, DATA_COLOUR, label="data")
        _lines(panels[1], rooms[order], *(fit[order] for fit in _both(result, "predictions")))
        _finish(panels[1], "The fitted line", "rooms", "price, in $1,000")
    yield "The test loss beside the training loss" + ", and the fit" * one_feature + ".", figure

    figure, (left, right) = _panels(2)
    _true_against_predicted(left, "Training set", data["y"], *_both(result, "predictions"))
    _true_against_predicted(right, "Test set", data["y_test"], *_both(result, "test_predictions"))
    yield "True against predicted prices, in $1,000.", figure


def _advertising(result: Result, data: Arrays) -> Iterator[tuple[str, Figure]]:
    predictions = _both(result, "test_predictions")
    budgets, sales = np.r_[data["x"], data["x_test"]], np.r_[data["y"], data["y_test"]]
    figure, panels = _panels(3)
    for column, axes in enumerate(panels):
        axes.scatter(budgets[:, column], sales, 6, DATA_COLOUR, label="data")
        _points(axes, data["x_test"][:, column], *predictions)
        _finish(axes, COLUMNS[column], "budget", "sales", legend=False)
    figure.legend(handles=panels[0].collections, loc="outside right upper", frameon=False)
    yield "Sales against each channel, with the predictions for the held-out rows.", figure

    figure, (left, right) = _panels(2)
    _true_against_predicted(left, "Held-out sales", data["y_test"], *predictions)
    right.axhline(0, color=DATA_COLOUR, linewidth=1)
    rows = len(data["x"]) + 1 + np.arange(len(data["y_test"]))
    _points(right, rows, *(data["y_test"] - predicted for predicted in predictions))
    _finish(right, "Errors", "row", "true - predicted")
    yield "True against predicted sales, and the error on each held-out row.", figure


def _digits(result: Result, data: Arrays) -> Iterator[tuple[str, Figure]]:
    figure, (left, right) = _panels(2)
    tf1, tf2 = _both(result, "test_logits")
    labels = data["y_test"]
    correct = [np.bincount(labels, side.argmax(axis=1) == labels) for side in (tf1, tf2)]
    _points(left, np.arange(10), *(count / np.bincount(labels) for count in correct))
    left.set(xticks=range(10), ylim=(-0.05, 1.05))
    _finish(left, "Held-out accuracy", "digit", "share correct")
    _points(
        right,
        np.arange(len(labels)),
        *(side[np.arange(len(labels)), labels] for side in (tf1, tf2)),
    )
    _finish(right, "The true digit's logit", "held-out row", "logit")
    yield "Accuracy for each digit, and the logit of the true digit, on the held-out rows.", figure


OWN_FIGURES: dict[str, Callable[[Result, Arrays], Iterator[tuple[str, Figure]]]] = {
    "add_layer": _parabola,
    "california": _california,
    "boston": _boston,
    "advertising": _advertising,
    "digits_cnn": _digits,
    "sequence_lstm": _digits,
    "towers": _digits,
}
