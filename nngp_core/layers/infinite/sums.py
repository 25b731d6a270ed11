"""The standard deviation of a sum, and each term's fraction of it.

A bias, the taps of a filter and the two paths of a residual block all add independent terms. If
term k has the standard deviation sₖ at a point, the sum has s′ = √Σ sₖ², of which αₖ = sₖ / s′ is
the term's fraction. For a pair of points,

    gap′ = Σ (α₁ₖ − α₂ₖ)² / 2 + Σ α₁ₖ α₂ₖ gapₖ        τ′ = Σ α₁ₖ α₂ₖ τₖ

Nothing is subtracted from 1, and for identical points every term of gap′ is exactly 0.
"""

import math

import numpy as np

from nngp_core import progress
from nngp_core._numerics.elementary import decay
from nngp_core._runtime import threads
from nngp_core._runtime.compilation import compiled, inlined
from nngp_core._runtime.cutting import spans
from nngp_core.typing import Array, Indices

_BOTH = np.arange(2)[:, None]
_FRACTIONS_PER_TASK = 2**17


def log_sigma(sigma: float) -> float:
    """Return log σ, which is −inf for a term that is absent."""
    return math.log(sigma) if sigma > 0 else -math.inf


@inlined
def covariance(gap: float, scale: float, scale2: float) -> float:
    """Return the entry of the kernel that a gap stands for."""
    return (1 - gap) * (scale * scale2)


@inlined
def gap_of_sum(alpha: float, alpha2: float, gap: float, beta: float, beta2: float) -> float:
    """Return gap′ for a term with this `gap`, and a second term whose gap is 0."""
    return ((alpha - alpha2) ** 2 + (beta - beta2) ** 2) / 2 + alpha * alpha2 * gap


@inlined
def with_term(total: float, alpha: float, alpha2: float, gap: float) -> float:
    """Return gap′, if one more term joins those that have given `total`."""
    return min(total + (alpha - alpha2) ** 2 / 2 + alpha * alpha2 * gap, 2.0)


@inlined
def tangent_with_term(total: float, alpha: float, alpha2: float, tangent: float) -> float:
    """Return τ′ likewise."""
    return total + alpha * alpha2 * tangent


@inlined
def gap_by_ratio(
    alpha: float, alpha2: float, gap: float, beta: float, beta2: float, other_gap: float
) -> float:
    """Return ∂gap′ / ∂log(α₁ / β₁) for two terms, in a form that keeps its digits as gap′ → 0."""
    first, second = alpha * beta2, beta * alpha2
    return alpha * beta * (first - second + (second * gap - first * other_gap))


def sum_of_two(log_first: Array, log_second: Array | float) -> tuple[Array, Array]:
    """Return the (2, points) fractions of two independent terms, and log s′."""
    count = len(log_first)
    log_sd, fractions, log_sum = np.empty((2, count)), np.empty((2, 1, count)), np.empty((1, count))
    log_sd[0], log_sd[1] = log_first, log_second
    _fill(log_sd, _BOTH, 2, 0, 1, fractions, log_sum)
    return fractions[:, 0], log_sum[0]


def repeated_sums(
    log_sd: Array, log_gain: float, log_bias: float, times: int
) -> tuple[Array, Array]:
    """Repeat s′² = (gain s)² + bias². Return the fractions, (times, 2, points), and log s′."""
    count = len(log_sd)
    terms, fractions = np.full((2, count), log_bias), np.empty((times, 2, 1, count))
    log_sum = log_sd[None].copy()
    _repeat(log_gain, (terms, _BOTH, 2, 0, 1), fractions, log_sum)
    return fractions[:, :, 0], log_sum[0]


@compiled
def _repeat(
    log_gain: float, sums: tuple[Array, Indices, int, int, int], fractions: Array, log_sum: Array
) -> None:
    """Fill in arrays that were made outside: making them here would double the time to compile."""
    terms, members, power, start, stop = sums  # For literals, `_fill` would be compiled again.
    for time in range(len(fractions)):
        for j in range(terms.shape[1]):
            terms[0, j] = log_sum[0, j] + log_gain
        _fill(terms, members, power, start, stop, fractions[time], log_sum)


def sum_of_terms(log_sd: Array, members: Indices, power: int) -> tuple[Array, Array]:
    """Return the fractions, (terms, outputs, inputs), and log s′, (outputs, inputs).

    `log_sd` is (positions, inputs). Term k of an output is position `members[k, output]`, or
    nothing if that is negative. s′ᵖ = Σ sₖᵖ: the `power` is 2 for independent terms, and 1 for the
    bound that terms of correlation 1 would reach.
    """
    (terms, outputs), inputs = members.shape, log_sd.shape[1]
    fractions, log_sum = np.empty((terms, outputs, inputs)), np.empty((outputs, inputs))

    def fill(span: slice) -> None:
        _fill(log_sd, members, power, span.start, span.stop, fractions, log_sum)

    tasks = spans(outputs, max(_FRACTIONS_PER_TASK // (terms * inputs), 1))
    progress.aside(threads.run)(fill, tasks)
    return fractions, log_sum


@compiled
def _fill(
    log_sd: Array,
    members: Indices,
    power: int,
    start: int,
    stop: int,
    fractions: Array,
    log_sum: Array,
) -> None:
    terms, inputs = len(members), log_sd.shape[1]
    absent, total = np.empty(inputs), np.empty(inputs)
    for j in range(inputs):
        absent[j] = -np.inf
    for output in range(start, stop):
        # Sizes are taken relative to the largest term, so that no scale overflows.
        peak = log_sum[output]
        for j in range(inputs):
            peak[j], total[j] = -np.inf, 0.0
        for k in range(terms):
            logs = log_sd[members[k, output]] if members[k, output] >= 0 else absent
            for j in range(inputs):
                peak[j] = max(peak[j], logs[j])
        for k in range(terms):
            logs = log_sd[members[k, output]] if members[k, output] >= 0 else absent
            sizes = fractions[k, output]
            for j in range(inputs):
                size = decay(peak[j] - logs[j])
                sizes[j] = size = size if logs[j] > -np.inf else 0.0
                total[j] += size * size if power == 2 else size
        for j in range(inputs):  # The total is at least 1, unless every term is 0.
            total[j] = max(math.sqrt(total[j]) if power == 2 else total[j], 1.0)
        for k in range(terms):
            sizes = fractions[k, output]
            for j in range(inputs):
                sizes[j] /= total[j]
        for j in range(inputs):
            peak[j] += math.log(total[j])
