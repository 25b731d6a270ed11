"""The models that the NNGP is compared with."""

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from threadpoolctl import threadpool_limits

from nngp_core import scores
from nngp_core.estimators import NNGPRegressor
from nngp_core.kernels import RBF
from nngp_tables.learning import baselines

rng = np.random.default_rng(0)
X, NEW = rng.normal(size=(100, 2)), rng.normal(size=(2000, 2))
NOISE, NEW_NOISE = rng.normal(size=100), rng.normal(size=2000)


def test_the_rbf_rival_is_as_strong_as_scikit_learns():
    def truth(x):
        return np.sin(2 * x[:, 0]) * x[:, 1]

    y = truth(X) + 0.1 * NOISE
    peer = GaussianProcessRegressor(
        1.0 * kernels.RBF() + kernels.WhiteKernel(0.1), normalize_y=True
    )
    ours, theirs = (
        scores.rmse(truth(X + 0.1), model.fit(X, y).predict(X + 0.1))
        for model in (NNGPRegressor(kernel=RBF()), peer)
    )
    assert ours < 1.05 * theirs


@pytest.mark.parametrize("unit", [1e-9, 1.0, 1e9])
def test_the_linear_baseline_finds_a_plane_and_its_noise_in_any_unit(unit):
    model = baselines.LinearRegressor().fit(X * unit, unit * (X @ [3, -1] + 5 + NOISE))
    truth = unit * (NEW @ [3, -1] + 5 + NEW_NOISE)
    stated = model.predictive(NEW * unit)
    found = scores.regression(truth, stated.mean, stated.sd)
    assert found.rmse == pytest.approx(unit, rel=0.05)
    assert found.coverage == pytest.approx(0.95, abs=0.03)


@threadpool_limits.wrap(1, "openmp")
def test_boosted_trees_find_a_step_and_an_honest_band():
    model = baselines.BoostedRegressor(min_samples_leaf=5, max_leaf_nodes=4)
    stated = model.fit(X, 1e-9 * (10 * (X[:, 0] > 0) + NOISE)).predictive(NEW)
    found = scores.regression(1e-9 * (10 * (NEW[:, 0] > 0) + NEW_NOISE), stated.mean, stated.sd)
    assert found.rmse < 2e-9
    assert found.coverage > 0.9
