"""Monte Carlo for the covariance of an activation's output with another Gaussian."""

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, _memory
from nngp_core._activations import catalogue
from nngp_core._experiments.statistics import Estimate, sample_covariance
from nngp_core._types import Seed


def sampled_covariance_with(
    activation: catalogue.ActivationLike,
    mu: float,
    sigma: float,
    correlation: ArrayLike,
    samples: int = 10_000,
    rng: Seed = None,
) -> Estimate:
    """Estimate cov(φ(Z), H) for Z ~ N(mu, sigma²) and a standard normal H, for each correlation.

    The exact value is `moments(mu, sigma).covariance_with(correlation * sigma)`. Every correlation
    uses the same draws.
    """
    phi, rho = catalogue.activation(activation), _checks.finite_array("correlation", correlation)
    if np.any(np.abs(rho) > 1):
        raise ValueError(f"correlation must lie in [-1, 1], not {rho.flat[np.abs(rho).argmax()]}")
    samples = _checks.count("samples", samples, minimum=2)
    _memory.require(128 * samples, f"drawing {samples:,} samples", "lower samples")
    shared, own = _checks.generator(rng).standard_normal((samples, 2)).T
    outputs = phi(_checks.number("mu", mu) + _checks.non_negative("sigma", sigma) * shared)
    results = np.empty((2, *rho.shape))
    for index, r in np.ndenumerate(rho):
        pair = sample_covariance(np.array([outputs, r * shared + np.sqrt(1 - r * r) * own]).T)
        results[:, *index] = pair.value[0, 1], pair.standard_error[0, 1]
    return Estimate(*results)
