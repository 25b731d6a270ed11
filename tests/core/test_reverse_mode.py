"""The kernel's derivatives, against differences of the kernel itself."""

import numpy as np
import pytest

from nngp_core import ACTIVATIONS, Network, Refusal, SmoothActivation
from nngp_core.layers import Dense, LayerNorm, Sequential
from nngp_core.layers.infinite.reverse_mode import diagonal_gradient, partials
from tests.core import layer_oracle

RNG = np.random.default_rng(0)
X = np.vstack([RNG.normal(size=(3, 3)), np.zeros(3)])
X2, COTANGENT = RNG.normal(size=(5, 3)), RNG.normal(size=(4, 5))


def slope(function, step=2e-4):
    values = [function(k * step) for k in (-2, -1, 1, 2)]
    return np.tensordot([1, -8, 8, -1], values, 1) / (12 * step)


def view(network, ntk):
    return network.ntk if ntk else network.kernel


def close(found, expected):
    return np.abs(found - expected).max() <= 1e-7 * np.abs(expected).max() + 1e-11


@pytest.mark.parametrize(
    ("activation", "ntk"),
    [
        (phi, ntk)
        for phi in [*ACTIVATIONS, SmoothActivation(np.arcsinh)]
        for ntk in (False, True)
        if not (ntk and phi in ("step", "sign"))
    ],
)
def test_every_derivative_is_the_slope_of_the_kernel(activation, ntk):
    network = Network(2, activation, 1.3, 0.4)
    kernel, found = view(network, ntk), partials(network, X, X2, ntk=ntk)
    assert close(found.value, kernel(X, X2))

    moves = [slope(lambda h, e=e: kernel(X + h * e, X2)) for e in np.eye(3)]
    assert close(found.input_gradient(COTANGENT), np.einsum("dij,ij->id", moves, COTANGENT))
    moves = [slope(lambda h, e=e: kernel.diag(X + h * e)) for e in np.eye(3)]
    assert close(diagonal_gradient(network, X, ntk=ntk), np.transpose(moves))

    def scaled(w, b, *inputs):
        return view(Network(2, activation, 1.3 * np.exp(w), 0.4 * np.exp(b)), ntk)(*inputs)

    assert close(found.log_sigmas[0], slope(lambda h: scaled(h, 0, X, X2)))
    assert close(found.log_sigmas[1], slope(lambda h: scaled(0, h, X, X2)))


@pytest.mark.parametrize("seed", range(0, 80, 4))
@pytest.mark.parametrize("ntk", [False, True])
def test_any_stack_of_vectors_has_exact_derivatives(seed, ntk):
    network = Sequential(Dense(), layer_oracle.random_network(seed)[0])
    kernel, found = view(network, ntk), partials(network, X, X2, ntk=ntk)
    moves = [slope(lambda h, e=e: kernel(X + h * e, X2)) for e in np.eye(3)]
    assert close(found.input_gradient(COTANGENT), np.einsum("dij,ij->id", moves, COTANGENT))
    for slopes, e in zip(found.log_sigmas, np.eye(2), strict=True):
        scaled = slope(lambda h, e=e: view(network._rescaled(*np.exp(h * e)), ntk)(X, X2))
        assert close(slopes, scaled)


@pytest.mark.parametrize("layer", [LayerNorm(), "sign"])
def test_a_kernel_that_jumps_at_zero_has_the_slope_zero_there(layer):
    found = partials(Sequential(Dense(1, 0), layer, Dense()), X[3:], X2)
    assert not found.input_gradient(COTANGENT[:1]).any()


def test_without_biases_an_input_of_zeros_has_its_slope():
    network = Network(2, "erf", 1.5, 0.0)
    expected = slope(lambda h: network.kernel([h], [0.7]))
    assert close(partials(network, [0.0], [0.7]).input_gradient(np.ones((1, 1))), expected)


def test_a_chaotic_network_does_not_magnify_rounding_at_identical_points():
    network = Network(200, "erf", 2.0, 0.2)
    assert np.abs(partials(network, X[:1], X[:1]).input_gradient(np.ones((1, 1)))).max() < 1e-12


def test_many_tiles_agree_with_one():
    x = RNG.normal(size=(300, 2))
    whole, part = partials(Network(2), x), partials(Network(2), x[-3:], x[:4])
    for name in ("value", "along_x", "along_x2", "log_sigmas"):
        assert close(getattr(whole, name)[..., -3:, :4], getattr(part, name))


def test_overflow_is_refused():
    with pytest.raises(Refusal, match="overflow"):
        partials(Network(400, "relu", 50.0), X)
