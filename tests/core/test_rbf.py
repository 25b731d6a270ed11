import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.gaussian_process import kernels as reference

from nngp_core.kernels import RBF


def test_it_agrees_with_scikit_learn():
    x, x2 = np.random.default_rng(0).normal(size=(2, 9, 4))
    assert_allclose(RBF(1.3)(x, x2[:5]), reference.RBF(1.3)(x, x2[:5]), rtol=1e-13)
    assert_array_equal(RBF(1.3)(x).diagonal(), RBF(1.3).diag(x))


def test_near_points_far_from_the_origin_keep_their_distance():
    assert_allclose(RBF()([1.7e9], [1.7e9 + 1]), math.exp(-0.5), rtol=1e-14)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RBF(0), "greater than 0"),
        (lambda: RBF()(np.ones((3, 2)), np.ones(3)), "x has 2 features but x2 has 1"),
        (lambda: RBF()(np.zeros(10**6)), "needs 8 TB"),
        (lambda: RBF(1e-300)([1e300]), "overflows"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
