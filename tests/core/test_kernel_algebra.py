import pickle

import numpy as np
import pytest

from nngp_core import GaussianProcess, Network, Refusal
from nngp_core.kernels import RBF
from nngp_core.solvers import Cholesky, ConjugateGradients
from tests.core import corners

X, X2 = np.random.default_rng(0).normal(size=(2, 12, 3))
NETWORK = Network(2)


def formula(k, ntk, rbf):
    return np.float64(2) * k + rbf * (ntk + 0.5) ** 2 * 3 / 4


KERNEL = formula(NETWORK.kernel, NETWORK.ntk, RBF(1.5))


@pytest.mark.parametrize("use", [lambda k: k(X), lambda k: k(X, X2), lambda k: k.diag(X)])
def test_a_formula_of_kernels_is_the_formula_of_their_values(use):
    expected = formula(use(NETWORK.kernel), use(NETWORK.ntk), use(RBF(1.5)))
    np.testing.assert_allclose(use(KERNEL), expected, rtol=1e-15)


@pytest.mark.parametrize("solver", [Cholesky(), ConjugateGradients(tolerance=1e-11)])
def test_every_solver_takes_a_composed_kernel(solver):
    y = np.sin(X[:, 0])
    expected = KERNEL(X2, X) @ np.linalg.solve(KERNEL(X) + 0.1 * np.eye(12), y)
    posterior = GaussianProcess(KERNEL, 0.1).condition(X, y, solver=solver)
    np.testing.assert_allclose(posterior.mean(X2), expected, atol=1e-9)


def test_a_composed_kernel_has_the_gradients_of_its_formula():
    posterior = GaussianProcess(KERNEL, 0.1).condition(X, np.sin(X[:, 0]))
    for name in ("mean", "variance"):
        expected = corners.slope(lambda h, name=name: getattr(posterior, name)(X2 + h))
        found = getattr(posterior, f"{name}_gradient")(X2).sum(axis=1)
        np.testing.assert_allclose(found, expected, atol=1e-7)


def test_a_composed_kernel_prints_as_typed_and_pickles():
    kernel = (RBF(1.0) + 1) * (2 * RBF(3.0)) ** 2 + RBF(2.0) / 4
    assert eval(repr(kernel)) == kernel == pickle.loads(pickle.dumps(kernel))
    assert len({kernel, eval(repr(kernel)), RBF() + RBF(), RBF() * RBF()}) == 3
    np.testing.assert_allclose(sum([RBF(), RBF()])(X), 2 * RBF()(X))


def test_what_would_not_be_a_kernel_is_refused():
    with pytest.raises(Refusal, match="at least 0"):
        _ = -2 * RBF()
    with pytest.raises(TypeError, match="kernel or a number"):
        _ = RBF() + NETWORK
    with pytest.raises(Refusal, match="whole number"):
        _ = NETWORK.kernel**0.5
    with pytest.raises(Refusal, match="greater than 0"):
        _ = RBF() / 0
    with pytest.raises(TypeError, match="quotient"):
        _ = RBF() / RBF()
    with pytest.raises(Refusal, match="overflows"):
        (1e200 * RBF() * 1e200)(X)
