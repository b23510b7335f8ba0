"""A verdict as one self-contained page."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tfmigrate.parity.verdict import STAGES, History, Verdict
from tfmigrate.report import page, wording

# Errors are shares of the tolerance; the colours span this factor on either side of 1.
COLOUR_RANGE = 1e3
MAP_COLUMNS = 100
MAP_ROWS_PER_STAGE = 40
LEGEND = (1e-3, 1e-2, 0.1, 1.0, 1.01, 10.0, 100.0, 1e3)

# The jump from blue to orange at the tolerance shows which side a cell is on, however close.
_WITHIN = LinearSegmentedColormap.from_list("within", ["#eaf2fb", "#3f7fc1"])
_BEYOND = LinearSegmentedColormap.from_list("beyond", colormaps["OrRd"]([0.5, 0.75, 1.0]))


@dataclass
class Cell:
    steps: str
    error: float | None

    @property
    def colour(self) -> str:
        return "transparent" if self.error is None else _colour(self.error)


@dataclass
class Row:
    variable: str
    cells: list[Cell]
    worst: float


def verdict_page(verdict: Verdict, legacy: str, port: str) -> str:
    errors = verdict.history.errors
    stages = {stage: _rows(verdict.history, stage) for stage in STAGES if errors.get(stage)}
    return page.render(
        "verdict.html",
        verdict=verdict,
        legacy=wording.printable(legacy),
        port=wording.printable(port),
        headline=wording.headline(verdict),
        findings=wording.findings(verdict, legacy, port),
        remarks=wording.remarks(verdict),
        matches=[list(map(wording.printable, match)) for match in verdict.matches],
        losses=_loss_figure(verdict),
        stages={stage: _worst(rows) for stage, rows in stages.items()},
        row_counts={stage: len(rows) for stage, rows in stages.items()},
        legend=[Cell("", error) for error in LEGEND],
    )


def _loss_figure(verdict: Verdict) -> str | None:
    history = verdict.history
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    axes = figure.subplots()
    drawn: list[float] = []
    for label, losses, colour, width in (
        ("legacy", history.legacy_losses, "#9ec1e6", 4),
        ("port", history.port_losses, "#1f2328", 1),
    ):
        values = np.array(losses[: len(history.steps)], dtype=float)
        values[~np.isfinite(values)] = np.nan
        marker = "o" if len(values) < 20 else ""
        steps = history.steps[: len(values)]
        axes.plot(steps, values, c=colour, lw=width, marker=marker, ms=2 + 2 * width, label=label)
        drawn.extend(values[np.isfinite(values)])
    if not drawn:
        return None
    if min(drawn) > 0 and max(drawn) > 100 * min(drawn):
        axes.set_yscale("log")
    if verdict.divergence:
        axes.axvline(verdict.divergence.step, color="#cf222e", ls=":", label="first difference")
    axes.set(xlabel="step", ylabel="loss")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    return page.figure_uri(figure)


def _rows(history: History, stage: str) -> list[Row]:
    """A cell that stands for several steps shows the worst of them."""
    width = math.ceil(len(history.steps) / MAP_COLUMNS) or 1
    rows = []
    for variable, errors in history.errors[stage].items():
        cells = []
        for start in range(0, len(history.steps), width):
            first, last = history.steps[start], history.steps[start : start + width][-1]
            steps = f"step {first}" if first == last else f"steps {first} to {last}"
            cells.append(Cell(steps, _largest(errors[start : start + width])))
        rows.append(Row(wording.printable(variable), cells, _largest(errors) or 0.0))
    return rows


def _largest(errors: list[float | None]) -> float | None:
    known = (math.inf if math.isnan(error) else error for error in errors if error is not None)
    return max(known, default=None)


def _worst(rows: list[Row]) -> list[Row]:
    """The rows with the largest errors, in their own order."""
    ranked = sorted(range(len(rows)), key=lambda index: -rows[index].worst)
    return [rows[index] for index in sorted(ranked[:MAP_ROWS_PER_STAGE])]


def _colour(error: float) -> str:
    colours, low = (_WITHIN, 1 / COLOUR_RANGE) if error <= 1 else (_BEYOND, 1.0)
    share = math.log(max(error / low, 1.0), COLOUR_RANGE)
    return to_hex(colours(min(share, 1.0)))
