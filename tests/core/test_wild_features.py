"""A wild feature must not spoil a fit, and a true long tail must not be taken for one."""

import pickle

import numpy as np
import pytest

from nngp_core.estimators import NNGPClassifier, NNGPRegressor
from nngp_core.estimators.tails import Bulk

RNG = np.random.default_rng(0)
Z, NOISE = RNG.normal(size=(600, 3)), RNG.normal(0, 0.1, 600)
Y = Z[:, 0] + np.sin(2 * Z[:, 1]) + NOISE


def error(x, y, estimator=NNGPRegressor):
    model = estimator(depth=2).fit(x[:200], y[:200])
    if estimator is NNGPClassifier:
        return -np.log(model.predict_proba(x[200:])[y[200:, None] == model.classes_]).mean()
    return np.sqrt(np.mean((model.predict(x[200:]) - y[200:]) ** 2))


def test_one_wild_feature_leaves_the_fit_as_it_was():
    x = np.arange(60.0)[:, None] / 10
    y = 3 * np.sin(x[:, 0]) + 0.1 * (-1) ** np.arange(60)
    x[30] = 99999999
    model = pickle.loads(pickle.dumps(NNGPRegressor().fit(x, y)))
    mean, sd = model.predict([[1.6], [4.7]], return_std=True)
    assert mean == pytest.approx([3, -3], abs=0.02)
    assert sd == pytest.approx(0.14, abs=0.02)
    assert model.posterior_.log_evidence == pytest.approx(model.log_evidence_)


# The classes hardly overlap, so their log loss is small, and feels each row that is lost.
@pytest.mark.parametrize(
    ("estimator", "y", "most"), [(NNGPRegressor, Y, 1.1), (NNGPClassifier, Y > 0, 1.15)]
)
def test_a_few_wild_features_cost_little(estimator, y, most):
    x = Z.copy()
    x[[0, 1, 2, 3], [0, 0, 1, 1]] = 1e8, -999, 300, -999
    assert error(x, y, estimator) < most * error(Z, y, estimator)


@pytest.mark.parametrize(("estimator", "y"), [(NNGPRegressor, Y), (NNGPClassifier, Y > 0)])
@pytest.mark.parametrize("side", [1, -1])
def test_a_feature_over_ten_powers_of_ten_is_learnt(estimator, y, side):
    x = np.column_stack([side * np.exp(4 * Z[:, 0]), Z[:, 1:]])
    assert error(x, y, estimator) < 1.15 * error(Z, y, estimator)


@pytest.mark.parametrize("feature", [np.exp(2 * Z[:, 0]), np.append(300, Z[1:, 0])])
def test_a_target_that_follows_far_values_stays_linear_in_them(feature):
    assert error(np.column_stack([feature, Z[:, 1]]), feature + Z[:, 1] + NOISE) < 0.12


@pytest.mark.parametrize(
    "column",
    [
        np.exp(4 * Z[:, 0]),
        RNG.pareto(1, 600),
        10 ** RNG.uniform(0, 4, 600),
        np.where(Z[:, 0] > 1.3, np.exp(7 + Z[:, 1]), 0),
        RNG.poisson(0.3, 600) * 1.0,
    ],
)
def test_true_tails_are_not_wild(column):
    assert not Bulk.of(column).wild(column).any()


@pytest.mark.parametrize("share", [0.002, 0.04, 0.2])
def test_a_code_is_wild_however_often_it_stands(share):
    coded = np.arange(600) < 600 * share
    column = np.where(coded, -999, Z[:, 0])
    assert np.array_equal(Bulk.of(column).wild(column), coded)
