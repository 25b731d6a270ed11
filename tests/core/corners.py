"""Inputs and settings that are not in general position, where formulas divide by zero."""

import numpy as np
import pytest

from nngp_core.layers.infinite.reverse_mode import diagonal_gradient, partials

#: Factors on every σ_ω and on every σ_β.
every_scale = pytest.mark.parametrize(("weights", "biases"), [(1, 1), (1, 0), (0, 1), (0, 0)])


def around(one):
    """Return an input; an equal, an opposite, a parallel and an antiparallel one; one that is
    orthogonal at every position, if there is room for it; and a blank one."""
    turned = np.zeros_like(one)
    if one.shape[-1] > 1:
        turned[..., 0], turned[..., 1] = -one[..., 1], one[..., 0]
    return np.array([one, one, -one, 1.7 * one, -0.3 * one, turned, 0 * one])


def slope(function, step=1e-5):
    """At a cusp, this is the mean of the two sides."""
    return (function(step) - function(-step)) / (2 * step)


def check_derivatives(network, x, ntk):
    """Hold each derivative of a `Sequential` against differences of its kernel."""

    def kernel(weights=0.0, biases=0.0):
        scaled = network._rescaled(np.exp(weights), np.exp(biases))
        return scaled.ntk if ntk else scaled.kernel

    def assert_close(found, expected):
        tolerance = 2e-4 * (np.abs(expected).max() + kernel()(x).max()) + 1e-30
        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance, err_msg=repr(network))

    own = partials(network, x, ntk=ntk)
    assert_close(own.value, kernel()(x))
    assert_close(own.log_sigmas[0], slope(lambda h: kernel(weights=h)(x)))
    assert_close(own.log_sigmas[1], slope(lambda h: kernel(biases=h)(x)))

    # Without biases, kinks and LayerNorm leave the kernel no slope at a blank input.
    rows = x if network.layers[0].sigma_b else x[x.any(axis=1)]
    cotangent, axes = np.cos(np.arange(len(rows) * len(x))).reshape(-1, len(x)), np.eye(x.shape[1])
    moves = [slope(lambda h, e=e: kernel()(rows + h * e, x)) for e in axes]
    found = partials(network, rows, x, ntk=ntk).input_gradient(cotangent)
    assert_close(found, np.einsum("dij,ij->id", moves, cotangent))
    moves = [slope(lambda h, e=e: kernel().diag(rows + h * e)) for e in axes]
    assert_close(diagonal_gradient(network, rows, ntk=ntk), np.transpose(moves))
