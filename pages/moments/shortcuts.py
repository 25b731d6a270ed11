"""What each shortcut to the moments costs: a tangent, straight pieces, or a finite sample."""

import math

import numpy as np

from nngp_core import Activation, Moments, Refusal, activation
from nngp_core.experiments import sample_rms
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import (
    Figure,
    axis,
    band,
    curves,
    figure,
    heatmap,
    line,
    points,
    rule,
    unlisted,
)
from nngp_dashboard.figures.theme import APPROXIMATION, DATA, EXPERIMENT, THEORY
from nngp_dashboard.page.scene import Picture, Reading
from nngp_dashboard.scenes import ensemble
from nngp_dashboard.work.cache import cached
from pages.moments.mixture import exact_reading, input_span
from pages.moments.moments import CHOSEN, MU_LABEL, NAMES, SIGMA_LABEL, Question, exactly

RUNS = 40
_SIZES = np.unique(np.geomspace(10, 10_000, 91).round()).astype(int)
_MAPPED = ("mean", "standard deviation", "gain J")
# Differences below this are rounding error.
_NEGLIGIBLE = 1e-12


def tangent_maps(phi: Activation, mu: float, sigma: float) -> Picture:
    """Map the linearised rule's errors over (μ, σ), and read them off at the marked point."""
    means, sds, errors = _tangent_errors(phi)
    figures = [
        figure(
            heatmap(means, sds, error, "linearised − exact", span=(-reach, reach)),
            unlisted(points([mu], [sigma], DATA, "chosen", size=14)),
            title=f"Error in the {name}",
            x=axis(MU_LABEL, input_span(phi)),
            y=axis(SIGMA_LABEL, (0, 3)),
        )
        for name, error in zip(_MAPPED, errors, strict=True)
        for reach in [float(np.abs(error).max()) or 1.0]
    ]
    here = _tangent_error(phi, mu, sigma)
    labels = [f"error in the {name}" for name in _MAPPED]
    return figures, [Reading(label, error) for label, error in zip(labels, here, strict=True)]


def hard_and_smooth(name: str, mu: float, sigma: float) -> tuple[list[Figure], list[list[Reading]]]:
    """Picture tanh or the sigmoid beside its piecewise-linear stand-in, and read both at μ."""
    smooth, hard = activation(name), activation(f"hard_{name}")
    labels = "true tanh" if name == "tanh" else "logistic", f"hard {name}"
    z = np.linspace(-4, 4, 121)

    def compare(title: str, x: str, y: str, true: Array, stand_in: Array) -> Figure:
        return figure(
            line(z, true, THEORY, labels[0], width=3.5),
            line(z, stand_in, APPROXIMATION, labels[1], width=3.5),
            title=title,
            x=x,
            y=y,
            shapes=[rule(x=mu, role=CHOSEN)],
        )

    figures = [compare("The two functions", "z", "φ(z)", smooth(z), hard(z))]
    readings = [[Reading("φ(μ)", float(smooth(mu))), Reading("hard", float(hard(mu)))]]
    here = smooth.moments(mu, sigma), hard.moments(mu, sigma)
    for field in ("mean", "variance"):
        along = (getattr(exactly(phi, z, sigma), field) for phi in (smooth, hard))
        figures.append(compare(NAMES[field][0], MU_LABEL, NAMES[field][1], *along))
        named = zip((NAMES[field][1], "hard"), here, strict=True)
        readings.append([exact_reading(name, of, getattr(of, field)) for name, of in named])
    return figures, readings


def root_n(question: Question) -> Picture:
    """Picture repeated Monte Carlo estimates of the mean as their samples grow, and their error."""
    phi, n = question.phi, question.samples
    exact = phi.moments(question.mu, question.sigma)
    sd = math.sqrt(exact.variance)
    if sd < _NEGLIGIBLE:
        raise Refusal("the activation is flat wherever this input falls, so every sample agrees")
    sizes = np.append(_SIZES[n > _SIZES], n)
    outputs = phi(question.mu + question.sigma * _draws(question.seed)[:, :n])
    estimates = np.cumsum(outputs, axis=1)[:, sizes - 1] / sizes
    error = sample_rms(estimates - exact.mean)
    law, marked = sd / np.sqrt(_SIZES), [*range(0, len(sizes) - 4, 9), len(sizes) - 1]
    x = axis("samples N", (_SIZES[0] / 1.15, _SIZES[-1] * 1.15), log=True, tickformat=",")
    figures = [
        figure(
            band(
                _SIZES, exact.mean - 2 * law, exact.mean + 2 * law, THEORY, "± 2 σ<sub>A</sub>/√N"
            ),
            curves(sizes, estimates, EXPERIMENT, f"{RUNS} runs", opacity=0.45),
            line(_SIZES[[0, -1]], [exact.mean] * 2, THEORY, "exact"),
            title="Estimates of the mean, as samples come in",
            x=x,
            y="estimate of E[A]",
            shapes=[rule(x=n, role=CHOSEN)],
        ),
        figure(
            line(_SIZES, law, THEORY, "σ<sub>A</sub>/√N"),
            points(
                sizes[marked],
                error.value[marked],
                EXPERIMENT,
                f"over the {RUNS} runs",
                size=12,
                error=error.standard_error[marked],
            ),
            title="Their error",
            x=x,
            y=axis("root mean square error", log=True),
            shapes=[rule(x=n, role=CHOSEN)],
        ),
    ]
    return figures, [
        exact_reading("exact mean", exact, exact.mean),
        Reading(f"error with {n:,} samples: predicted", sd / math.sqrt(n)),
        ensemble.reading("observed", error, -1),
    ]


@cached(16)
def _tangent_errors(phi: Activation) -> tuple[Array, Array, Array]:
    """Return the centres of the map's cells, and the three errors in each."""
    means, sds = np.linspace(*input_span(phi), 129)[1::2], np.linspace(0, 3, 61)[1::2]
    return means, sds, _tangent_error(phi, means, sds[:, None])


def _tangent_error(phi: Activation, mu: Array | float, sigma: Array | float) -> Array:
    def mapped(moments: Moments) -> Array:
        return np.array([moments.mean, np.sqrt(moments.variance), moments.gain])

    error = mapped(phi.linearised_moments(mu, sigma)) - mapped(phi.moments(mu, sigma))
    return np.where(np.abs(error) < _NEGLIGIBLE, 0.0, error)


@cached(4)
def _draws(seed: int) -> Array:
    return np.random.default_rng(seed).standard_normal((RUNS, _SIZES[-1]))
