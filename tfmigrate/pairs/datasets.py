"""The pairs' data, with no network. Each function returns the array arguments of its models."""

from functools import cache
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from tfmigrate.pairs.advertising_file import read_advertising

Arrays = dict[str, np.ndarray]

TABLES = Path(__file__).with_name("data")
BOSTON_TRAINING_ROWS = 404
BOSTON_ROOMS_COLUMN = 5
ADVERTISING_TRAINING_ROWS = 140
DIGITS_TRAINING_ROWS = 1500


def parabola() -> Arrays:
    x = np.linspace(-1, 1, 300)[:, None]
    noise = np.random.RandomState(42).normal(0, 0.05, x.shape)
    return _float32(x=x, y=np.square(x) - 0.5 + noise)


@cache
def california() -> Arrays:
    income, age, rooms, bedrooms, people, homes, *place, price = _table("california.csv.gz").T
    features = [income, age, rooms / homes, bedrooms / homes, people, people / homes, *place]
    scaled = StandardScaler().fit_transform(np.column_stack(features))
    return _float32(x=_with_ones(scaled), y=price[:, None] / 100_000)


def boston_split() -> tuple[np.ndarray, np.ndarray]:
    """The training and test rows of `keras.datasets.boston_housing`; the price comes last."""
    table = _table("boston.csv")
    table = table[np.random.RandomState(113).permutation(len(table))]
    return table[:BOSTON_TRAINING_ROWS], table[BOSTON_TRAINING_ROWS:]


def boston_rooms() -> Arrays:
    train, test = boston_split()
    # The ones come last because the tutorial draws the slope before the intercept.
    x, x_test = (np.c_[rows[:, BOSTON_ROOMS_COLUMN], np.ones(len(rows))] for rows in (train, test))
    return _float32(x=x, y=train[:, -1:], x_test=x_test, y_test=test[:, -1:])


def boston_all() -> Arrays:
    train, test = boston_split()
    scaler = MinMaxScaler().fit(train[:, :-1])
    x, x_test = (_with_ones(scaler.transform(rows[:, :-1])) for rows in (train, test))
    return _float32(x=x, y=train[:, -1:], x_test=x_test, y_test=test[:, -1:])


def advertising(path: Path | None = None) -> Arrays:
    """The file at `path`, or else synthetic markets of about the same ranges."""
    table = read_advertising(path, ADVERTISING_TRAINING_ROWS) if path else _synthetic_markets()
    train, test = np.split(table, [ADVERTISING_TRAINING_ROWS])
    return _float32(x=train[:, :3], y=train[:, 3:], x_test=test[:, :3], y_test=test[:, 3:])


@cache
def digit_pixels() -> Arrays:
    pixels, labels = load_digits(return_X_y=True)
    x, x_test = np.split(np.float32(pixels / 16), [DIGITS_TRAINING_ROWS])
    y, y_test = np.split(np.int32(labels), [DIGITS_TRAINING_ROWS])
    return {"x": x, "y": y, "x_test": x_test, "y_test": y_test}


def digit_images() -> Arrays:
    data = digit_pixels()
    return data | {name: data[name].reshape(-1, 8, 8, 1) for name in ("x", "x_test")}


def digit_sequences() -> Arrays:
    """Each digit as the positions of its darkest pixels in reading order, padded with zeros."""
    data = dict(digit_pixels())
    for name, lengths_name in (("x", "lengths"), ("x_test", "test_lengths")):
        dark = data[name] >= 0.75
        lengths = dark.sum(axis=1, dtype=np.int32)
        tokens = np.zeros((len(dark), lengths.max()), np.int32)
        tokens[np.arange(lengths.max()) < lengths[:, None]] = np.nonzero(dark)[1]
        data[name], data[lengths_name] = tokens, lengths
    return data


def _synthetic_markets() -> np.ndarray:
    random = np.random.RandomState(42)
    tv, radio, newspaper = random.uniform(0, [300, 50, 100], (200, 3)).T
    sales = 3 + 0.045 * tv + 0.19 * radio + random.normal(0, 1.5, 200)
    return np.column_stack([tv, radio, newspaper, sales]).round(1)


def _table(name: str) -> np.ndarray:
    return np.loadtxt(TABLES / name, delimiter=",", skiprows=1)


def _with_ones(features: np.ndarray) -> np.ndarray:
    return np.c_[np.ones(len(features)), features]


def _float32(**arrays: np.ndarray) -> Arrays:
    return {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
