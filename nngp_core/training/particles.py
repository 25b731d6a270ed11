"""The units of one infinitely wide hidden layer, as particles that the error pushes about.

A particle is a column (w, a, b): its input weights and bias w, its output weight a, and a copy of
the output's bias. With u = (x, 1), the error r = y − f, and each parameter's learning rate η,

    f = E[a φ(w·u) + b] / γ₀        d(w, a, b)/dt = γ₀ η mean(r ∇(a φ(w·u) + b))

Particles come in independent sets, along the first axis of every array.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from nngp_core import progress
from nngp_core._errors import Refusal
from nngp_core.activations.base import Activation
from nngp_core.training.shallow import Shallow
from nngp_core.training.trainer import require_finite
from nngp_core.typing import Array

# A step is at most this share of the time so far, or of the fastest mode's time constant.
_GROWTH = 0.5
_MOST_STEPS = 20_000
# Over a shorter way than this, the slope at the start is better than a difference quotient.
_LEAST_RUN = 1e-7
# Training has ended when all the time left would move no output by this share of the largest y.
_SETTLED = 1e-7


def draw(layers: Shallow, d: int, sets: int, size: int, rng: np.random.Generator) -> Array:
    """Return (sets, d + 3, size) particles from the prior, spread evenly by Sobol's points.

    Each has a twin with the opposite output weight, so that f starts at 0.
    """
    from scipy.stats import qmc  # It takes half a second to import.

    cubes = [qmc.Sobol(d + 2, rng=rng).random(size // 2).T for _ in range(sets)]
    # Sobol's points are multiples of 2⁻³⁰, of which 0 would be an infinite weight.
    uniform = np.array(cubes) + 2.0**-31
    uniform[:, -1] = (1 + uniform[:, -1]) / 2
    half = np.pad(special.ndtri(uniform), [(0, 0), (0, 1), (0, 0)])
    hidden, _, output = layers
    inner = [*[hidden.sigma_w / math.sqrt(d)] * d, hidden.sigma_b]
    twins = [np.array([*inner, sign * output.sigma_w, 0])[:, None] * half for sign in (1, -1)]
    return np.concatenate(twins, axis=2)


def features(activation: Activation, particles: Array, x: Array) -> Array:
    """Return φ(w·u): (…, inputs, particles)."""
    return activation._value(_with_one(x) @ particles[..., :-2, :])


def outputs(hidden: Array, particles: Array, richness: float) -> Array:
    """Return f, (…, inputs), given the `features`."""
    total = (hidden @ particles[..., -2, :, None])[..., 0] / particles.shape[-1]
    result: Array = (total + particles[..., -1, :1]) / richness
    return result


class _Tangent(NamedTuple):
    """The gradients of the outputs on the examples, and the modes of their tangent kernel."""

    #: h = w·u, φ(h) and a φ′(h): (sets, n, particles).
    h: Array
    hidden: Array
    slope: Array
    #: The eigenvalues of Θ / n, with 0 for those lost in rounding, and the eigenvectors.
    rates: Array
    modes: Array


class Flow:
    """The particles' gradient flow, by an exponential rule of second order.

    With the gradients held fixed, the error obeys a linear equation, which a step solves exactly.
    So fast modes do not limit its length, as they would in an explicit rule. The step is taken
    twice: with the gradients at its start, and then with their means over that first guess. Means,
    unlike values half way, let a ReLU's kink slide along an example instead of hopping across it.
    The two may differ by `tolerance` times the particles' size.
    """

    def __init__(
        self, layers: Shallow, x: Array, y: Array, richness: float, tolerance: float
    ) -> None:
        hidden, self._activation, output = layers
        self._u, self._y, self._richness, self._tolerance = _with_one(x), y, richness, tolerance
        inner, outer = hidden._scales(x.shape[1]), output._scales(1)
        weights = [inner.weight_rate] * x.shape[1]
        self._eta = np.array([*weights, inner.bias_rate, outer.weight_rate, outer.bias_rate])

    def through(self, particles: Array, times: Array) -> Iterator[tuple[Array, list[float]]]:
        """Yield the particles at each time, and the lengths of the steps since the one before."""
        tangent, now, tried = self._tangent(particles), 0.0, 0
        fastest = tangent.rates.max()
        constant = 1 / fastest if fastest > 0 else math.inf
        length = constant
        for until in progress.steps(times.tolist()):
            lengths = []
            while now < until and not self._settled(particles, tangent):
                if (tried := tried + 1) > _MOST_STEPS:
                    raise Refusal(
                        f"after {_MOST_STEPS:,} steps the units are still moving, at time "
                        f"{now:.3g}; ask for an earlier time, or lower richness or y"
                    )
                step = min(length, _GROWTH * max(now, constant), until - now)
                guess, moved = self._step(particles, tangent, step)
                if (error := self.distance(guess, moved)) <= self._tolerance:
                    particles, tangent = moved, self._tangent(moved)
                    now = until if step == until - now else now + step
                    lengths.append(step)
                room = math.sqrt(self._tolerance / (error + 1e-300))
                length = step * min(max(0.9 * room, 0.1), 1e3)
                progress.report(0.0)
            yield particles, lengths

    def in_half_steps(self, particles: Array, lengths: list[float]) -> Array:
        """Return the particles after two steps for each of these."""
        for length in np.repeat(lengths, 2).tolist():
            particles = self._step(particles, self._tangent(particles), length / 2)[1]
            progress.report(0.0)
        return particles

    def lazily(self, particles: Array, times: Array) -> Array:
        """Return (times, sets, n): the α for which f = Θ(·, x) α if the gradients never change."""
        tangent = self._tangent(particles)
        return np.array([self._push(tangent, self._y[None], time)[:, 0] for time in times])

    def ntk(self, particles: Array, x: Array) -> Array:
        """Return each set's tangent kernel between `x` and the examples: (sets, len(x), n)."""
        u = _with_one(x)
        first, second = self._gradients(particles, u), self._gradients(particles, self._u)
        return self._products(u, first[1:], second[1:])

    def _step(self, start: Array, tangent: _Tangent, length: float) -> tuple[Array, Array]:
        """Return the first guess at the particles after a step, and the second."""
        residual = self._residual(start, tangent)
        guess = start + self._move(tangent, self._push(tangent, residual, length))
        secant = self._secant(start, tangent, guess)
        return guess, start + self._move(secant, self._push(secant, residual, length))

    def distance(self, start: Array, end: Array) -> float:
        """Return how far the particles have moved, over their size at the end."""
        return self._size(end - start) / (self._size(end) or 1.0)

    def _gradients(self, particles: Array, u: Array) -> tuple[Array, Array, Array]:
        h = require_finite(u @ particles[:, :-2])
        return h, self._activation._value(h), self._activation._slope(h) * particles[:, -2:-1]

    def _products(self, u: Array, first: tuple[Array, Array], second: tuple[Array, Array]) -> Array:
        """Return Θ between u and the examples, from φ(h) and a φ′(h) on each."""
        outer, inner = (one @ other.mT for one, other in zip(first, second, strict=True))
        total = self._eta[-2] * outer + (u * self._eta[:-2] @ self._u.T) * inner
        return require_finite(total / first[0].shape[2] + self._eta[-1])

    def _tangent(self, particles: Array) -> _Tangent:
        return self._with_modes(*self._gradients(particles, self._u))

    def _secant(self, start: Array, tangent: _Tangent, end: Array) -> _Tangent:
        """Return the mean gradients on the way from `start`, where they are `tangent`, to `end`."""
        h = require_finite(self._u @ end[:, :-2])
        hidden, run = self._activation._value(h), h - tangent.h
        rise = (hidden - tangent.hidden) * ((start[:, -2:-1] + end[:, -2:-1]) / 2)
        slope = np.divide(rise, run, out=tangent.slope.copy(), where=np.abs(run) > _LEAST_RUN)
        return self._with_modes(h, (hidden + tangent.hidden) / 2, slope)

    def _with_modes(self, h: Array, hidden: Array, slope: Array) -> _Tangent:
        ntk = self._products(self._u, (hidden, slope), (hidden, slope))
        rates, modes = np.linalg.eigh(ntk / len(self._y))
        return _Tangent(
            h, hidden, slope, np.where(rates > 1e-13 * rates[:, -1:], rates, 0.0), modes
        )

    def _residual(self, particles: Array, tangent: _Tangent) -> Array:
        """Return y − f: (sets, 1, n)."""
        return (self._y - outputs(tangent.hidden, particles, self._richness))[:, None]

    def _push(self, tangent: _Tangent, residual: Array, length: float) -> Array:
        """Return the integral of r / n over a step in which the gradients stay as they are."""
        rates = np.where(tangent.rates > 0, tangent.rates, 1.0)[:, None]
        lasting = -np.expm1(-length * rates) / rates * (tangent.rates > 0)[:, None]
        push: Array = (residual @ tangent.modes * lasting) @ tangent.modes.mT / len(self._y)
        return push

    def _move(self, tangent: _Tangent, push: Array) -> Array:
        gradient = np.empty((len(push), len(self._eta), tangent.hidden.shape[2]))
        gradient[:, :-2] = (self._u.T * push) @ tangent.slope
        gradient[:, -2:-1] = push @ tangent.hidden
        gradient[:, -1] = push.sum(axis=2)
        gradient *= self._richness * self._eta[:, None]
        return gradient

    def _settled(self, particles: Array, tangent: _Tangent) -> bool:
        left = (self._residual(particles, tangent) @ tangent.modes)[:, 0] * (tangent.rates > 0)
        return bool(np.abs(left).max() <= _SETTLED * np.abs(self._y).max())

    def _size(self, values: Array) -> float:
        """Return the norm in which the flow is steepest descent."""
        moving = self._eta > 0
        squares = np.vecdot(values, values).sum(axis=0)
        return math.sqrt(require_finite(squares[moving] / self._eta[moving]).sum())


def _with_one(x: Array) -> Array:
    return np.column_stack([x, np.ones(len(x))])
