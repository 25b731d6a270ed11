"""What every activation can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, progress
from nngp_core._runtime import memory
from nngp_core._runtime.cutting import spans
from nngp_core.activations.moments import Moments, SampledMoments, gaussians
from nngp_core.activations.pairs import Pairs
from nngp_core.typing import Array, Seed

_SAMPLES_PER_BATCH = 2**16


class Activation(ABC):
    """A function φ, with its moments under a Gaussian. Immutable and hashable.

    Get one from `activation`, `PiecewiseLinear` or `SmoothActivation`.
    """

    #: What to call it in a legend.
    name: str
    #: Whether E[φ′(u)²] is finite.
    _has_ntk: ClassVar[bool] = True

    @property
    def _scale_free(self) -> bool:
        """Whether φ(s z) = s φ(z) for s > 0, and φ is not 0: the arc-cosine kernel then serves."""
        return False

    @property
    def _parity(self) -> int:
        """−1 if φ(−z) = −φ(z), 1 if φ(−z) = φ(z), and otherwise 0."""
        return 0

    def __call__(self, z: ArrayLike) -> Array:
        """Return φ(z)."""
        return self._value(_checks.finite_array("z", z))

    def slope(self, z: ArrayLike) -> Array:
        """Return φ′(z); at a kink or a jump, the mean of the two sides."""
        return self._slope(_checks.finite_array("z", z))

    def moments(self, mu: ArrayLike, sigma: ArrayLike) -> Moments:
        """Return the exact moments of φ(Z) for Z ~ N(mu, sigma²). The arguments broadcast.

        sigma = 0 gives the limit as sigma → 0.
        """
        mu, sigma = gaussians(mu, sigma)
        with np.errstate(over="ignore", invalid="ignore"):  # `Moments` refuses what overflowed.
            mean, variance, gain = (
                moment.reshape(mu.shape) for moment in self._moments(mu.flatten(), sigma.flatten())
            )
            return Moments(mean, variance, sigma * (sigma * gain), gain)

    def linearised_moments(self, mu: ArrayLike, sigma: ArrayLike) -> Moments:
        """Return the moments of the tangent φ(mu) + φ′(mu) (Z − mu): the Taylor rule."""
        mu, sigma = gaussians(mu, sigma)
        gain = self._slope(mu)
        with np.errstate(over="ignore"):
            return Moments(self._value(mu), (gain * sigma) ** 2, sigma * (sigma * gain), gain)

    def sampled_moments(
        self, mu: ArrayLike, sigma: ArrayLike, samples: int = 10_000, rng: Seed = None
    ) -> SampledMoments:
        """Return Monte Carlo estimates of the moments, with their standard errors.

        Every (mu, sigma) uses the same standard normal draws, so a curve of estimates is smooth
        and its errors are correlated. The gain is the sample covariance over sigma², or the slope
        where sigma = 0.
        """
        mu, sigma = gaussians(mu, sigma)
        samples = _checks.count("samples", samples, minimum=2)
        memory.require(64 * samples, f"drawing {samples:,} samples", "lower samples")
        draws = _checks.generator(rng).standard_normal(samples)
        means, sds = mu.reshape(-1, 1), sigma.reshape(-1, 1)
        results = np.empty((2, 3, mu.size))
        batch = max(1, _SAMPLES_PER_BATCH // samples)
        with np.errstate(over="ignore", invalid="ignore"):
            for part in progress.steps(spans(mu.size, batch)):
                results[..., part] = _estimate(self._value(means[part] + sds[part] * draws), draws)
            estimates, errors = (
                (mean, variance, sigma * response, response / np.where(sigma > 0, sigma, np.inf))
                for mean, variance, response in results.reshape(2, 3, *mu.shape)
            )
        gain = np.where(sigma > 0, estimates[3], self._slope(mu))
        return SampledMoments(*estimates[:3], gain, Moments(*errors))

    @abstractmethod
    def _value(self, z: Array) -> Array: ...

    @abstractmethod
    def _slope(self, z: Array) -> Array: ...

    @abstractmethod
    def _moments(self, mu: Array, sigma: Array) -> tuple[Array, Array, Array]:
        """Return the mean, variance and gain, for one-dimensional arguments."""

    @abstractmethod
    def _pairs(self, log_sd: Array) -> Pairs:
        """Return the pair expectations among zero-mean points with these log deviations."""


def parity(right: Array, left: Array) -> int:
    """Return `Activation._parity` from the values of φ at some z and at −z."""
    for sign in (-1, 1):
        if np.allclose(left, sign * right, rtol=1e-14, atol=0, equal_nan=True):
            return sign
    return 0


def _estimate(outputs: Array, draws: Array) -> list[list[Array]]:
    """Return each row's mean, variance and covariance with `draws`; then their standard errors."""
    n = len(draws)
    # Measuring from the first output makes the spread of a constant exactly 0.
    centred = outputs - outputs[:, :1]
    shift = centred.mean(axis=1)
    centred -= shift[:, None]
    squares, inputs = centred * centred, draws - draws.mean()
    variance, covariance = squares.sum(axis=1) / (n - 1), centred @ inputs / (n - 1)
    spread_of_squares = np.vecdot(squares, squares) / n - variance**2 * (n - 3) / (n - 1)
    spread_of_products = squares @ (inputs * inputs) / n - covariance**2 * (n - 3) / (n - 1)
    spreads = (variance, spread_of_squares, spread_of_products)
    errors = [np.sqrt(np.maximum(spread, 0) / n) for spread in spreads]
    return [[outputs[:, 0] + shift, variance, covariance], errors]
