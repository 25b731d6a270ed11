"""What every process must do, prior or posterior, whichever solver made it."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern

from nngp_core import GaussianProcess, Network, Refusal
from nngp_core.kernels import RBF
from nngp_core.solvers import Cholesky, ConjugateGradients, JitterWarning

RNG = np.random.default_rng(0)
X = RNG.normal(size=(25, 2))
Y = np.sin(2 * X @ RNG.normal(size=(2, 3))) + 0.1 * RNG.normal(size=(25, 3))
NEW = RNG.normal(size=(6, 2))
PRIOR = GaussianProcess(Network(depth=2).kernel, noise_variance=0.05, signal_variance=1.7)


def trend(x):
    return x[:, 0] * np.cos(x[:, 1])


SOLVERS = {
    "cholesky": Cholesky(),
    "conjugate gradients": ConjugateGradients(),
}
PROCESSES = {
    "prior": lambda: PRIOR,
    "rbf prior": lambda: GaussianProcess(RBF(0.7)),
    "cholesky": lambda: PRIOR.condition(X, Y[:, 0]),
    "several targets": lambda: PRIOR.condition(X, Y),
    "conditioned twice": lambda: PRIOR.condition(X[:9], Y[:9]).condition(X[9:], Y[9:]),
    "prior with a mean": lambda: GaussianProcess(RBF(), prior_mean=trend),
    "a mean for each target": lambda: GaussianProcess(RBF(), prior_mean=[1, 2, 3]).condition(X, Y),
    "uneven noise": lambda: GaussianProcess(
        2 * Network(2, "tanh").ntk * RBF(2.0) + Network(1, "gelu").kernel + 1, prior_mean=trend
    ).condition(X, Y, noise_variance=np.linspace(0.01, 1, 25)),
    "another library's kernel": lambda: GaussianProcess(RBF() + Matern(nu=2.5)).condition(
        X, Y[:, 0]
    ),
    "conjugate gradients": lambda: PRIOR.condition(
        X, Y, solver=ConjugateGradients(tolerance=1e-10, preconditioner_rank=5)
    ),
}


@pytest.fixture(params=PROCESSES)
def process(request):
    return PROCESSES[request.param]()


@pytest.fixture(params=SOLVERS)
def solver(request):
    return SOLVERS[request.param]


def test_a_covariance_is_symmetric_and_positive_with_the_variance_on_its_diagonal(process):
    covariance = process.covariance(NEW)
    assert_array_equal(covariance, covariance.T)
    assert np.linalg.eigvalsh(covariance).min() > 0
    assert_allclose(process.variance(NEW), covariance.diagonal(), atol=1e-10)
    assert_allclose(process.covariance(NEW[:2], NEW), covariance[:2], atol=1e-10)


def test_an_observation_adds_the_noise(process):
    added = process.observed_variance(NEW) - process.variance(NEW)
    assert_allclose(added, process.noise_variance)


def test_samples_have_the_mean_and_covariance_within_five_standard_errors(process):
    count, mean, covariance = 20_000, process.mean(NEW), process.covariance(NEW)
    draws = process.sample(NEW, count=count, rng=0)
    assert draws.shape == (count, *mean.shape)
    centred = (draws - mean).reshape(count, len(NEW), -1).swapaxes(1, 2).reshape(count, -1)
    expected = np.kron(np.eye(mean[0].size), covariance)  # Targets are independent.
    sd = np.sqrt(expected.diagonal())
    assert np.all(np.abs(centred.mean(axis=0)) < 5 * sd / math.sqrt(count))
    error = np.sqrt((np.outer(sd, sd) ** 2 + expected**2) / count)
    assert np.all(np.abs(centred.T @ centred / count - expected) < 5 * error)


def test_more_samples_keep_the_earlier_ones(process):
    assert_allclose(process.sample(NEW, 5, rng=1)[:2], process.sample(NEW, 2, rng=1), atol=1e-12)


def test_conditioning_is_the_textbook_rule_applied_to_the_process(process):
    x, mean = NEW[:4], process.mean(NEW[:4])
    y = np.cos(np.arange(mean.size)).reshape(mean.shape)
    cross = process.covariance(NEW, x)
    gain = cross @ np.linalg.inv(process.covariance(x) + process.noise_variance * np.eye(4))
    posterior = process.condition(x, y)
    assert_allclose(posterior.mean(NEW), process.mean(NEW) + gain @ (y - mean), atol=1e-8)
    assert_allclose(posterior.covariance(NEW), process.covariance(NEW) - gain @ cross.T, atol=1e-8)


@pytest.mark.parametrize("name", ["mean", "variance"])
def test_gradients_match_finite_differences(process, name):
    function, gradient = getattr(process, name), getattr(process, f"{name}_gradient")(NEW)
    for feature, h in enumerate(3e-4 * np.eye(2)):
        near, far = (function(NEW + k * h) - function(NEW - k * h) for k in (1, 2))
        assert_allclose(gradient[:, feature], (8 * near - far) / 12 / 3e-4, rtol=0, atol=1e-7)


def test_a_process_survives_pickling(process):
    restored = pickle.loads(pickle.dumps(process))
    assert_allclose(restored.sample(NEW, rng=0), process.sample(NEW, rng=0), atol=1e-12)


@pytest.mark.parametrize("method", ["mean", "variance", "covariance", "sample"])
@pytest.mark.parametrize(
    ("x", "message"),
    [([[0, np.nan]], r"x\[0, 1\] is NaN"), ([], "x is empty"), (0.5, r"pass \[0.5\]")],
)
def test_bad_inputs_are_named(process, method, x, message):
    with pytest.raises(ValueError, match=message):
        getattr(process, method)(x)


def test_a_posterior_worked_out_independently(solver):
    gp = GaussianProcess(Network().kernel, noise_variance=0.01)
    posterior = gp.condition([-1, 0, 1], [1, 0, 1], solver=solver)
    assert_allclose(posterior.mean([0.5]), 0.4159878175, rtol=1e-9)
    assert_allclose(posterior.variance([0.5]), 0.01107483511, rtol=1e-9)
    assert_allclose(posterior.log_evidence, -4.670892337, rtol=1e-9)
    assert posterior.jitter == 0


def test_one_observation_tells_function_from_observation_and_fixes_the_constant(solver):
    gp = GaussianProcess(Network().kernel, noise_variance=0.1)
    posterior = gp.condition([1], [1], solver=solver)
    assert_allclose(posterior.variance([1]), 0.08974358974, rtol=1e-9)
    assert_allclose(posterior.observed_variance([1]), 0.18974358974, rtol=1e-9)
    assert_allclose(posterior.log_evidence, -1.419100142, rtol=1e-9)


def test_the_evidence_is_the_gaussian_density_of_every_target(solver):
    density = multivariate_normal(cov=PRIOR.covariance(X) + 0.05 * np.eye(len(X)))
    posterior = PRIOR.condition(X, Y, solver=solver)
    slack = 1e-8 + 4 * posterior.log_evidence_error
    assert_allclose(posterior.log_evidence, density.logpdf(Y.T).sum(), atol=slack)


def test_leaving_one_out_equals_refitting_without_it(solver):
    rows = [7, 0, 24]
    left_out = PRIOR.condition(X, Y, solver=solver).leave_one_out(rows)
    for index, row in enumerate(rows):
        rest, x = PRIOR.condition(np.delete(X, row, 0), np.delete(Y, row, 0)), X[[row]]
        assert_allclose(left_out.mean[index], rest.mean(x)[0], atol=1e-5)
        assert_allclose(left_out.variance[index], rest.variance(x))
        assert_allclose(left_out.observed_variance[index], rest.observed_variance(x))


@pytest.mark.parametrize("x", [1.0, 0.3, -2.7, 1e4])
@pytest.mark.parametrize("noise_variance", [0.0, 1e-18])
def test_repeated_inputs_without_noise_are_averaged_and_the_jitter_is_reported(
    solver, x, noise_variance
):
    gp = GaussianProcess(Network().kernel, noise_variance)
    posterior = gp.condition([x, x], [0, 1], solver=solver)
    assert_allclose(posterior.mean([x]), 0.5, atol=1e-6)
    assert 0 < posterior.jitter < 1e-8 * gp.variance([x])[0]


def test_a_mean_and_a_noise_for_each_observation_give_the_textbook_posterior(solver):
    gp, noise = GaussianProcess(RBF(), prior_mean=trend), np.geomspace(1e-3, 10, 25)
    posterior = gp.condition(X, Y[:, 0], noise_variance=noise, solver=solver)
    matrix, cross, centred = RBF()(X) + np.diag(noise), RBF()(NEW, X), Y[:, 0] - trend(X)
    inverse = np.linalg.inv(matrix)
    assert_allclose(posterior.mean(NEW), trend(NEW) + cross @ inverse @ centred, atol=1e-6)
    assert_allclose(posterior.covariance(NEW), RBF()(NEW) - cross @ inverse @ cross.T, atol=1e-8)
    evidence = multivariate_normal(cov=matrix).logpdf(centred)
    assert_allclose(posterior.log_evidence, evidence, atol=1e-8 + 4 * posterior.log_evidence_error)
    assert_allclose(posterior.leave_one_out(range(25)).observed_variance, 1 / inverse.diagonal())


@pytest.mark.parametrize(
    ("noise_variance", "x", "y", "expected"),
    [
        (1e-4, [0, 0.5, 1, 1e6], [0, 1, 0, 3], 0.97725),
        (0.0, [0, 0.5, 1, 1, 1e5], [0, 1, 0, 0, 3], 1.0),
    ],
)
def test_a_far_point_does_not_blur_the_near_ones(solver, noise_variance, x, y, expected):
    posterior = GaussianProcess(Network(2).kernel, noise_variance).condition(x, y, solver=solver)
    assert_allclose(posterior.mean([0.5]), expected, atol=3e-4)
    assert posterior.variance([0.5]) < noise_variance + 1e-8


def test_a_tiny_kernel_interpolates_and_one_that_underflows_is_warned_of(solver):
    x, y = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.2]], [1.0, -1.0, 2.0]
    tiny, gone = (GaussianProcess(Network(d, "relu", 1.0, 0.0).kernel, 0.0) for d in (900, 1100))
    assert_allclose(tiny.condition(x, y, solver=solver).mean(x), y, atol=1e-4)
    with pytest.warns(JitterWarning, match="up to 2 away from y"):
        gone.condition(x, y, solver=solver)


def test_inputs_that_float64_cannot_tell_apart_are_warned_of(solver):
    prior, x, y = GaussianProcess(Network(2).kernel, 1e-4), 1e6 + np.array([0, 0.5, 1]), [0, 1, 0]
    with pytest.raises(Refusal, match="centre and scale x"):
        prior.condition(x, y, solver=solver)
    with pytest.warns(JitterWarning, match="centre and scale x"):
        assert prior.condition(x, y, solver=replace(solver, loose=True)).jitter > 0


def test_distinct_inputs_without_noise_are_interpolated_without_jitter():
    posterior = GaussianProcess(Network().kernel, noise_variance=0).condition(X, Y)
    assert posterior.jitter == 0
    assert_allclose(posterior.mean(X), Y, atol=1e-9)
    assert np.all((posterior.variance(X) >= 0) & (posterior.variance(X) < 1e-12))
    assert posterior.covariance(X).diagonal().min() >= 0
    assert_allclose(posterior.sample(X, rng=0)[0], Y, atol=1e-6)


@pytest.mark.parametrize("noise_variance", [0.0, 0.1])
@pytest.mark.parametrize("signal_variance", [0.0, 1e-310])
@pytest.mark.filterwarnings("ignore::nngp_core.solvers.JitterWarning")
def test_a_kernel_of_zeros_predicts_zero(solver, noise_variance, signal_variance):
    posterior = GaussianProcess(RBF(), noise_variance, signal_variance).condition(
        X, Y, solver=solver
    )
    assert_allclose(posterior.sample(NEW, rng=0), 0, atol=1e-100)
    assert math.isfinite(posterior.log_evidence)
    assert (posterior.jitter > 0) == (noise_variance == 0)


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_the_units_of_the_target_do_not_matter(solver, unit):
    scaled = GaussianProcess(PRIOR.kernel, 0.05 * unit**2, 1.7 * unit**2)
    assert_allclose(
        scaled.condition(X, Y * unit, solver=solver).sample(NEW, rng=0) / unit,
        PRIOR.condition(X, Y).sample(NEW, rng=0),
        atol=1e-5,
    )


def test_a_point_with_no_variance_is_sampled_as_zero():
    draws = GaussianProcess(Network(sigma_b=0).kernel).sample([-1, 0, 1], count=5, rng=0)
    assert_allclose(draws[:, 1], 0, atol=1e-7)
    assert np.all(np.abs(draws[:, [0, 2]]) > 1e-4)


def test_samples_on_a_singular_grid_move_continuously_with_the_parameters():
    grid = np.linspace(-3, 3, 60)
    scales = np.linspace(1, 1.2, 21)
    draws = [GaussianProcess(RBF(scale)).sample(grid, 3, rng=0) for scale in scales]
    assert np.abs(np.diff(draws, axis=0)).max() < 0.05


def test_the_posterior_keeps_its_own_copy_of_the_data(solver):
    x, y = X.copy(), Y.copy()
    posterior = PRIOR.condition(x, y, solver=solver)
    assert_array_equal(x, X)
    assert_array_equal(y, Y)
    x[:] = y[:] = 0
    untouched = PRIOR.condition(X, Y, solver=solver)
    assert_allclose(posterior.mean(NEW), untouched.mean(NEW))
    assert_allclose(posterior.log_evidence, untouched.log_evidence)


class OfFlattened:
    def __call__(self, x, x2=None):
        x2 = x if x2 is None else x2
        assert x.ndim == x2.ndim == 4
        return RBF()(x.reshape(len(x), -1), x2.reshape(len(x2), -1))

    def diag(self, x):
        return np.ones(len(x))


def test_inputs_may_be_images(solver):
    images = GaussianProcess(OfFlattened()).condition(X.reshape(-1, 1, 2, 1), Y, solver=solver)
    flat = GaussianProcess(RBF()).condition(X, Y)
    assert_allclose(images.mean(NEW.reshape(-1, 1, 2, 1)), flat.mean(NEW), atol=1e-5)
    with pytest.raises(ValueError, match="x has 2 features but the training inputs have 1 × 2 × 1"):
        images.variance(NEW)


class Constant:
    def __init__(self, off_diagonal):
        self.off_diagonal = off_diagonal

    def __call__(self, x, x2=None):
        return np.where(x == (x if x2 is None else x2).T, 1.0, self.off_diagonal)

    def diag(self, x):
        return np.ones(len(x))


@pytest.mark.parametrize(("value", "message"), [(3.0, "not positive"), (np.nan, "returned NaN")])
def test_a_function_that_is_no_kernel_is_refused(solver, value, message):
    with pytest.raises(ValueError, match=message):
        GaussianProcess(Constant(value)).condition([0, 1, 2], [1, -1, 0], solver=solver)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: GaussianProcess(Network()), TypeError, r"like Network\(\).kernel"),
        (lambda: GaussianProcess(RBF), TypeError, "kernel must be callable"),
        (lambda: GaussianProcess(RBF(), noise_variance=-1), ValueError, "noise_variance"),
        (lambda: GaussianProcess(RBF(), signal_variance="1"), TypeError, "signal_variance"),
        (lambda: PRIOR.condition(X, Y[1:]), ValueError, "y has 24 values but x has 25 rows"),
        (lambda: PRIOR.condition(X, Y, solver="cg"), TypeError, "solver must be"),
        (lambda: PRIOR.condition(X, Y).condition(X, Y[:, 0]), ValueError, "earlier y"),
        (lambda: PRIOR.condition(X, Y).leave_one_out([25]), ValueError, "between 0 and 24"),
        (lambda: PRIOR.condition(X, Y).leave_one_out([0.5]), TypeError, "whole numbers"),
        (lambda: PRIOR.condition(X, Y * 1e308), ValueError, "rescale y"),
        (lambda: PRIOR.condition(X, Y * 1e200).log_evidence, ValueError, "evidence overflows"),
        (lambda: PRIOR.condition(X, Y).mean([1, 2]), ValueError, r"for one input pass \[x\]"),
        (lambda: PRIOR.condition([1, 2], [3]), ValueError, r"for one input pass \[x\]"),
        (lambda: PRIOR.condition([[1, 2]], 3), ValueError, r"one observation pass \[y\]"),
        (lambda: RBF()(X, X[0]), ValueError, r"for one input pass \[x2\]"),
        (lambda: PRIOR.condition(X, Y, noise_variance=[1, 2]), ValueError, "each of the 25"),
        (lambda: PRIOR.condition(X, Y, noise_variance=Y[:, 0]), ValueError, "at least 0"),
        (lambda: GaussianProcess(RBF(), prior_mean=np.nan), ValueError, "prior_mean is NaN"),
        (lambda: GaussianProcess(RBF(), prior_mean=np.sum).mean(X), ValueError, "a row for each"),
        (lambda: GaussianProcess(RBF(), 1, 1, [0, 1]).condition(X, Y), ValueError, "2 targets"),
        (lambda: PRIOR.sample(X, count=0), ValueError, "count must be at least 1"),
        (lambda: PRIOR.sample(np.zeros(10**6)), ValueError, "1,000,000 points needs 40 TB"),
        (
            lambda: GaussianProcess(Network().kernel, signal_variance=1e308).variance([9]),
            ValueError,
            "signal_variance times the kernel overflows",
        ),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
