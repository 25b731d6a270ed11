"""What tuning learns beyond the network, and what a fitted estimator lets one look at and keep."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.model_selection import GridSearchCV

from nngp_core import GaussianProcess, Network, Refusal
from nngp_core.estimators import NetworkKernel, NNGPClassifier, NNGPRegressor
from nngp_core.estimators.warping import TargetTransform
from nngp_core.kernels import RBF
from nngp_core.layers import Conv, Dense, Flatten, LayerNorm, Residual, Sequential

RNG = np.random.default_rng(0)
X, NEW = RNG.uniform(-1, 1, (120, 4)), RNG.uniform(-1, 1, (2000, 4))
STORED = Path(__file__).with_name("stored") / "estimators-1.json"


def log_price(x):
    return 8 + 1.5 * x[:, 0] + np.sin(2 * x[:, 1])


PRICES, NEW_PRICES = (np.exp(log_price(x) + RNG.normal(0, 0.25, len(x))) for x in (X, NEW))
Y = np.log(PRICES)


@pytest.fixture(scope="module")
def priced():
    return NNGPRegressor().fit(X, PRICES)


def test_relevance_goes_to_the_features_that_matter(priced):
    assert priced.feature_relevance_.sum() == pytest.approx(1)
    assert priced.feature_relevance_[:2].sum() > 0.95


def test_the_relevance_of_independent_features_is_their_part_of_the_variance():
    model = NNGPRegressor(fixed=["depth"]).fit(X, X @ [3, 2, 1, 0] + (Y - log_price(X)))
    assert model.feature_relevance_ == pytest.approx(np.array([9, 4, 1, 0]) / 14, abs=0.07)


def test_the_columns_of_a_group_share_their_relevance():
    model = NNGPClassifier(fixed=["depth"], feature_groups=["a", "b", "c", "b"]).fit(X, Y > 8)
    a, b, c, also_b = model.feature_relevance_
    assert a > b == also_b > c


def test_thirty_rows_of_fifty_useless_features_are_not_overfitted():
    x, y = (
        np.random.default_rng(1).normal(size=(530, 50)),
        np.random.default_rng(2).normal(size=530),
    )
    mean, sd = NNGPRegressor().fit(x[:30], y[:30]).predict(x[30:], return_std=True)
    assert np.std(y[30:] - mean) < 1.1 * y[30:].std()
    assert np.mean(np.abs(y[30:] - mean) < 1.96 * sd) > 0.88


def test_prices_get_the_mean_and_the_lopsided_band_of_their_log_normal(priced):
    truth = stats.lognorm(0.25, scale=np.exp(log_price(NEW)))
    assert str(priced.target_transform_).startswith("log(y ")
    found = (priced.predict(NEW), *priced.predict_interval(NEW, 0.9))
    for ours, true in zip(found, (truth.mean(), *truth.interval(0.9)), strict=True):
        assert np.median(np.abs(np.log(ours / true))) < 0.15  # the band's ends are 0.82 apart
    lower, upper = priced.predict_interval(5 * NEW[:50])
    assert np.all((lower > 0) & (upper < 1e7))


def test_counts_that_are_mostly_zero_are_never_predicted_below_it():
    counts = np.random.default_rng(0).poisson(np.exp(3 * X[:40, 0] - 1))
    model = NNGPRegressor(fixed=["depth"]).fit(X[:40], counts)
    assert str(model.target_transform_) == "log(y + 1)"
    assert model.predict_interval(NEW[:50])[0].min() == 0


def test_a_symmetric_target_is_left_alone():
    assert NNGPRegressor(fixed=["depth"]).fit(X, Y).target_transform_ is None
    model = NNGPRegressor(fixed=["depth", "target_transform"]).fit(X, PRICES)
    assert model.target_transform_ is None


def test_a_transformed_target_does_not_depend_on_units(priced):
    other = NNGPRegressor().fit(-3 * X + 7, 1e-100 * PRICES)
    found = 1e100 * np.array(other.predict(-3 * NEW[:9] + 7, return_std=True))
    assert found == pytest.approx(np.array(priced.predict(NEW[:9], return_std=True)), rel=1e-6)


@pytest.mark.parametrize("limits", [(0.5, 1, 9), (-1, 0, 9), (12, -3, 9), (12, 3, 9)])
def test_a_transform_has_its_inverse_and_its_slope_inside_and_outside_the_range(limits):
    transform, y = TargetTransform(*limits), np.array([0.2, 2.5, 5, 20])
    assert transform.inverse(transform(y)) == pytest.approx(y)
    slope = (transform(y + 1e-6) - transform(y - 1e-6)) / 2e-6
    assert np.exp(transform.log_slope(y)) == pytest.approx(slope)


def test_the_density_integrates_to_the_cdf_the_mean_and_the_sd(priced):
    predictive = priced.predictive(NEW[:2])
    y = np.geomspace(10, 1e5, 1500)
    density = np.exp([predictive.log_density(each) for each in y]).T
    mean, square = (integrate.simpson(density * y**power, x=y) for power in (1, 2))
    assert predictive.mean == pytest.approx(mean, rel=1e-3)
    assert predictive.sd == pytest.approx(np.sqrt(square - mean**2), rel=2e-3)
    assert predictive.cdf(predictive.quantile(0.3)) == pytest.approx([0.3, 0.3])


@pytest.mark.parametrize("include_noise", [True, False])
def test_samples_have_the_predicted_mean_and_covariance(priced, include_noise):
    x, count = NEW[:1] + np.array([[0], [0.05], [-0.3]]), 20_000
    mean, covariance = priced.predict(x, return_cov=True, include_noise=include_noise)
    _, sd = priced.predict(x, return_std=True, include_noise=include_noise)
    draws = priced.sample_y(x, count, random_state=0, include_noise=include_noise)
    assert covariance.diagonal() == pytest.approx(sd**2)
    assert np.abs((draws.mean(axis=1) - mean) / sd).max() < 4 / np.sqrt(count)
    assert np.abs((np.cov(draws) - covariance) / np.outer(sd, sd)).max() < 8 / np.sqrt(count)


def test_the_posterior_takes_the_callers_rows_and_models_the_transformed_target(priced):
    posterior, transform = priced.posterior_, priced.target_transform_
    log_slopes = transform.log_slope(PRICES).sum()
    assert posterior.log_evidence + log_slopes == pytest.approx(priced.log_evidence_)
    median = priced.predictive(NEW[:20]).quantile(0.5)
    assert transform.inverse(posterior.mean(NEW[:20])) == pytest.approx(median, rel=0.05)


def test_untuned_the_ntk_and_the_weights_give_the_plain_posterior():
    weights, ntk = np.linspace(0.5, 3, len(X)), Network(2).ntk
    model = NNGPRegressor(2, kernel="ntk", tune=False).fit(X, Y, sample_weight=weights)
    expected = ntk(NEW[:5], X) @ np.linalg.solve(ntk(X) + np.diag(0.01 / weights), Y)
    assert model.kernel_ == ntk
    assert model.predict(NEW[:5]) == pytest.approx(expected)
    assert model.posterior_.mean(NEW[:5]) == pytest.approx(expected)


@pytest.mark.parametrize("noise_variance", [0.3, 0.0])
def test_fixed_values_stay_while_the_rest_are_tuned(noise_variance):
    fixed = ["depth", "sigma_b", "noise_variance"]
    model = NNGPRegressor(3, sigma_b=0.0, noise_variance=noise_variance, fixed=fixed)
    model.fit(X[:40], Y[:40])
    assert (model.depth_, model.sigma_b_) == (3, 0.0)
    assert model.noise_variance_ == pytest.approx(noise_variance)
    assert model.feature_relevance_[0] > model.feature_relevance_[2]


@pytest.mark.parametrize(
    ("options", "grid"),
    [
        ({}, {"depth": [1, 16]}),
        ({"depth": 1}, {"noise_variance": [0.01, 1.0]}),
        ({"network": Network()}, {"network__depth": [1, 16]}),
        ({"kernel": Network().ntk}, {"kernel__network__depth": [1, 16]}),
        ({"kernel": RBF()}, {"kernel__length_scale": [0.1, 10]}),
        ({"kernel": 2 * RBF(), "tune": False}, {"kernel__right__length_scale": [0.1, 10]}),
    ],
)
def test_a_search_compares_different_models(options, grid):
    search = GridSearchCV(NNGPRegressor(**options), grid, cv=2, error_score="raise")
    assert np.ptp(search.fit(X[:30], Y[:30]).cv_results_["mean_test_score"]) > 1e-3
    assert search.best_params_.items() <= search.best_estimator_.get_params().items()


def test_nested_parameters_replace_what_they_cannot_change():
    network = Network(2, "erf")
    model = NNGPClassifier().set_params(network__depth=5, network=network, network__sigma_b=0)
    assert (clone(model).network, network.depth) == (Network(5, "erf", sigma_b=0), 2)
    peer = GaussianProcessRegressor(2 * NetworkKernel(network))
    assert clone(peer.set_params(kernel__k2__network__depth=3)).kernel.k2.network.depth == 3
    with pytest.raises(ValueError, match="no parameter 'width'; it has depth, activation"):
        model.set_params(network__width=3)
    with pytest.raises(ValueError, match="none, so set network as a whole"):
        NNGPRegressor(network=network.layers).set_params(network__depth=3)
    with pytest.raises(Refusal, match=r"depth has no say .* network__depth"):
        model.set_params(depth=3).fit(X, Y > 8)


def test_a_network_and_its_kernel_are_one_model():
    network = Network(2, "erf")
    ways = ({"depth": 2, "activation": "erf"}, {"network": network}, {"kernel": network.kernel})
    fixed = ["sigma_w", "sigma_b"]
    first, *others = (NNGPRegressor(**way, fixed=fixed).fit(X[:30], Y[:30]) for way in ways)
    assert all(np.array_equal(other.predict(NEW[:5]), first.predict(NEW[:5])) for other in others)


def test_the_order_of_the_columns_moves_nothing(priced):
    other = NNGPRegressor().fit(X[:, ::-1], PRICES).predict(NEW[:9, ::-1], return_std=True)
    assert np.array(other) == pytest.approx(np.array(priced.predict(NEW[:9], True)), rel=1e-6)


def test_a_dense_stack_gets_feature_scales():
    network = Sequential(Dense(), Residual(LayerNorm(), Dense(), "relu", Dense()), "relu", Dense())
    model = NNGPRegressor(network=network).fit(X, Y)
    assert model.feature_relevance_[:2].sum() > 0.9
    assert model.score(NEW, log_price(NEW)) > 0.98


def test_a_convolutional_stack_classifies_images():
    labels = np.arange(60) % 2
    images = 100 + 20 * np.random.default_rng(0).normal(size=(60, 4, 4, 1))
    images[labels == 1, 1] += 50
    model = NNGPClassifier(network=Sequential(Conv(), "relu", Flatten(), Dense()))
    assert model.fit(images[:30], labels[:30]).score(images[30:], labels[30:]) > 0.9


def test_a_kernel_of_ones_own_gets_its_noise_and_signal_tuned():
    x = (X - X.mean(axis=0)) / X.std(axis=0)
    kernel = Network().kernel + RBF(3.0)
    model = NNGPRegressor(kernel=kernel, fixed=["target_transform"]).fit(x, Y - Y.mean())
    for noise, signal in ((1.3, 1), (0.7, 1), (1, 2), (1, 0.5)):
        prior = GaussianProcess(
            kernel, noise * model.noise_variance_, signal * model.signal_variance_
        )
        assert prior.condition(x, Y - Y.mean()).log_evidence < model.log_evidence_


def as_json(model):
    return json.loads(json.dumps(model.to_dict(), default=np.ndarray.tolist))


def answers(model):
    if isinstance(model, NNGPClassifier):
        return model.predict_proba(NEW[:3]).T
    return np.array([model.predict(NEW[:3]), *model.predict_interval(NEW[:3])])


def test_a_model_comes_back_from_plain_data(priced):
    classifier = NNGPClassifier(tune=False).fit(X, np.where(Y > 8, "dear", "cheap"))
    for model in (priced, classifier):
        again = type(model).from_dict(as_json(model))
        assert np.array_equal(answers(again), answers(model))
        assert again.get_params() == model.get_params()
    assert again.classes_.tolist() == ["cheap", "dear"]


@pytest.mark.parametrize("number", [1, 2])
def test_each_format_gives_the_answers_that_it_gave(number):
    path = STORED.with_name(f"estimators-{number}.json")
    for estimator, (stored, then) in zip(
        (NNGPRegressor, NNGPClassifier), json.loads(path.read_text("utf-8")), strict=True
    ):
        model = estimator.from_dict(stored)
        assert answers(model) == pytest.approx(np.array(then), rel=1e-6)


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ({"depth": 1, "fixed": None}, (None, None)),
        ({"depth": 3, "noise_variance": 0.5, "fixed": []}, (None, None)),
        ({"depth": 3, "fixed": ["depth"]}, (3, None)),
        ({"depth": 3, "noise_variance": 0.5, "fixed": None, "tune": False}, (3, 0.5)),
    ],
)
def test_a_refit_of_the_first_format_tunes_what_was_tuned_then(then, now):
    model = NNGPRegressor.from_dict(json.loads(STORED.read_text("utf-8"))[0][0] | then)
    assert (model.depth, model.noise_variance) == now


@pytest.mark.parametrize("name", ["x", "y", "x_units", "y_units", "warp", "transform", "settings"])
def test_a_damaged_model_is_refused(priced, name):
    stored = as_json(priced)
    stored["model"][name] = stored["model"][name][: -1 if name != "settings" else 0]
    with pytest.raises(Refusal, match="damaged"):
        NNGPRegressor.from_dict(stored)
