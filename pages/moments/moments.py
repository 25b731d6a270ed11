"""An activation's moments three ways: exact, by Monte Carlo, and by its tangent."""

from dataclasses import dataclass, replace

import numpy as np

from nngp_core import Activation, Moments, SampledMoments
from nngp_core.experiments import Estimate, sampled_covariance_with
from nngp_core.typing import Array
from nngp_dashboard.figures.convergence import measured
from nngp_dashboard.figures.primitives import Axis, Figure, axis, figure, line, rule
from nngp_dashboard.figures.theme import APPROXIMATION, EXPERIMENT, GUIDE, THEORY
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.scenes import ensemble
from nngp_dashboard.work.cache import cached
from pages.moments.mixture import exact_reading, input_span

MU_LABEL, SIGMA_LABEL = "input mean μ<sub>Z</sub>", "input sd σ<sub>Z</sub>"
#: The title and the symbol of each field of `Moments`.
NAMES = {
    "mean": ("Mean", "E[A]"),
    "variance": ("Variance", "var(A)"),
    "covariance": ("Covariance with the input", "cov(A, Z)"),
    "gain": ("Gain", "J"),
}
#: The line at the chosen input is solid here, where a dotted one is an approximation.
CHOSEN = replace(GUIDE, dash="solid")
_FINE, _COARSE = 160, 16
_RHOS = np.linspace(-1, 1, 11)


@dataclass(frozen=True)
class Question:
    """An activation, the Gaussian that goes in, and the Monte Carlo sample to answer with."""

    phi: Activation
    mu: float
    sigma: float
    samples: int
    seed: int


def against(question: Question, along: str, *fields: str) -> list[Figure]:
    """Picture these fields of the moments against "mu" or "sigma", with the other held."""
    phi = question.phi
    if along == "mu":
        span, label, at = input_span(phi), MU_LABEL, question.mu
    else:
        span, label, at = (0.0, 3.0), SIGMA_LABEL, question.sigma
    fine, coarse = np.linspace(*span, _FINE), np.linspace(*span, 2 * _COARSE + 1)[1::2]

    def inputs(values: Array) -> tuple[Array | float, Array | float]:
        return (values, question.sigma) if along == "mu" else (question.mu, values)

    exact, linearised = exactly(phi, *inputs(fine)), phi.linearised_moments(*inputs(fine))
    # Fresh draws for each marker: shared ones would err together, and look like a bias.
    rng = np.random.default_rng(question.seed)
    sampled = [phi.sampled_moments(*inputs(place), question.samples, rng) for place in coarse]
    return [
        _three_ways(
            (fine, getattr(exact, field), getattr(linearised, field)),
            coarse,
            [_estimate(marker, field) for marker in sampled],
            NAMES[field],
            axis(label, span),
            at,
        )
        for field in fields
    ]


def readings(question: Question, *fields: str) -> list[list[Reading]]:
    """Return each of these fields at the chosen μ and σ, all three ways."""
    phi, gaussian = question.phi, (question.mu, question.sigma)
    exact, linearised = phi.moments(*gaussian), phi.linearised_moments(*gaussian)
    sampled = phi.sampled_moments(*gaussian, question.samples, question.seed)
    return [
        _three_readings(
            exact_reading(NAMES[field][1], exact, getattr(exact, field)),
            _estimate(sampled, field),
            getattr(linearised, field),
        )
        for field in fields
    ]


def with_another(question: Question, rho: float) -> tuple[Figure, list[Reading]]:
    """Picture cov(A, H) against the correlation of H with Z, and read it off at `rho`."""
    phi, mu, sigma = question.phi, question.mu, question.sigma
    exact, linearised = phi.moments(mu, sigma), phi.linearised_moments(mu, sigma)

    rng = np.random.default_rng(question.seed)
    chosen, *sampled = (
        sampled_covariance_with(phi, mu, sigma, correlation, question.samples, rng)
        for correlation in (rho, *_RHOS)
    )

    picture = _three_ways(
        (_RHOS, exact.covariance_with(_RHOS * sigma), linearised.covariance_with(_RHOS * sigma)),
        _RHOS,
        sampled,
        ("Covariance with another Gaussian H", "cov(A, H)"),
        axis("correlation ρ of Z and H", (-1.06, 1.06)),
        rho,
    )
    return picture, _three_readings(
        exact_reading("cov(A, H)", exact, exact.covariance_with(rho * sigma)),
        chosen,
        linearised.covariance_with(rho * sigma),
    )


@cached(64)
def exactly(phi: Activation, mu: Array | float, sigma: Array | float) -> Moments:
    """Return the exact moments, which for a smooth activation take a quadrature at each point."""
    return phi.moments(mu, sigma)


def _estimate(sampled: SampledMoments, field: str) -> Estimate:
    return Estimate(getattr(sampled, field), getattr(sampled.standard_error, field))


def _three_ways(
    curves: tuple[Array, Array, Array],
    places: Array,
    sampled: list[Estimate],
    names: tuple[str, str],
    x: Axis,
    at: float,
) -> Figure:
    fine, exact, linearised = curves
    return figure(
        line(fine, linearised, APPROXIMATION, "linearised", width=2.5),
        line(fine, exact, THEORY, "exact", width=3.5),
        measured(places, sampled, EXPERIMENT, "sampled", size=10),
        title=names[0],
        x=x,
        y=names[1],
        shapes=[rule(x=at, role=CHOSEN)],
    )


def _three_readings(exact: Reading, sampled: Estimate, linearised: Array) -> list[Reading]:
    return [
        exact,
        Reading("linearised", float(linearised)),
        ensemble.reading("Monte Carlo", sampled),
    ]
