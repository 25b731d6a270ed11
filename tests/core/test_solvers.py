"""The solvers on problems of many tiles and panels, which are made small to keep that quick."""

import signal
import tracemalloc
from dataclasses import astuple

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel

from nngp_core import GaussianProcess, Network, Refusal, progress
from nngp_core._runtime import memory
from nngp_core.gp import sampling
from nngp_core.kernels import RBF
from nngp_core.layers import Dense, Dropout, Sequential
from nngp_core.solvers import Cholesky, ConjugateGradients, ConvergenceWarning, tiles

GP = GaussianProcess(Network(depth=2, sigma_w=1.4).kernel, noise_variance=0.02)
SOLVERS = [Cholesky(), ConjugateGradients(tolerance=1e-9, preconditioner_rank=100)]


def data(n):
    rng = np.random.default_rng(n)
    x = rng.normal(size=(n, 2))
    return x, np.sin(2 * x) + 0.1 * rng.normal(size=(n, 2))


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "SIDE", 64)
    monkeypatch.setattr(tiles, "_PRODUCT_SIDE", 32)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("n", [64, 65, 200])
def test_every_solver_gives_the_dense_answer(solver, n):
    (x, y), new = data(n), data(70)[0]
    matrix, cross = GP.kernel(x) + 0.02 * np.eye(n), GP.kernel(new, x)
    inverse = np.linalg.inv(matrix)
    covariance = GP.kernel(new) - cross @ inverse @ cross.T
    evidence = -np.vdot(y, inverse @ y) / 2 - np.linalg.slogdet(2 * np.pi * matrix)[1]

    posterior = GP.condition(x, y, solver=solver)
    assert_allclose(posterior.mean(new), cross @ inverse @ y, atol=1e-7)
    assert_allclose(posterior.variance(new), covariance.diagonal(), atol=1e-9)
    found = posterior.covariance(new)
    assert np.array_equal(found, found.T)
    assert_allclose([found, posterior.covariance(new, new)], [covariance] * 2, atol=1e-9)
    assert abs(posterior.log_evidence - evidence) < 1e-6 + 4 * posterior.log_evidence_error
    left_out = posterior.leave_one_out(None if solver == Cholesky() else range(n))
    assert_allclose(left_out.observed_variance, 1 / inverse.diagonal())


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_scikit_learn_kernel_gives_scikit_learns_posterior(solver):
    kernel, (x, y), new = Matern() + WhiteKernel(0.1), data(150), data(9)[0]
    mean, sd = (
        GaussianProcessRegressor(kernel, alpha=0.02, optimizer=None)
        .fit(x, y)
        .predict(new, return_std=True)
    )
    posterior = GaussianProcess(kernel, noise_variance=0.02).condition(x, y, solver=solver)
    assert_allclose(posterior.mean(new), mean, atol=1e-7)
    assert_allclose(posterior.variance(new), sd[:, 0] ** 2)


def test_a_repeat_in_a_later_panel_is_found():
    x, y = data(150)
    x[149] = x[3]
    posterior = GaussianProcess(GP.kernel, noise_variance=0).condition(x, y)
    assert posterior.jitter > 0
    assert_allclose(posterior.mean(x[[3]])[0], (y[3] + y[149]) / 2, atol=1e-3)


@pytest.mark.parametrize("noise_variance", [0.02, 0.0])
def test_added_observations_give_the_posterior_of_a_fresh_fit(noise_variance):
    gp, (x, y), new = GaussianProcess(GP.kernel, noise_variance), data(260), data(9)[0]
    x, y = 3 * x, np.sin(x)
    first = posterior = gp.condition(x[:70], y[:70])
    before = first.mean(new)
    for run in [*(slice(k, k + 1) for k in range(70, 150)), slice(150, 260)]:
        posterior = posterior.condition(x[run], y[run])
    fresh = gp.condition(x, y)
    assert_allclose(posterior.mean(new), fresh.mean(new), rtol=0, atol=1e-7)
    assert_allclose(posterior.covariance(new), fresh.covariance(new), rtol=0, atol=1e-9)
    assert_allclose(posterior.leave_one_out().mean, fresh.leave_one_out().mean, rtol=0, atol=1e-7)
    assert posterior.log_evidence == pytest.approx(fresh.log_evidence, rel=1e-7)
    assert np.array_equal(first.mean(new), before)


def test_an_added_observation_costs_one_column_of_the_kernel_also_after_jitter():
    entries = []

    class Counting(RBF):
        def __call__(self, x, x2=None):
            entries.append((values := super().__call__(x, x2)).size)
            return values

    x, y = data(150)
    gp = GaussianProcess(Counting(0.1), noise_variance=0)
    posterior = gp.condition(x[:149], y[:149]).condition(x[[3]], y[[3]])
    assert posterior.jitter > 0
    entries.clear()
    assert posterior.condition(x[[149]], y[[149]]).jitter == posterior.jitter
    assert sum(entries) == 151


@pytest.mark.parametrize(("rank", "widest"), [(10, np.inf), (120, 0.05)])
def test_variance_bounds_hold_and_close_in_with_the_rank(rank, widest):
    (x, y), new, noise = data(150), data(60)[0] / 2, np.linspace(0.02, 0.2, 150)
    exact = GP.condition(x, y, noise_variance=noise)
    solver = ConjugateGradients(preconditioner_rank=rank)
    lower, upper = GP.condition(x, y, noise_variance=noise, solver=solver).variance_bounds(new)
    variance = exact.variance(new)
    assert np.all((lower >= 0) & (lower <= variance) & (variance <= upper))
    assert np.median((upper - lower) / variance) < widest
    assert_allclose(exact.variance_bounds(new), [variance, variance])


@pytest.mark.parametrize("kernel", [RBF(), Network(sigma_b=0).kernel], ids=["smooth", "linear"])
def test_many_points_are_sampled_with_the_right_covariance_though_it_is_singular(kernel):
    gp, grid = GaussianProcess(kernel, 1e-6), np.linspace(-3, 3, 601)
    for process in (gp, gp.condition([-1.0, 2.0], [1.0, 0.0])):
        covariance = process.covariance(grid)
        root = sampling.correlate(np.eye(601), covariance, lambda: gp.variance(grid))
        assert not np.tril(root, -1).any()
        assert_allclose(root.T @ root, covariance, rtol=0, atol=1e-10)


def test_samples_at_many_points_move_continuously_too():
    grid = np.linspace(-3, 3, 600)
    draws = [GaussianProcess(RBF(scale)).sample(grid, rng=0) for scale in (1, 1.001, 1.002)]
    assert np.abs(np.diff(draws, axis=0)).max() < 0.05


def test_the_reported_residual_is_the_true_one():
    x, y = data(200)
    solver = ConjugateGradients(max_iterations=3, preconditioner_rank=0, loose=True)
    with pytest.warns(ConvergenceWarning, match="after 3 iterations.*raise max_iterations"):
        posterior = GP.condition(x, y[:, 0], solver=solver)
    weights = np.linalg.solve(GP.kernel(x), posterior.mean(x))
    residual = np.linalg.norm(y[:, 0] - posterior.mean(x) - 0.02 * weights)
    assert astuple(posterior.convergence) == (
        False,
        pytest.approx(residual / np.linalg.norm(y[:, 0])),
        3,
    )
    with pytest.warns(ConvergenceWarning, match="for variances"):
        rough = posterior.variance(x[:5])
    assert np.all(
        rough >= GP.condition(x, y).variance(x[:5])
    )  # Stopping early errs on the wide side.


def test_a_tolerance_below_rounding_is_not_claimed():
    with pytest.raises(Refusal, match="rounding allows no better"):
        GP.condition(*data(100), solver=ConjugateGradients(tolerance=1e-18))


def test_a_solve_that_falls_short_is_refused_unless_it_was_asked_to_be_rough():
    x, y = data(200)
    with pytest.raises(Refusal, match=r"residual is [\d.]+ after 3 .* max_iterations.* loose=True"):
        GP.condition(x, y, solver=ConjugateGradients(max_iterations=3, preconditioner_rank=0))
    rough = GP.condition(x, y, solver=ConjugateGradients(tolerance=0.3, preconditioner_rank=0))
    assert 1e-3 < rough.convergence.residual < 0.3


def test_variances_that_fall_short_are_refused_too():
    x, y = data(200)
    solver = ConjugateGradients(max_iterations=3, preconditioner_rank=0)
    posterior = GP.condition(x, 0 * y, solver=solver)
    with pytest.raises(Refusal, match="did not converge for variances"):
        posterior.variance(x[:2])


@pytest.mark.parametrize("solver", SOLVERS)
def test_dropout_is_noise_under_every_solver(monkeypatch, solver):
    monkeypatch.setattr(tiles, "SIDE", 32)
    kernel, (x, y) = Sequential(Dense(), "erf", Dropout(0.3), Dense()).kernel, data(100)
    across, prior = kernel(x[:5], x), kernel.diag(x[:5])
    shares = np.linalg.solve(kernel(x) + 0.02 * np.eye(100), across.T).T
    posterior = GaussianProcess(kernel, 0.02).condition(x[:70], y[:70], solver=solver)
    posterior = posterior.condition(x[70:], y[70:])
    np.testing.assert_allclose(posterior.mean(x[:5]), shares @ y, atol=1e-7)
    expected = prior - np.vecdot(shares, across)
    np.testing.assert_allclose(posterior.variance(x[:5]), expected, atol=1e-7)


def test_the_preconditioner_saves_most_iterations():
    plain, helped = (
        GP.condition(*data(200), solver=ConjugateGradients(preconditioner_rank=rank)).convergence
        for rank in (0, 100)
    )
    assert plain.converged
    assert helped.converged
    assert 5 * helped.iterations < plain.iterations


def test_a_target_of_zeros_needs_no_iterations():
    x, y = data(100)
    posterior = GP.condition(x, y * [0, 1], solver=ConjugateGradients())
    assert not posterior.mean(x)[:, 0].any()
    assert astuple(GP.condition(x, 0 * y, solver=ConjugateGradients()).convergence) == (True, 0, 0)


def test_a_weak_preconditioner_gives_an_evidence_with_an_honest_error():
    x, y = data(200)
    exact = GP.condition(x, y)
    estimate = GP.condition(x, y, solver=ConjugateGradients(preconditioner_rank=10))
    assert exact.log_evidence_error == 0
    assert 0.1 < estimate.log_evidence_error < 5
    assert abs(estimate.log_evidence - exact.log_evidence) < 4 * estimate.log_evidence_error


def test_conjugate_gradients_refuse_to_leave_out_every_row():
    with pytest.raises(ValueError, match="would take 30 solves"):
        GP.condition(*data(30), solver=ConjugateGradients()).leave_one_out()


@pytest.mark.parametrize(
    ("solver", "share"), [(Cholesky(), 0.6), (ConjugateGradients(preconditioner_rank=64), 0.3)]
)
def test_no_solver_holds_the_whole_matrix(solver, share):
    gp, (x, y) = GaussianProcess(RBF(3)), data(1200)
    gp.variance(x), gp.covariance(x[:2])  # Imports are not the solver's memory.
    tracemalloc.start()
    try:
        gp.condition(x, y, solver=solver).mean(x)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < share * 8 * len(x) ** 2


def test_the_solver_follows_the_memory_available(monkeypatch):
    gp, (x, y) = GaussianProcess(RBF(3)), data(1500)
    monkeypatch.setattr(memory, "_NOT_WORTH_ASKING", 0)
    exact = gp.condition(x, y)
    assert exact.solver == Cholesky()

    monkeypatch.setattr(memory, "available", lambda: 10**7)
    lean = gp.condition(x, y)
    assert 0 < lean.solver.preconditioner_rank < 1000
    assert_allclose(lean.mean(x[:9]), exact.mean(x[:9]), atol=1e-5)

    monkeypatch.setattr(memory, "available", lambda: 10**6)
    with pytest.raises(ValueError, match=r"1,500 points .* needs 6.\d+ MB .* 1 MB is available"):
        gp.condition(x, y)


def test_a_factor_that_cannot_fit_is_refused_with_the_way_out():
    with pytest.raises(ValueError, match=r"needs 4 TB .* solver=ConjugateGradients\(\)"):
        GP.condition(np.zeros(10**6), np.zeros(10**6), solver=Cholesky())


@pytest.mark.parametrize("solver", SOLVERS)
def test_progress_only_rises_and_reaches_the_end(solver):
    def watched(work):
        reports = []
        with progress.watch(lambda *report: reports.append(report)):
            result = work()
        fractions, labels = zip(*reports, strict=True)
        assert np.diff(fractions).min() > -1e-12
        assert fractions[0] == 0
        assert fractions[-1] == pytest.approx(1)
        assert len(set(fractions)) > 3
        assert all(labels)
        return result

    x, y = data(200)
    posterior = watched(lambda: GP.condition(x, y, solver=solver))
    watched(lambda: posterior.mean(x))
    watched(lambda: posterior.variance(x))
    watched(lambda: posterior.sample(x))


@pytest.mark.parametrize("solver", SOLVERS)
def test_ctrl_c_stops_the_work_where_it_is(solver):
    reached = []

    def press_ctrl_c_half_way(fraction, label):
        reached.append(fraction)
        if fraction > 0.3:
            signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), progress.watch(press_ctrl_c_half_way):
            GP.condition(*data(300), solver=solver)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert sum(fraction > 0.3 for fraction in reached) == 1


@pytest.mark.parametrize(
    "setting",
    [{"tolerance": 0}, {"max_iterations": 0}, {"preconditioner_rank": -1}, {"client": "a:8786"}],
)
def test_bad_settings_are_named(setting):
    with pytest.raises((TypeError, ValueError), match=next(iter(setting))):
        ConjugateGradients(**setting)
