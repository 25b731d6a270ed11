"""Tempered sequential Monte Carlo over the hidden weights."""

from __future__ import annotations

import math
import warnings
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from nngp_core import _checks, progress
from nngp_core._errors import Refusal
from nngp_core._runtime import blas, threads
from nngp_core._runtime.cutting import spans
from nngp_core.bayes.effort import Effort
from nngp_core.bayes.model import Model, log_likelihood
from nngp_core.bayes.population import Population
from nngp_core.bayes.posterior import FinitePosterior
from nngp_core.layers.network import Network, require_fully_connected
from nngp_core.typing import Array, Seed

# Each rise of β keeps this share of the particles' effective number.
_KEPT = 0.9
# Steps are sized so that this share of moves is accepted.
_ACCEPTED = 0.4
# But some stay short however many are accepted, for the few units that do the work.
_CAUTION = (1.5, 20.0)
# Below this share of the prior variance, the noise is lost in the updates of a factor.
_LEAST_NOISE = 1e-10
# The factors on the sweeps of each attempt.
_MORE_SWEEPS = (1, 4, 16)


class DisagreementWarning(UserWarning):
    """The runs of `finite_posterior` disagree, so its standard errors are too small."""


@dataclass(frozen=True)
class _Stage:
    beta: float
    caution: Array


def finite_posterior(
    network: Network,
    x: ArrayLike,
    y: ArrayLike,
    noise_variance: float = 0.01,
    width: int = 16,
    rng: Seed = None,
    *,
    signal_variance: float = 1.0,
    runs: int = 32,
    particles: int | None = None,
    sweeps: int | None = None,
    max_seconds: float = 600.0,
    loose: bool = False,
) -> FinitePosterior:
    """Return the posterior of `network`, with `width` units in each hidden layer, given y at x.

    `noise_variance` and `signal_variance` are as for `GaussianProcess`, whose posterior is the
    limit of this one as the width grows.

    Args:
        runs: how many independent runs to pool. Their scatter gives the standard errors.
        particles: how many networks each run carries: by default 32, or 16 from width 32.
        sweeps: how often every unit is moved at each temperature: by default from 3 for a narrow
            network to 1 for a wide one, and once more for a deep one.
        max_seconds: work that is estimated to take longer on one core is refused. The estimate
            counts operations, so it is the same on every machine.
        loose: whether runs that disagree are returned, with a `DisagreementWarning`. So they are if
            `particles` or `sweeps` is given. Otherwise they are repeated with more sweeps, and in
            the end refused.

    >>> post = finite_posterior(Network(), [-1, 0, 1], [1, 0, 1], 0.05, width=4, rng=0)
    >>> print(f"{post.mean([1.0])[0]:.1f}", post.runs_agree)
    0.9 True
    """
    model = _checked(network, x, y, noise_variance, width, signal_variance)
    effort = Effort.checked(model, runs, particles, sweeps, max_seconds)
    generator, chosen = _checks.generator(rng), loose or (particles, sweeps) != (None, None)
    for more in _MORE_SWEEPS:
        posterior = _sample(replace(effort, sweeps=more * effort.sweeps), generator)
        if posterior.runs_agree:
            return posterior
        message = (
            f"the runs disagree: {posterior.effective_runs:.1f} of {effort.runs} carry the "
            "evidence, so the standard errors are too small; raise sweeps or particles"
        )
        if chosen:
            warnings.warn(message, DisagreementWarning, stacklevel=2)
            return posterior
    raise Refusal(f"{message}, or noise_variance, or accept a rough result with loose=True")


def _sample(effort: Effort, rng: np.random.Generator) -> FinitePosterior:
    model, groups = effort.model, spans(effort.runs, effort.runs_at_once)
    pilot_stream, *streams = rng.spawn(1 + len(groups))

    def run(index: int) -> Population:
        count = groups[index].stop - groups[index].start
        population = Population(model, count, effort.particles, streams[index])
        for stage in progress.steps(stages):
            population.advance(stage.beta)
            for _ in progress.steps(range(effort.sweeps)):
                population.sweep(stage.caution)
        return population

    with blas.single_threaded():
        with progress.part(0.0, 0.1, "Choosing temperatures"):
            stages = _plan(model, effort, pilot_stream)
        with progress.part(0.1, 1.0, "Sampling networks"):
            return FinitePosterior(model, threads.run(run, range(len(groups))))


def _plan(model: Model, effort: Effort, rng: np.random.Generator) -> list[_Stage]:
    """Choose temperatures and step sizes in a pilot run, which is then thrown away.

    A run that chose its own would be biased, by an amount that its standard error does not show.
    """
    pilot, stages = Population(model, 1, effort.pilot_particles, rng), list[_Stage]()
    caution = np.full(model.network.depth, _CAUTION[0])
    while pilot.beta < 1:
        effort.require_time(len(stages) + 1)
        pilot.advance(_next_beta(log_likelihood(pilot.factor), pilot.beta))
        for _ in range(effort.sweeps):
            progress.report(pilot.beta)
            caution = np.clip(caution + 3 * (_ACCEPTED - pilot.sweep(caution)), *_CAUTION)
        stages.append(_Stage(pilot.beta, caution))
    return stages


def _next_beta(log_likelihoods: Array, beta: float) -> float:
    """Return the highest β, up to 1, at which the weights keep their effective number."""
    shortfall = log_likelihoods.max() - log_likelihoods

    def surplus(log_rise: float) -> float:
        weights = np.exp(-math.exp(log_rise) * shortfall)
        return float(weights.mean() ** 2 / np.mean(weights**2)) - _KEPT

    whole_way = math.log1p(-beta)
    if surplus(whole_way) >= 0:
        return 1.0
    return beta + math.exp(brentq(surplus, math.log(0.1 / shortfall.max()), whole_way, xtol=0.01))


def _checked(
    network: Network,
    x: ArrayLike,
    y: ArrayLike,
    noise_variance: float,
    width: int,
    signal_variance: float,
) -> Model:
    network = require_fully_connected(network)
    x = _checks.points("x", x)
    y = _checks.targets(y, len(x))
    if y.ndim != 1:
        raise Refusal(f"the network has one output, so y must have shape (n,), not {y.shape}")
    noise = _checks.non_negative("noise_variance", noise_variance)
    signal = _checks.non_negative("signal_variance", signal_variance)
    prior_variance = signal * progress.aside(network.kernel.diag)(x).max()
    size = max(math.sqrt(prior_variance), float(np.abs(y).max()))
    if math.sqrt(noise / _LEAST_NOISE) <= size:
        raise Refusal(
            f"a finite network cannot be sampled with so little noise: where y or the prior "
            f"reaches {size:.3g}, noise_variance must exceed {_LEAST_NOISE * size * size:.2g}"
        )
    return Model(network, _checks.count("width", width), x.copy(), y.copy(), noise, signal)
