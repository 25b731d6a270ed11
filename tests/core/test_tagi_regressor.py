import subprocess
import sys

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from nngp_core import scores
from nngp_core.tagi import TAGIRegressor

SMALL = {"depth": 1, "width": 16, "max_epochs": 8}


def table(rows, noise, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, (rows, 3))
    return x, rng.normal(np.sin(2 * x[:, 0]) + np.abs(x[:, 1]), noise)


@parametrize_with_checks([TAGIRegressor(depth=1, width=8, max_epochs=2)])
def test_it_passes_the_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("noise", [0.3, 1.0])
def test_it_finds_the_noise_and_its_bands_hold(noise):
    model = TAGIRegressor(width=20, max_epochs=16).fit(*table(2000, noise, seed=0))
    x, y = table(2000, noise, seed=1)
    found = scores.regression(y, *model.predict(x, return_std=True))
    assert np.sqrt(model.noise_variance_) == pytest.approx(noise, rel=0.15)
    assert found.rmse < 1.15 * noise
    assert found.coverage == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize("seed", range(3))
def test_the_band_holds_on_skewed_features(seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(0, 2, (4000, 4))
    y = np.log(x[:, :2]) @ [1, 0.5] + rng.normal(0, 0.3, 4000)
    model = TAGIRegressor(width=20, max_epochs=16, random_state=seed).fit(x[:2000], y[:2000])
    found = scores.regression(y[2000:], *model.predict(x[2000:], return_std=True))
    assert 0.92 < found.coverage < 0.98
    assert found.rmse < 0.36


def test_a_wild_feature_is_tamed_unless_the_target_follows_it():
    x, y = table(500, 0.3, seed=0)
    wild = np.vstack([[1e8, 0, 0], x[1:]])
    clean, spoilt = (TAGIRegressor(**SMALL).fit(each, y).score(x, y) for each in (x, wild))
    assert spoilt > 0.9 * clean
    skewed = np.exp(3 * x)
    assert TAGIRegressor(**SMALL).fit(skewed, skewed[:, 0]).score(skewed, skewed[:, 0]) > 0.99


def test_units_change_nothing():
    x, y = table(100, 0.3, seed=0)
    mean, sd = TAGIRegressor(**SMALL).fit(x, y).predict(x, return_std=True)
    other = TAGIRegressor(**SMALL).fit(x * [1e6, 1, 1e-6], 1e3 * y + 7)
    found = other.predict(x * [1e6, 1, 1e-6], return_std=True)
    np.testing.assert_allclose(found, [1e3 * mean + 7, 1e3 * sd], rtol=1e-6)


def test_a_date_means_the_same_however_it_is_stored():
    days = np.datetime64("2024-01-01") + np.arange(30)[:, None]
    model = TAGIRegressor(**SMALL).fit(days, np.arange(30.0))
    np.testing.assert_allclose(model.predict(days.astype("datetime64[ns]")), model.predict(days))


def test_a_constant_target_is_predicted_exactly():
    x, _ = table(10, 0.3, seed=0)
    model = TAGIRegressor(**SMALL).fit(x, np.full(10, 4.0))
    np.testing.assert_allclose(model.predict(x[:1], return_std=True), [[4.0], [0.0]])


def test_only_the_estimator_loads_scikit_learn():
    code = "import sys, nngp_core.tagi, nngp_core.bayes; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
