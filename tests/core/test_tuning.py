"""The evidence and its search, against SciPy's normal density and scikit-learn's optimiser."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from nngp_core import GaussianProcess, Network, progress
from nngp_core.estimators import NNGPRegressor, hyperparameters, tuning
from nngp_core.estimators.evidence import Evidence
from nngp_core.estimators.family import Family
from nngp_core.kernels import RBF


def table(rows, targets=1, noise=0.2, features=2):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, features))
    y = np.sin(x[:, :2] @ rng.normal(1, 0.5, size=(2, targets)))
    return x, y + noise * rng.normal(size=y.shape)


def evidence_of(family, targets, noise_variance=None):
    x, y = table(30, targets, features=3)
    fixed = ["noise_variance"] if noise_variance else []
    space = hyperparameters.space(family, x, y, np.array([0, 1, 1]), fixed, classes=False)
    rng = np.random.default_rng(1)
    point = space.mean + space.free * rng.normal(0, 0.4, len(space.mean))
    weights = rng.uniform(0.5, 2, 30)
    return Evidence(family, space, x, y, weights, np.arange(30), noise_variance), point


def noise_sd(x, y, **options):
    return np.sqrt(NNGPRegressor(fixed=["depth"], **options).fit(x, y).noise_variance_)


def test_the_evidence_is_the_normal_density_at_the_best_signal_variance():
    evidence, point = evidence_of(Family(Network(activation="tanh").kernel), targets=3)
    trial = evidence.at(2, point)
    kernel = Network(2, "tanh", *np.exp(point[2:4])).kernel(evidence.inputs(point, slice(None)))
    matrix = kernel / kernel.diagonal().mean() + np.diag(np.exp(point[0]) / evidence.weights)
    less, best, more = (
        np.sum(multivariate_normal(cov=factor * trial.amplitude * matrix).logpdf(evidence.y.T))
        for factor in (0.99, 1, 1.01)
    )
    assert trial.log_evidence == pytest.approx(best, rel=1e-10)
    assert best > max(less, more)


@pytest.mark.parametrize(("targets", "noise_variance"), [(1, None), (5, None), (1, 0.1)])
@pytest.mark.parametrize(
    "family", [Family(Network().kernel), Family(Network(activation="erf").ntk), Family(RBF())]
)
def test_the_gradient_is_the_slope_of_the_evidence(family, targets, noise_variance):
    evidence, point = evidence_of(family, targets, noise_variance)
    free = evidence.space.free
    gradient, _ = evidence.derivatives(evidence.at(2, point))
    above, below = (
        np.array([evidence.at(2, point + h * e).log_evidence for e in np.eye(len(point))[free]])
        for h in (1e-5, -1e-5)
    )
    assert gradient[free] == pytest.approx((above - below) / 2e-5, rel=1e-6, abs=1e-6)


def test_the_rbf_optimum_is_the_one_that_scikit_learn_finds():
    x, y = table(120)
    peer = GaussianProcessRegressor(1.0 * kernels.RBF() + kernels.WhiteKernel(0.1))
    peer.fit((x - x.mean(axis=0)) / x.std(axis=0), y - y.mean())
    fixed = ["target_transform"]
    ours = NNGPRegressor(kernel=RBF(), fixed=fixed, feature_groups="aa").fit(x, y)
    assert ours.log_evidence_ > peer.log_marginal_likelihood_value_ - 0.2
    assert ours.noise_variance_ == pytest.approx(peer.kernel_.k2.noise_level, rel=0.1)


def test_fifteen_useless_features_are_switched_off_and_cost_nothing():
    x, y = table(800, noise=0.03, features=17)
    clean, cluttered = (NNGPRegressor(2).fit(each[:200], y[:200]) for each in (x[:, :2], x))
    errors = cluttered.predict(x[200:]) - y[200:, 0], clean.predict(x[200:, :2]) - y[200:, 0]
    assert errors[0].std() < 1.1 * errors[1].std()
    assert cluttered.feature_relevance_[2:].max() < 1e-12


def test_the_depth_that_drew_the_data_wins():
    x, _ = table(150)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    noise = np.random.default_rng(2).normal(0, 0.05, 150)
    y = GaussianProcess(Network(8, "erf", 2.5, 0.3).kernel).sample(x, rng=1)[0] + noise
    fixed = ["sigma_w", "sigma_b", "feature_scales"]
    assert NNGPRegressor(None, "erf", 2.5, 0.3, fixed=fixed).fit(x, y).depth_ == 8


def test_a_depth_that_overflows_is_left_out():
    model = NNGPRegressor(sigma_w=1e12, fixed=["sigma_w"]).fit(*table(20))
    assert list(model.evidence_by_depth_) == [1, 2, 4, 8]


@pytest.fixture
def small_subsets(monkeypatch):
    monkeypatch.setattr(tuning, "COMPARISON_ROWS", 50)
    monkeypatch.setattr(tuning, "REFINEMENT_ROWS", 200)


@pytest.mark.usefixtures("small_subsets")
def test_a_long_sorted_table_is_tuned_on_a_fair_sample():
    x, y = table(1500)
    order = y[:, 0].argsort()
    model = NNGPRegressor(kernel=RBF()).fit(x[order], y[order])
    assert (model.depth_rows_, model.tuning_rows_) == (50, 200)
    assert model.noise_variance_ == pytest.approx(0.2**2, rel=0.3)


@pytest.mark.usefixtures("small_subsets")
def test_noise_is_found_under_detail_that_a_thin_sample_cannot_resolve():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (1500, 2))
    y = np.sin(6 * x[:, 0]) * np.cos(6 * x[:, 1]) + rng.normal(0, 0.1, 1500)
    assert noise_sd(x, y) == pytest.approx(0.1, rel=0.35)


@pytest.mark.usefixtures("small_subsets")
def test_features_that_a_thin_sample_switched_off_come_back(monkeypatch):
    monkeypatch.setattr(tuning, "REFINEMENT_ROWS", 300)
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (1000, 3))
    y = np.sin(7 * x[:, 0]) * np.cos(7 * x[:, 1]) + 3 * x[:, 2] ** 2 + rng.normal(0, 0.1, 1000)
    assert noise_sd(x, y) == pytest.approx(0.1, rel=0.35)


@pytest.mark.usefixtures("small_subsets")
def test_a_target_that_is_nearly_always_zero_is_not_taken_for_noiseless():
    assert noise_sd(table(1000)[0], (np.arange(1000) == 0) * 70.0, kernel=RBF()) > 1


@pytest.mark.parametrize("rows", [8, 80])
def test_rows_entered_twice_do_not_pass_for_an_absence_of_noise(rows):
    x, y = table(rows)
    assert noise_sd(np.tile(x, (2, 1)), np.tile(y, (2, 1))) == pytest.approx(noise_sd(x, y))


def test_one_repeat_in_a_tiny_table_changes_little():
    x = np.array([1, 1, 2, 3, 4, 4.1, 5, 6, 7])[:, None]
    model = NNGPRegressor().fit(x, [1.4, 1.4, 1.5, 3.6, 3.3, 4.8, 4.6, 6.5, 6.8])
    assert 0.45 < np.sqrt(model.noise_variance_) < 0.9
    assert model.predict([[3.8]]) == pytest.approx([3.86], abs=0.15)
    assert len(model.leave_one_out()[0]) == 9


def test_a_bootstrap_resample_of_a_small_table_keeps_its_noise():
    x, y = table(25)
    rows = np.random.default_rng(0).integers(25, size=25)
    assert 0.1 < noise_sd(x[rows], y[rows]) < 0.5


def test_repeated_measurements_all_count():
    x = np.repeat(np.linspace(-1, 1, 40), 3)[:, None]
    y = x + np.random.default_rng(0).normal(0, 0.3, x.shape).round(1)
    assert NNGPRegressor(fixed=["depth"]).fit(x, y).tuning_rows_ >= 115


@pytest.mark.usefixtures("small_subsets")
def test_progress_never_goes_back():
    seen = []
    with progress.watch(lambda fraction, _: seen.append(fraction)):
        NNGPRegressor().fit(*table(300))
    assert np.diff(seen).min() >= -1e-12
    assert len(set(seen)) > 5
    assert seen[-1] == pytest.approx(1.0)
