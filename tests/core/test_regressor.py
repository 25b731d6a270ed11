"""NNGPRegressor: its numbers, shapes and error bars."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor

from nngp_core import ACTIVATIONS, Network, PiecewiseLinear
from nngp_core.estimators import NNGPRegressor


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, size=(rows, 2))
    return x, np.sin(x[:, 0]) + x[:, 1] ** 2 / 2 + 0.1 * rng.normal(size=rows)


def coverage(model, x, y):
    mean, sd = model.predict(x, return_std=True)
    return np.mean(np.abs(y - mean) < 1.96 * sd, axis=0)


@pytest.fixture(scope="module")
def tuned():
    return NNGPRegressor().fit(*table(150))


def test_untuned_it_gives_the_posterior_worked_out_by_hand():
    model = NNGPRegressor(noise_variance=0.01, tune=False).fit([[-1], [0], [1]], [1, 0, 1])
    mean, observed = model.predict([[0.5]], return_std=True)
    _, function = model.predict([[0.5]], return_std=True, include_noise=False)
    assert mean == pytest.approx([0.4159878175], abs=1e-9)
    assert function**2 == pytest.approx([0.01107483511], abs=1e-9)
    assert observed**2 == pytest.approx([0.02107483511], abs=1e-9)
    assert model.log_evidence_ == pytest.approx(-4.670892337, abs=1e-8)


def test_untuned_it_uses_data_and_values_as_given():
    x, y = table(30)
    x, y, new = 10 * x + 5, 100 * y + 7, table(4, seed=1)[0]
    kernel = Network(3, "erf", 1.3, 0.2).kernel
    gain = np.linalg.solve(kernel(x) + 0.3 * np.eye(30), kernel(x, new)).T
    model = NNGPRegressor(3, "erf", 1.3, 0.2, 0.3, tune=False).fit(x, y)
    mean, covariance = model.predict(new, return_cov=True)
    assert mean == pytest.approx(gain @ y)
    assert covariance == pytest.approx(kernel(new) - gain @ kernel(x, new) + 0.3 * np.eye(4))
    assert (model.noise_variance_, model.signal_variance_, model.tuning_rows_) == (0.3, 1.0, 0)


def test_repeated_inputs_without_noise_report_their_jitter():
    model = NNGPRegressor(noise_variance=0, tune=False).fit([[1], [1]], [0, 1])
    assert model.predict([[1]]) == pytest.approx([0.5], abs=1e-6)
    assert model.jitter_ > 0


@pytest.mark.parametrize("new_rows", [1, 5])
@pytest.mark.parametrize("shape", [(12,), (12, 1), (12, 3)])
def test_shapes_are_those_of_scikit_learns_gaussian_process(shape, new_rows):
    x, y = table(12)[0], np.random.default_rng(0).normal(size=shape)
    ours, theirs = NNGPRegressor().fit(x, y), GaussianProcessRegressor(optimizer=None).fit(x, y)
    new = table(new_rows, seed=1)[0]
    assert ours.predict(new).shape == theirs.predict(new).shape
    for flag in ({"return_std": True}, {"return_cov": True}):
        shapes = [[part.shape for part in model.predict(new, **flag)] for model in (ours, theirs)]
        assert shapes[0] == shapes[1]


@pytest.mark.parametrize("include_noise", [True, False])
def test_the_standard_deviation_is_the_root_of_the_covariances_diagonal(tuned, include_noise):
    new = table(6, seed=1)[0]
    _, sd = tuned.predict(new, return_std=True, include_noise=include_noise)
    _, covariance = tuned.predict(new, return_cov=True, include_noise=include_noise)
    assert sd**2 == pytest.approx(covariance.diagonal())


def test_tuning_finds_the_noise_and_the_band_holds_new_observations(tuned):
    assert np.sqrt(tuned.noise_variance_) == pytest.approx(0.1, rel=0.2)
    assert 0.92 < coverage(tuned, *table(2000, seed=1)) < 0.98


def test_the_fitted_attributes_describe_the_model_in_the_targets_units(tuned):
    x, y = table(150)
    covariance = tuned.signal_variance_ * tuned.kernel_(x)
    covariance += tuned.noise_variance_ * np.eye(150)
    expected = multivariate_normal(cov=covariance).logpdf(y - y.mean())
    assert tuned.log_evidence_ == pytest.approx(expected, abs=1e-4)
    assert tuned.evidence_by_depth_[tuned.depth_] == pytest.approx(expected, abs=0.05)
    assert max(tuned.evidence_by_depth_.values()) < expected + 0.1


def test_a_given_depth_or_noise_is_held_and_by_default_both_are_tuned(tuned):
    model = NNGPRegressor(3, noise_variance=0.7).fit(*table(10))
    assert (model.depth_, list(model.evidence_by_depth_)) == (3, [3])
    assert model.noise_variance_ == pytest.approx(0.7)
    assert list(tuned.evidence_by_depth_) == [1, 2, 4, 8, 16]


@pytest.mark.parametrize(
    ("x_scale", "x_offset", "y_scale", "y_offset"),
    [([1e3, 1e-6], [273.15, 1e-4], 1e6, -5e8), ([1e200, -1e-200], [0, 0], -1e-200, 0)],
)
def test_tuned_results_do_not_depend_on_units(tuned, x_scale, x_offset, y_scale, y_offset):
    (x, y), new = table(150), table(20, seed=1)[0]
    other = NNGPRegressor().fit(x * x_scale + x_offset, y * y_scale + y_offset)
    mean, sd = other.predict(new * x_scale + x_offset, return_std=True)
    expected_mean, expected_sd = tuned.predict(new, return_std=True)
    assert (mean - y_offset) / y_scale == pytest.approx(expected_mean, abs=1e-7)
    assert sd / abs(y_scale) == pytest.approx(expected_sd, rel=1e-7)


@pytest.mark.parametrize(("frequency", "noise"), [(20, 0.0), (20, 0.02), (20, 0.2), (60, 0.02)])
def test_a_tuned_fit_follows_a_fast_oscillation(frequency, noise):
    rng = np.random.default_rng(0)
    x, new = rng.uniform(-1, 1, (200, 1)), np.linspace(-0.95, 0.95, 500)[:, None]
    model = NNGPRegressor().fit(x, np.sin(frequency * x[:, 0]) + noise * rng.normal(size=200))
    assert model.score(new, np.sin(frequency * new[:, 0])) > 0.97


@pytest.mark.parametrize("activation", [*ACTIVATIONS, PiecewiseLinear([0, 1], [0, 2], 0.1, 0.5)])
def test_every_activation_can_be_tuned(activation):
    x, new = table(25)[0], table(50, seed=1)[0]
    y = x @ [1.0, -2.0] + np.random.default_rng(1).normal(0, 0.1, 25)
    assert (
        NNGPRegressor(activation=activation, fixed=["depth"])
        .fit(x, y)
        .score(new, new @ [1.0, -2.0])
        > 0.98
    )


def test_each_target_gets_error_bars_of_its_own_size():
    def two_targets(rows, seed):
        x, y = table(rows, seed)
        return x, np.column_stack([y, y + np.random.default_rng(seed + 9).normal(0, 0.5, rows)])

    model = NNGPRegressor().fit(*two_targets(200, 0))
    assert coverage(model, *two_targets(2000, 1)) == pytest.approx([0.95, 0.95], abs=0.035)


def test_leave_one_out_equals_refitting_without_each_row():
    x, y = table(12)
    mean, sd = NNGPRegressor(tune=False).fit(x, y).leave_one_out()
    for row in range(12):
        others = NNGPRegressor(tune=False).fit(np.delete(x, row, axis=0), np.delete(y, row))
        expected = np.ravel(others.predict(x[[row]], return_std=True))
        assert [mean[row], sd[row]] == pytest.approx(expected)


@pytest.mark.parametrize("value", [0.0, 0.1, -3e9])
def test_a_constant_target_is_predicted_exactly(value):
    x, y = table(20)
    for targets in (np.full((20, 1), value), np.column_stack([np.full(20, value), y])):
        mean, sd = NNGPRegressor().fit(x, targets).predict(x[:1] + 1, return_std=True)
        assert (mean.flat[0], sd.flat[0]) == (value, 0)


def test_a_feature_that_was_constant_has_no_say():
    x, y = table(30)
    model = NNGPRegressor().fit(np.column_stack([x, np.full(30, 0.1)]), y)
    assert model.predict([[1, 1, 0.1]]) == model.predict([[1, 1, 1e6]])


def test_a_rare_category_is_not_an_outlier():
    x, y = table(100)
    x = np.column_stack([x, np.arange(100) == 0])
    _, sd = NNGPRegressor().fit(x, y).predict([[1, 1, 0], [1, 1, 1]], return_std=True)
    assert sd[1] < 2 * y.std()


def test_without_any_varying_feature_it_predicts_the_mean_and_spread():
    y = table(40)[1]
    mean, sd = NNGPRegressor().fit(np.ones((40, 2)), y).predict([[1, 1]], return_std=True)
    # The variance of Student's t, for a new draw from a normal of unknown mean and variance.
    assert [*mean, *sd] == pytest.approx([y.mean(), y.std() * np.sqrt(41 / 37)], rel=0.02)


def test_a_table_of_few_distinct_rows_is_learnt():
    x = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (10, 1))
    y = x[:, 0] ^ x[:, 1]
    assert NNGPRegressor().fit(x, y).predict(x) == pytest.approx(y, abs=1e-3)


def test_both_spreads_at_once_are_refused(tuned):
    with pytest.raises(ValueError, match="not both"):
        tuned.predict([[0, 0]], return_std=True, return_cov=True)
