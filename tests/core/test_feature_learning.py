"""Rich training, against a general solver of its equations, the lazy limit and real networks."""

import math
import pickle

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from nngp_core import ConvNetwork, Network, Refusal
from nngp_core.layers import Conv, Dense, GlobalAveragePool, Residual, Sequential
from nngp_core.training import Trainer, adam_sweep, gradient_descent, gradient_flow, mean_field
from tests.core import oracles

X, Y, NEW = [-1.5, -0.4, 0.5, 1.6], [0.6, -0.5, 0.8, -0.3], [-2.0, -0.9, 0.1, 1.0]
NET = Network(1, "tanh", 1.4, 0.6)


def test_the_limit_solves_its_equations_on_a_gauss_hermite_grid():
    nodes, weights = np.polynomial.hermite_e.hermegauss(24)
    start = np.array(np.meshgrid(nodes, nodes, nodes)).reshape(3, -1)
    mass = np.einsum("i,j,k->ijk", weights, weights, weights).ravel() / weights.sum() ** 3
    sigma_w, sigma_b, richness = 0.9, 0.6, 1.5
    u, u_new = (np.array([[sigma_w * x, sigma_b] for x in at]) for at in (X, NEW))

    def f(state, u):
        cloud = state[:-1].reshape(3, -1)
        hidden = np.tanh(u @ cloud[:2])
        return (sigma_w * hidden @ (mass * cloud[2]) + sigma_b * state[-1]) / richness, hidden

    def velocity(_, state):
        fitted, hidden = f(state, u)
        push, a = richness * (Y - fitted) / len(Y), state[:-1].reshape(3, -1)[2]
        inner = sigma_w * a * ((u.T * push) @ (1 - hidden**2))
        return np.concatenate([inner.ravel(), sigma_w * push @ hidden, [sigma_b * push.sum()]])

    times = [1.0, 12.0]
    states = solve_ivp(velocity, (0, 12), np.append(start, 0), t_eval=times, rtol=1e-6).y.T
    limit = mean_field(Network(1, "tanh", sigma_w, sigma_b), X, Y, NEW, times, richness)
    for row, (outputs, hidden) in enumerate(f(state, u_new) for state in states):
        assert limit.outputs[row] == pytest.approx(outputs, abs=2e-3)
        kernel = sigma_b**2 + sigma_w**2 * (hidden * mass) @ hidden.T
        assert limit.kernel[row] == pytest.approx(kernel, abs=5e-3)
        assert limit.loss[row] == pytest.approx(np.mean((f(states[row], u)[0] - Y) ** 2) / 2, 0.01)


@pytest.mark.parametrize("phi", oracles.WITH_NTK, ids=lambda phi: phi.name)
def test_without_richness_the_limit_is_the_mean_of_the_flow(phi):
    net, times = Sequential(Dense(1.3, 0.7), phi, Dense(0.9, 0.4)), [0.0, 1.0, 10.0]
    limit = mean_field(net, X, Y, NEW, times, richness=0.0, particles=2**13)
    assert limit.outputs == pytest.approx(gradient_flow(net, X, Y, NEW, times).mean, abs=1e-4)
    assert limit.kernel == pytest.approx(np.array([net.kernel(NEW)] * 3), rel=0.01, abs=5e-3)


def test_the_limit_leaves_the_lazy_one_with_the_square_of_the_richness():
    lazy, near, far = (
        mean_field(NET, X, Y, NEW, 5, richness, particles=1024).outputs
        for richness in (1e-12, 0.003, 0.006)
    )
    assert far - lazy == pytest.approx(4 * (near - lazy), rel=0.02)


@pytest.mark.parametrize("name", ["relu", "tanh"])
def test_real_networks_approach_the_limit_with_the_root_of_the_width(name):
    net, widths = Network(1, name, 1.4, 0.6), [64, 256, 1024]
    limit = mean_field(net, X, Y, NEW, 6.0, 2.0, particles=2**13).outputs
    real = [gradient_descent(net, X, Y, NEW, 6.0, w, 32, 0, richness=2.0).outputs for w in widths]
    distances = [np.sqrt(np.mean((outputs - limit) ** 2)) for outputs in real]
    assert np.polyfit(np.log(widths), np.log(distances), 1)[0] == pytest.approx(-0.5, abs=0.12)
    assert np.abs(limit - gradient_flow(net, X, Y, NEW, 6.0).mean).max() > 5 * distances[-1]


@pytest.mark.parametrize("name", ["tanh", "hard_tanh"])
def test_rich_units_that_saturate_do_not_swing_between_two_states(name):
    problem = Network(1, name, 1.5, 1.0), [-1.6, -1, 0.6, 1.4], [-0.7, 0.8, -0.3, 0.6], NEW, 30
    real = gradient_descent(*problem, 256, 2, rng=0, richness=5.0).outputs.mean(axis=1)
    assert real == pytest.approx(mean_field(*problem, 5.0, particles=1024).outputs, abs=0.1)


def test_the_stated_error_is_the_true_one():
    net = Network(1, "relu", 1.4, 0.6)
    fine = mean_field(net, X, Y, NEW, [2, 20], 3.0, particles=2**14)
    rough = [mean_field(net, X, Y, NEW, [2, 20], 3.0, particles=512, rng=s) for s in range(6)]
    true = np.sqrt(np.mean([(limit.outputs - fine.outputs) ** 2 for limit in rough]))
    stated = np.sqrt(np.mean([limit.standard_error**2 for limit in rough]))
    assert 0.5 < stated / true < 2
    assert fine.standard_error.max() < stated / 3


def test_rich_training_ends_on_the_data_and_gathers_kinks_there():
    def gathered(limit):
        kinks = -limit.biases[-1] / limit.weights[-1, :, 0]
        bends = np.abs(limit.output_weights[-1] * limit.weights[-1, :, 0])
        return bends @ (np.abs(kinks[:, None] - X).min(axis=1) < 0.1) / bends.sum()

    lazy, rich = (mean_field(Network(), X, Y, X, math.inf, r, particles=512) for r in (0, 10))
    assert rich.outputs[0] == pytest.approx(Y, abs=1e-5)
    assert gathered(lazy) < 0.3 < 0.7 < gathered(rich)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(rich)).kernel, rich.kernel)


CORNERS = {
    "equal": [[1.0, 2.0], [1.0, 2.0], [0.5, -1.0]],
    "opposite": [[1.0, 2.0], [-1.0, -2.0], [0.5, -1.0]],
    "parallel": [[1.0, 2.0], [0.5, 1.0], [-0.3, -0.6]],
    "zero": [[0.0, 0.0], [1.0, 2.0], [0.5, -1.0]],
}


@pytest.mark.parametrize("name", ["relu", "tanh"])
@pytest.mark.parametrize(("sigma_w", "sigma_b"), [(1.2, 0.0), (0.0, 0.5), (0.0, 0.0), (1.2, 0.5)])
@pytest.mark.parametrize("x", CORNERS.values(), ids=CORNERS)
def test_both_limits_are_those_of_real_networks_at_the_corners(x, sigma_w, sigma_b, name):
    problem = Network(1, name, sigma_w, sigma_b), x, [0.6, -0.2, 0.4], [*x, [0.0, 0.0]], [0.5, 4]
    limits = gradient_flow(*problem).mean, mean_field(*problem, 2.0, particles=2048).outputs
    for richness, limit in zip((0.0, 2.0), limits, strict=True):
        real = gradient_descent(*problem, 1024, 4, rng=0, richness=richness).outputs
        assert real.mean(axis=1) == pytest.approx(limit, abs=0.025)


@pytest.mark.parametrize("richness", [0.0, 3.0])
def test_what_cannot_be_fitted_ends_at_least_squares(richness):
    repeated = mean_field(NET, [1, 1, -1], [0, 1, 2], [1, -1], math.inf, richness, particles=256)
    assert repeated.outputs[0] == pytest.approx([0.5, 2], abs=1e-5)
    line = mean_field(Network(1, "linear"), X, Y, NEW, math.inf, richness, particles=256)
    assert line.outputs[0] == pytest.approx(np.polyval(np.polyfit(X, Y, 1), NEW), abs=1e-5)
    assert mean_field(NET, X, [0] * 4, NEW, 5, richness).outputs == pytest.approx(0, abs=1e-12)


def test_a_deep_stack_moves_its_kernel_alike_at_every_width_only_if_rich():
    net = Sequential(Conv(), Residual("erf", Conv(0.8)), "erf", GlobalAveragePool(), Dense())
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(3, 3, 2)), rng.normal(size=(3, 2))

    def moved(width, richness):
        real = gradient_descent(
            net, x, y, x, [0, 2], width, 4, 0, linearise=True, richness=richness
        )
        assert real.linearisation.outputs[0] == pytest.approx(real.outputs[0])
        return real.linearisation.ntk_change[-1].mean()

    assert moved(96, 2.0) == pytest.approx(moved(24, 2.0), rel=0.25)
    assert moved(96, None) < 0.6 * moved(24, None)


@pytest.mark.parametrize("richness", [10.0, 100.0])
def test_very_rich_networks_train_stably(richness):
    real = gradient_descent(Network(2), X, Y, X, [0, math.inf], 32, 2, 0, richness=richness)
    assert not real.outputs[0].any()
    assert real.outputs[1] == pytest.approx(np.array([Y, Y]), abs=1e-3)


@pytest.mark.parametrize(
    "net",
    [
        Sequential(Dense(1.4, 0.6, 0.0, 0.0), "tanh", Dense(0.0, 0.0, 3.0, 1.0)),
        Sequential(Dense(1.4, 0.0, 1.0, 1.0), "relu", Dense(1.2, 0.5, 0.0, 0.0)),
    ],
    ids=["frozen features", "frozen output"],
)
def test_the_limit_keeps_to_each_layers_own_rates(net):
    limit = mean_field(net, X, Y, NEW, 6.0, 2.0, particles=4096)
    real = gradient_descent(net, X, Y, NEW, 6.0, 1024, 4, rng=0, richness=2.0).outputs
    assert real.mean(axis=1) == pytest.approx(limit.outputs, abs=0.02)


def test_the_parameters_give_the_outputs():
    trainer = Trainer(NET, X, Y, width=8, networks=2, rng=0)
    list(trainer.through(3.0))
    (w, b), (a, c) = trainer.parameters()
    by_hand = np.tanh(np.array(NEW)[:, None] @ w + b[:, None]) @ a + c[:, None]
    assert by_hand[..., 0] == pytest.approx(trainer.outputs(NEW))


INPUTS = np.random.default_rng(0).normal(size=(256, 8))
TARGETS = np.tanh(INPUTS[:, :4] * INPUTS[:, 4:])


def test_adams_first_step_moves_each_parameter_by_its_rate():
    def first_step(parametrisation):
        before, after = (
            adam_sweep(
                Network(2, "tanh"), INPUTS, TARGETS, rate, 128, parametrisation, steps=1, rng=0
            )
            .networks[0]
            ._model.affines
            for rate in (1e-30, 1e-4)
        )
        moves = [
            np.median(np.abs(getattr(new, kind) - getattr(old, kind)))
            for kind in ("weights", "biases")
            for old, new in zip(before, after, strict=True)
        ]
        return np.array(moves) / 1e-4, before[-1].weights.var() * 128

    (standard, variance), (mup, smaller) = first_step("standard"), first_step("mup")
    assert standard == pytest.approx([1] * 6, rel=0.01)
    assert mup == pytest.approx([1, 1 / 4, 1 / 4, 1, 1, 1], rel=0.01)
    assert (variance, smaller) == pytest.approx((1, 1 / 4), rel=0.15)


def test_the_best_rate_stands_still_only_in_mup():
    rates = 2.0 ** np.arange(-10, -1)
    (narrow, standard), (same, mup) = (
        [adam_sweep(Network(2), INPUTS, TARGETS, rates, w, p, steps=30, rng=0) for w in (32, 256)]
        for p in ("standard", "mup")
    )
    np.testing.assert_array_equal(narrow.loss, same.loss)
    assert standard.best <= narrow.best / 4
    assert narrow.best / 2 <= mup.best <= narrow.best * 2


def test_a_step_moves_the_features_alike_at_every_width_only_in_mup():
    def growth(parametrisation):
        narrow, wide = (
            adam_sweep(Network(2), INPUTS, TARGETS, 1e-4, w, parametrisation, steps=1, rng=0)
            for w in (128, 1024)
        )
        return wide.feature_change[0] / narrow.feature_change[0]

    assert growth("mup") == pytest.approx(1, abs=0.25)
    assert growth("standard") > 5


def test_divergence_is_named_and_never_nan():
    images = INPUTS[:64].reshape(-1, 2, 2, 2)
    sweep = adam_sweep(ConvNetwork(), images, TARGETS[:64], [1e-3, 1e3, 1e30], 8, steps=9, rng=0)
    assert sweep.diverged.tolist() == [False, True, True]
    assert sweep.loss[2] == sweep.feature_change[2] == math.inf
    assert sweep.networks[1:] == (None, None)
    error = sweep.networks[0](images) - TARGETS[:64]
    assert np.sum(error**2) / 128 == pytest.approx(sweep.loss[0])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mean_field(Network(2), X, Y, NEW, 1), "one hidden layer.*gradient_descent"),
        (lambda: mean_field(NET, np.eye(9), np.ones(9), np.eye(9), 1), "9 columns, and above 8"),
        (lambda: mean_field(Network(1, "step"), X, Y, NEW, 1), "no neural tangent kernel"),
        (lambda: mean_field(NET, X, np.eye(4), NEW, 1), "one output"),
        (lambda: mean_field(NET, X, Y, NEW, 1, -1.0), "richness must be at least 0"),
        (lambda: mean_field(NET, X, Y, NEW, 1, particles=1000), "power of two, such as 1,024"),
        (lambda: mean_field(NET, X, Y, NEW, 1, particles=2**40), "of memory"),
        (lambda: mean_field(Network(), X, [1e300] * 4, NEW, 1, particles=64), "overflow"),
        (lambda: gradient_descent(NET, X, Y, NEW, 1, richness=math.nan), "must be finite"),
        (lambda: adam_sweep(NET, X, Y, [0.1, 0.0]), "each above 0"),
        (lambda: adam_sweep(NET, X, Y, 0.1, 8, "ntk"), "'standard' or 'mup'"),
        (lambda: adam_sweep(Sequential(Dense(), "relu"), X, Y, 0.1), "end with a Dense"),
        (lambda: adam_sweep(NET, X, Y, 1e9, 8, steps=2, rng=0).best, "diverged at every"),
    ],
)
def test_refusals_name_the_cause(call, cause):
    with pytest.raises(Refusal, match=cause):
        call()


def test_unchecked_steps_give_the_same_limit_with_a_smaller_error():
    problem = Network(), [-1.0, 0.5, 1.0], [1.0, -0.5, 1.0], [0.0, 2.0], [1.0, 30.0]
    checked, quick = (mean_field(*problem, particles=128, check_steps=c) for c in (True, False))
    np.testing.assert_array_equal(quick.outputs, checked.outputs)
    assert (quick.standard_error < checked.standard_error).all()
