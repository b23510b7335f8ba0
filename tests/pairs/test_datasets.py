import numpy as np
import pytest

from tfmigrate.pairs import datasets
from tfmigrate.pairs.catalog import BY_NAME


def test_california_is_the_whole_table_standardised():
    data = datasets.california()
    x = data["x"].astype(float)
    assert x.shape == (20640, 9)
    assert data["y"][:3, 0] == pytest.approx([4.526, 3.585, 3.521])
    assert x.mean(axis=0) == pytest.approx([1] + [0] * 8, abs=1e-6)
    condition = BY_NAME["california_normal_equation"].condition
    assert np.linalg.cond(x.T @ x) == pytest.approx(condition, abs=0.05)


def test_boston_has_the_split_of_keras():
    data = datasets.boston_rooms()
    assert (len(data["y"]), len(data["y_test"])) == (404, 102)
    assert data["y"][:3, 0] == pytest.approx([15.2, 42.3, 50.0])
    assert data["y_test"][:3, 0] == pytest.approx([7.2, 18.8, 19.0])


def test_the_tutorials_over_fitting_comes_from_scaling_the_test_set_by_itself():
    data = datasets.boston_all()
    x, y = data["x"].astype(float), data["y"]
    raw = datasets.boston_split()[1][:, :-1]
    self_scaled = np.c_[np.ones(len(raw)), (raw - raw.min(axis=0)) / np.ptp(raw, axis=0)]
    weights = np.random.RandomState(555).randn(14, 1)
    curves = []
    for _ in range(10_001):
        errors = [rows @ weights - data["y_test"] for rows in (self_scaled, data["x_test"])]
        curves.append([0.5 * np.mean(error**2) for error in errors])
        weights -= 0.01 * x.T @ (x @ weights - y) / len(x)
    faulty, right = np.transpose(curves)

    assert (round(faulty[-1], 1), round(right[-1], 1)) == (21.9, 11.3)
    assert faulty[-1] > faulty.min()
    assert right[-1] == right.min()


def test_sequences_list_the_dark_pixels_and_vary_in_length():
    data, pixels = datasets.digit_sequences(), datasets.digit_pixels()["x"]
    assert len(set(data["lengths"])) > 10
    for tokens, length, image in zip(data["x"], data["lengths"], pixels, strict=True):
        assert tokens[:length].tolist() == np.flatnonzero(image >= 0.75).tolist()
