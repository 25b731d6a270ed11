import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from nngp_core import Network

X = np.array([[1.0, 0.5], [-0.4, 1.2]])


def with_every_weight(net, x, width, networks, rng):
    units = np.broadcast_to(x, (networks, *x.shape))
    for fan_out in [width] * net.depth + [1]:
        fan_in = units.shape[2]
        weights = rng.normal(0, net.sigma_w / np.sqrt(fan_in), (networks, fan_in, fan_out))
        z = units @ weights + rng.normal(0, net.sigma_b, (networks, 1, fan_out))
        units = net.activation(z)
    return z[..., 0]


@pytest.mark.parametrize("width", [2, 8])  # With explicit weights, and through the Gram matrix.
def test_narrow_networks_have_the_distribution_of_explicit_ones(width):
    net = Network(3, "relu", 1.5, 0.1)
    ours = net.sample_finite(X, width, 20_000, rng=0)
    theirs = with_every_weight(net, X, width, 20_000, np.random.default_rng(1))
    for direction in ([1, 0], [1, -1], [1, 1]):
        assert stats.ks_2samp(ours @ direction, theirs @ direction).pvalue > 1e-3
    assert stats.kurtosistest(ours[:, 0]).pvalue < 1e-9


def test_a_seed_fixes_the_draw_and_a_generator_moves_on():
    net, rng = Network(2), np.random.default_rng(0)
    assert_array_equal(net.sample_finite(X, 9, 3, rng=4), net.sample_finite(X, 9, 3, rng=4))
    assert not np.allclose(net.sample_finite(X, 9, 3, rng), net.sample_finite(X, 9, 3, rng))


def test_curves_deform_continuously_with_sigma():
    x = np.linspace(-3, 3, 40)
    before, after = (Network(3, "relu", s).sample_finite(x, 200, 4, rng=0) for s in (1, 1.0001))
    assert 0 < np.abs(after - before).max() < 0.01


def test_layers_belong_to_the_same_networks_at_any_depth():
    layers = Network(3).sample_layers(X, 30, 5, rng=0)
    assert layers.shape == (5, 4, 2)
    assert_allclose(layers[:, -1], Network(3).sample_finite(X, 30, 5, rng=0), rtol=1e-12)
    assert_array_equal(layers[:, :2], Network(2).sample_layers(X, 30, 5, rng=0)[:, :2])


def test_equal_inputs_give_equal_outputs_in_a_chaotic_network():
    outputs = Network(100, "erf", 2.0, 0.2).sample_finite([0.5, -1, 0.5], 50, 3, rng=0)
    assert_array_equal(outputs[:, 0], outputs[:, 2])
