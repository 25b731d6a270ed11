"""Training, against the matrix exponential, finite differences and real networks."""

import math

import numpy as np
import pytest
from scipy.linalg import expm

from nngp_core import ConvNetwork, GaussianProcess, Network
from nngp_core.layers import (
    Concat,
    Conv,
    Dense,
    Dropout,
    GlobalAveragePool,
    Product,
    Residual,
    Sequential,
)
from nngp_core.training import (
    TrainedNetwork,
    Trainer,
    finite_kernels,
    gradient_descent,
    gradient_flow,
    gradient_flow_marginals,
    train_adam,
    trainer,
)
from tests.core import oracles

X, NEW = np.random.default_rng(0).normal(size=(2, 4, 3))
Y = np.array([0.5, -1.0, 0.3, 1.2])
NET = Network(2, "tanh", 1.5, 0.4)
every_activation = pytest.mark.parametrize("phi", oracles.WITH_NTK, ids=lambda phi: phi.name)


@every_activation
def test_the_flow_solves_its_differential_equation(phi):
    net, both = Network(2, phi, 1.3, 0.4), np.vstack([X, NEW])
    # d(f − target)/dt = −Θ(·, X) (f(X) − y) / n is linear in the outputs at all eight inputs.
    target = np.append(Y, np.zeros(4))
    carry = expm(-7.0 * np.hstack([net.ntk(both, X), np.zeros((8, 4))]) / 4)
    trained = gradient_flow(net, X, Y, NEW, 7.0)
    assert trained.mean == pytest.approx((target - carry @ target)[4:], abs=1e-8)
    expected = (carry @ net.kernel(both) @ carry.T)[4:, 4:]
    assert trained.covariance == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("time", [0.0, 7.0, math.inf, [[0.5, 3.0]]])
def test_the_marginals_are_those_of_the_whole_ensemble(time):
    targets = np.column_stack([Y, Y**2])
    mean, variance = gradient_flow_marginals(NET, X, targets, NEW[:3], time)
    whole = gradient_flow(NET, X, targets, NEW[:3], time)
    assert mean == pytest.approx(whole.mean, abs=1e-12)
    assert variance == pytest.approx(whole.variance, abs=1e-12)


def test_before_training_the_ensemble_is_the_prior():
    ensemble = gradient_flow(NET, X, Y, NEW, 0)
    assert (ensemble.mean == 0).all()
    assert (ensemble.covariance == NET.kernel(NEW)).all()


@pytest.mark.parametrize("time", [1e12, 1e308, math.inf])
def test_training_ends_on_the_data(time):
    ensemble = gradient_flow(Network(), X, Y, X, time)
    assert ensemble.mean == pytest.approx(Y, abs=1e-12)
    assert ((ensemble.variance >= 0) & (ensemble.variance < 1e-12)).all()


def test_the_trained_ensemble_is_wider_than_the_posterior():
    posterior = GaussianProcess(NET.kernel, noise_variance=0.0).condition(X, Y)
    assert (gradient_flow(NET, X, Y, NEW, math.inf).variance > posterior.variance(NEW)).all()


@every_activation
def test_repeated_inputs_end_at_their_average(phi):
    net, at = Network(2, phi), [1.0, -1.0, 0.3]
    repeated = gradient_flow(net, [1.0, -1.0, 1.0, 1.0], [0.0, 2.0, 1.0, 0.5], at, math.inf)
    once = gradient_flow(net, [1.0, -1.0], [0.5, 2.0], at, math.inf)
    assert repeated.rank == 2
    assert repeated.mean == pytest.approx(once.mean)
    assert repeated.covariance == pytest.approx(once.covariance, abs=1e-10)


@pytest.mark.parametrize("n", [3, 20, 300])
def test_a_linear_network_ends_at_least_squares(n):
    x, y = np.random.default_rng(n).normal(size=(2, n))
    ensemble = gradient_flow(Network(3, "linear"), x, y, [-5.0, 4.0], math.inf)
    assert ensemble.rank == 2
    assert ensemble.mean == pytest.approx(np.polyval(np.polyfit(x, y, 1), [-5.0, 4.0]))


def test_a_network_with_nothing_to_train_stays_put():
    net = Network(sigma_w=0.0, sigma_b=0.0)
    ensemble = gradient_flow(net, X, Y, NEW, math.inf)
    assert (ensemble.rank, ensemble.mean.any(), ensemble.covariance.any()) == (0, False, False)
    descent = gradient_descent(net, X, Y, NEW, [1, math.inf], width=4, rng=0)
    assert (descent.time.tolist(), descent.outputs.any()) == ([1, math.inf], False)


def test_several_times_and_targets_give_what_each_gives_alone():
    times, targets = [0.0, 2.0, math.inf], np.column_stack([Y, Y**2])
    together = gradient_flow(NET, X, targets, NEW, times)
    for k, time in enumerate(times):
        alone = gradient_flow(NET, X, Y**2, NEW, time)
        assert together.mean[k, :, 1] == pytest.approx(alone.mean)
        assert together.variance[k] == pytest.approx(alone.variance)


def test_real_networks_train_as_the_flow_says_within_five_standard_errors():
    times, count = [0.0, 1.0, 10.0], 100
    net = Network(1, "tanh", 1.5, 0.4)
    real = gradient_descent(net, X, Y, NEW, times, width=256, networks=count, rng=0).outputs
    flow = gradient_flow(net, X, Y, NEW, times)
    assert (np.abs(real.mean(axis=1) - flow.mean) < 5 * np.sqrt(flow.variance / count)).all()
    assert (np.abs(real.var(axis=1) / flow.variance - 1) < 5 * math.sqrt(2 / count)).all()


@pytest.mark.parametrize("name", ["relu", "tanh"])
def test_each_deep_wide_network_moves_along_the_ntk(name):
    net = Network(3, name, 1.4, 0.4)
    real = gradient_descent(net, X, Y, np.vstack([X, NEW]), [0, 0.5], 400, networks=3, rng=0)
    start, end = real.outputs
    predicted = gradient_flow(net, X, (Y - start[:, :4]).T, NEW, 0.5).mean.T
    assert np.linalg.norm((end - start)[:, 4:] - predicted) < 0.2 * np.linalg.norm(predicted)


def test_a_networks_own_ntk_is_how_its_outputs_respond_to_a_step():
    # From one seed, targets that differ by a unit vector separate at the rate Θ[:, i] / n.
    step, count = 1e-7, 400
    rest, *pushed = (
        gradient_descent(NET, X, y, X, step, width=3, networks=count, rng=0).outputs[0]
        for y in np.vstack([np.zeros(4), np.eye(4)])
    )
    response = (np.stack(pushed, axis=1) - rest[:, None]) * 4 / step
    assert response == pytest.approx(response.mT, abs=1e-4)
    own = finite_kernels(NET, X, width=3, networks=count, rng=1).ntk
    error = np.sqrt((response.var(axis=0) + own.var(axis=0)) / count)
    assert (np.abs(response.mean(axis=0) - own.mean(axis=0)) < 5 * error).all()


def test_layers_drawn_in_part_give_the_distribution_of_layers_drawn_whole():
    # Three inputs are too many for the shortcut at this width, and two are not.
    net, count = Network(4, "relu", 1.5, 0.2), 3000
    short, whole = (finite_kernels(net, X[:n], 13, count, rng=n).ntk[:, :2, :2] for n in (2, 3))
    for statistic in (np.arcsinh, lambda ntk: np.arcsinh(ntk) ** 2):
        a, b = statistic(short), statistic(whole)
        error = np.sqrt((a.var(axis=0) + b.var(axis=0)) / count)
        assert (np.abs(a.mean(axis=0) - b.mean(axis=0)) < 4 * error).all()


@every_activation
def test_narrow_networks_with_large_weights_do_not_diverge(phi):
    loss = gradient_descent(Network(3, phi, 3.0, 1.0), X, Y, NEW, [0, 1e6], 6, 3, 0, 100).loss
    assert loss[-1].sum() < loss[0].sum()


@every_activation
def test_pairs_of_long_and_short_steps_go_further_and_to_the_same_place(phi, monkeypatch):
    def train(max_steps=10_000):
        net, x = Network(2, phi, 1.5, 1.0), [-2.0, -1.1, 0.0, 0.3]
        return gradient_descent(net, x, [1, -1, 0, 1], [-1.5, 0.1, 1.0], 60, 64, 2, 0, max_steps)

    paired, cut = train(), train(251)
    monkeypatch.setattr(trainer, "_UNITS_FOR_PAIRS", math.inf)
    assert paired.outputs == pytest.approx(train().outputs, abs=0.03)
    assert cut.time > train(251).time or cut.time == 60


def test_descent_for_ever_ends_on_the_data_or_says_how_far_it_got():
    done = gradient_descent(NET, X, Y, X, math.inf, width=32, networks=2, rng=0)
    assert done.time.tolist() == [math.inf]
    assert done.outputs[0] == pytest.approx(np.tile(Y, (2, 1)), abs=1e-8)
    cut = gradient_descent(NET, X, Y, X, [0, 1e3, 1e4], width=32, networks=2, rng=0, max_steps=20)
    assert cut.outputs.shape == (2, 2, 4)
    assert 0 == cut.time[0] < cut.time[1] < 1e3


def test_a_time_that_is_not_reached_is_refused_unless_the_steps_were_limited(monkeypatch):
    monkeypatch.setattr("nngp_core.training.descent._MOST_STEPS", 20)
    with pytest.raises(ValueError, match=r"20 steps reach only time 0\.\d+ of 1000.*max_steps"):
        gradient_descent(NET, X, Y, X, [0, 1e3], width=32, networks=2, rng=0)


def test_adam_chooses_its_rate_on_rows_from_all_over_sorted_data(monkeypatch):
    x, trained_on = np.linspace(-2, 2, 200), []
    monkeypatch.setattr(TrainedNetwork, "_descend", lambda _, x, *rest: trained_on.append(x))
    train_adam(Network(), x, x, width=4, rng=0)
    held = np.setdiff1d(x, trained_on[0])
    assert len(held) == 40
    assert np.histogram(held, 4, (-2, 2))[0].min() >= 4


@pytest.mark.parametrize("name", ["relu", "tanh", "gelu", "abs"])
@pytest.mark.parametrize(("sigma_w", "sigma_b"), [(1.3, 0.0), (0.0, 0.5), (0.0, 0.0)])
def test_deep_networks_follow_the_flow_at_equal_opposite_parallel_and_zero_inputs(
    name, sigma_w, sigma_b
):
    net, x = Network(2, name, sigma_w, sigma_b), np.outer([1, 1, -1, 0.5, 0], [0.8, -1.1])
    y, count = [0.5, -1.0, 0.3, 1.2, 0.4], 24
    flow = gradient_flow(net, x, y, x, [1.0, math.inf])
    real = gradient_descent(net, x, y, x, 1.0, 96, count, rng=0).outputs[0]
    assert np.all(
        np.abs(real.mean(0) - flow.mean[0]) < 4 * np.sqrt(flow.variance[0] / count) + 0.02
    )
    tangent = net.ntk(x)
    least_squares = tangent @ np.linalg.pinv(tangent, rtol=1e-10) @ y
    assert flow.mean[1] == pytest.approx(least_squares, abs=1e-6)
    own = finite_kernels(net, x, 4096, 4, rng=0)
    assert own.ntk.mean(axis=0) == pytest.approx(tangent, abs=0.08 * tangent.max())


@pytest.mark.parametrize(
    "net",
    [
        Sequential(Dense(), "relu", Dropout(0.5), Dense()),
        Sequential(Dense(1.0, 0.0, 3.0, 1.0), "erf", Dense(1.5, 0.5, 0.0, 0.2)),
        Sequential(Dense(), Concat(["relu"], [Dense(), "erf"]), Dense()),
        Sequential(Dense(), Product([Dense(), "silu"], [Dense()]), Dense()),
    ],
    ids=["dropout", "rates", "concat", "product"],
)
@pytest.mark.parametrize("richness", [None, 0.0])
def test_dropout_rates_and_branches_train_as_the_flow_says(net, richness):
    both, count = np.vstack([X, NEW]), 24
    real = gradient_descent(
        net, X, Y, both, [0, 4], 128, count, 0, linearise=True, richness=richness
    )
    flow = gradient_flow(net, X, Y, both, 4.0)
    allowed = 0.02 + 4 * real.outputs[1].std(axis=0, ddof=1) / math.sqrt(count)
    assert np.all(np.abs(real.outputs[1].mean(axis=0) - flow.mean) < allowed)
    assert np.std(real.outputs - real.linearisation.outputs) < (1e-4 if richness == 0 else 0.08)


def test_large_targets_move_the_units_far_and_training_still_follows_the_flow():
    problem = Network(1, "tanh", 1.5, 1.0), [-1.6, -1.0, 0.6, 1.4], [-70, 80, -30, 60]
    real = gradient_descent(*problem, [-0.5, 0.0], [10, 30], 256, 2, rng=0).outputs
    fine = Trainer(*problem, 256, 2, rng=0, relative_step=0.002)
    assert real == pytest.approx(
        np.array([fine.outputs([-0.5, 0]) for _ in fine.through([10, 30])]), abs=4
    )


def test_adam_drops_units_only_in_training_and_leaves_frozen_layers_alone():
    net = Sequential(Dense(1.5, 0.5, 0.0, 0.0), "tanh", Dropout(0.2), Dense())
    x = np.linspace(-2, 2, 200)
    brief, model = (train_adam(net, x, np.sin(x), 64, 0, steps) for steps in (1, 300))
    np.testing.assert_array_equal(model(x), model(x))
    assert np.mean((model(x) - np.sin(x)) ** 2) < 0.01
    np.testing.assert_array_equal(brief._model.affines[0].weights, model._model.affines[0].weights)


def test_a_convolutional_residual_network_with_two_outputs_moves_along_the_ntk():
    net = Sequential(Conv(), Residual("erf", Conv(0.8)), "erf", GlobalAveragePool(), Dense())
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(5, 4, 2)), rng.normal(size=(3, 2))
    start, end = gradient_descent(net, x[:3], y, x, [0, 2.0], 128, networks=1, rng=0).outputs[:, 0]
    predicted = gradient_flow(net, x[:3], y - start[:3], x, 2.0).mean
    assert np.linalg.norm(end - start - predicted) < 0.2 * np.linalg.norm(predicted)


@pytest.mark.parametrize("y", [Y, np.column_stack([Y, Y**2, -Y])])
def test_the_twin_ends_at_the_kernel_regression_of_its_own_first_ntk(y):
    descent = gradient_descent(NET, X, y, X[::-1], [0, math.inf], 16, 2, 0, linearise=True)
    twin = descent.linearisation
    np.testing.assert_array_equal(twin.outputs[0], descent.outputs[0])
    assert twin.outputs[1] == pytest.approx(np.array([y[::-1]] * 2), abs=1e-7)
    assert twin.loss[0] == pytest.approx(descent.loss[0])
    assert not twin.weight_change[0].any()
    assert twin.weight_change.shape == (2, 2, NET.depth + 1)
    assert twin.ntk.shape == (2, 2, *y.shape[::-1] * 2)


def test_the_twin_of_a_linear_model_is_the_model():
    y = np.column_stack([Y, Y**2])
    descent = gradient_descent(Sequential(Dense()), X, y, NEW, [0.5, 3], 4, 2, 0, linearise=True)
    assert descent.linearisation.outputs == pytest.approx(descent.outputs, abs=1e-12)
    assert descent.linearisation.ntk_change == pytest.approx(0, abs=1e-12)
    own = Sequential(Dense()).ntk(X)
    assert descent.linearisation.ntk[1, 0] == pytest.approx(
        np.einsum("ab,ij->aibj", np.eye(2), own)
    )


def test_drift_from_the_twin_falls_with_the_root_of_the_width():
    def drift(width):
        net = Network(1, "tanh", 1.5, 0.3)
        descent = gradient_descent(net, X, Y, NEW, 10.0, width, 24, rng=0, linearise=True)
        twin = descent.linearisation
        gap = np.abs(descent.outputs - twin.outputs)
        return np.log([twin.weight_change.mean(), twin.ntk_change.mean(), gap.mean()])

    weights, ntk, outputs = (drift(1024) - drift(64)) / math.log(16)
    assert weights == pytest.approx(-0.5, abs=0.1)
    assert max(ntk, outputs) < -0.45


def test_training_can_be_taken_up_again():
    whole, pieced = (Trainer(NET, X, Y, width=8, networks=2, rng=0) for _ in range(2))
    assert list(whole.through([1, 5])) == [*pieced.through(1), *pieced.through(5)] == [1, 5]
    np.testing.assert_array_equal(whole.outputs(NEW), pieced.outputs(NEW))


@pytest.mark.parametrize(
    ("net", "shape"), [(Network(2, "tanh"), (6,)), (ConvNetwork(1, filter_size=2), (3, 2, 1))]
)
def test_adam_learns_a_smooth_function_that_holds_on_new_inputs(net, shape):
    x = np.random.default_rng(0).normal(size=(400, *shape))
    y = np.tanh(x.reshape(400, 6) @ np.random.default_rng(1).normal(size=(6, 2)) / 3)
    model = train_adam(net, x[:300], y[:300], width=32, rng=0, steps=200)
    assert np.mean((model(x[300:]) - y[300:]) ** 2) < 0.05 * y.var()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: finite_kernels(NET.kernel, X), "must be a Network, a ConvNetwork or a Sequential"),
        (lambda: gradient_flow(Sequential(Dense(), "relu"), X, Y, NEW, 1), "end it with a Dense"),
        (lambda: Trainer(NET, X, Y, relative_step=0), "relative_step must be above 0"),
        (lambda: train_adam(NET, X[:1], Y[:1]), "needs at least two"),
        (lambda: train_adam(NET, X, Y, width=10**6), "lower width"),
        (lambda: train_adam(Network(100, "abs", 9.0), X, Y, 8, 0, 6), "overflows single"),
        (lambda: gradient_flow(NET, X, Y, NEW, -1), "time must be at least 0"),
        (lambda: gradient_flow(NET, X, Y, NEW, math.nan), "time must be at least 0"),
        (lambda: gradient_flow(NET, X, Y, NEW, None), "time must be a number"),
        (lambda: gradient_flow(NET, X, Y[:3], NEW, 1), "y has 3 values but x has 4 rows"),
        (lambda: gradient_flow(NET, X, Y, [1.0], 1), "x has 3 columns but x_new has 1"),
        (lambda: gradient_flow(NET, X, Y, np.zeros((10**6, 3)), 1), "of memory"),
        (lambda: gradient_descent(NET, X, Y, NEW, [2, 1]), "increasing order"),
        (lambda: gradient_descent(NET, X, Y, NEW, 1, width=10**6), "lower width"),
        (lambda: gradient_descent(Network(400, "abs", 9.0), X, Y, NEW, 1, 4), "overflow"),
        (lambda: finite_kernels(Network(400, "abs", 9.0), X, 30, 1), "overflow"),
    ],
)
def test_bad_arguments_name_the_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()


def test_the_flow_is_the_same_when_its_products_are_cut_up(monkeypatch):
    whole = gradient_flow(Network(), X, Y, NEW, 3.0)
    monkeypatch.setattr("nngp_core.training.flow._ROWS_AT_ONCE", 2)
    cut = gradient_flow(Network(), X, Y, NEW, 3.0)
    np.testing.assert_allclose(cut.covariance, whole.covariance, atol=1e-12)
