"""Pair expectations of a piecewise-linear activation for correlations near ±1.

F(c) = E[φ(u)φ(v)] / (s s′) and F′(c) = E[φ′(u)φ′(v)] are elementary at c = 1. By Price's theorem,
F″ is a sum over pairs of kinks of jump · jump′ · p(h, k; c), the bivariate normal density at
h = knot / s and k = knot′ / s′. Integrating down from 1,

    F′(c) = F′(1) − Σ jump jump′ ∫ p dr        F(c) = F(1) − gap F′(c) − Σ jump jump′ ∫ (1 − r) p dr

With r = cos θ and t = tan(θ/2), p dr = exp(−(h² + k²)/4 − A/t² − Bt²) dt / (π (1 + t²)), where
A = (h − k)²/8 and B = (h + k)²/8. Everything but exp(−A/t²) is expanded in powers of t², whose
integrals against it obey a two-term recurrence. A negative c is handled by reflecting v.
"""

import math
from typing import TypeAlias

import numpy as np

from nngp_core._numerics.elementary import arcsine, decay, erfc_remainder
from nngp_core._numerics.lanes import widest_vectors
from nngp_core._runtime.compilation import compiled, inlined
from nngp_core.typing import Array, Indices

#: A knot this many standard deviations out is as good as infinitely far.
FAR = 38.0

# Powers of t² that are kept. At c = 0.8, t² = 1/9 and 9⁻¹⁴ = 4e-14.
_POWERS = 14
# The share of a row beyond which packing costs more than it saves.
_MOST = 0.7

#: φ(0); rows of (side, distance, weight); rows of (knot, jump); whether φ − φ(0) is odd; the
#: exponent beyond which a pair of kinks may be left out.
Shape: TypeAlias = tuple[float, Array, Array, bool, float]
#: For packing a row's pairs: their places, whether each is wanted, and two numbers for each.
Room: TypeAlias = tuple[Indices, Indices, Array, Array]


@compiled
def fill(
    shape: Shape,
    points: Array,
    tails: Array,
    reach: float,
    rows: Indices,
    starts: Indices,
    gap: Array,
    value: Array,
    slope: Array,
) -> None:
    """Overwrite the entries with |c| > `reach`.

    `points` begins with rows of s and E[φ]. `tails` has a row of 1/s, a row for each hinge with
    the Gaussian's mass beyond it, and then a row for each with the density at it.
    """
    widest_vectors()
    origin, hinges, _, _, _ = shape
    width, packed_rows = gap.shape[1], 2 * len(hinges) + 1
    chosen, packed = np.empty(width + 1, np.uintp), np.empty((packed_rows, width))
    g, t, f, df = np.empty(width), np.empty(width), np.empty(width), np.empty(width)
    room = np.empty_like(chosen), np.empty(width, np.intp), np.empty(width), np.empty(width)
    for r in range(len(rows)):
        i, start, gaps, values = rows[r], starts[r], gap[r], value[r]
        sd, mean, sds, means = points[0, i], points[1, i], points[0, start:], points[1, start:]
        for sign in (1.0, -1.0):
            count = 0
            for j in range(width):
                count += sign * (1 - gaps[j]) > reach
            if count == 0:
                continue
            # A few chosen pairs are packed side by side, so that the loops over them vectorise.
            # If they are most of the row, it is cheaper to compute the others too and drop them.
            whole = count > _MOST * width
            if whole:
                count, columns, first = width, tails, start
                for j in range(width):
                    g[j] = min(gaps[j], 2 - gaps[j], 1 - reach)
            else:
                count, columns, first = 0, packed, 0
                for j in range(width):
                    chosen[np.uintp(count)] = j
                    count += sign * (1 - gaps[j]) > reach
                for n in range(count):
                    g[n] = min(gaps[chosen[n]], 2 - gaps[chosen[n]])
                for row in range(packed_rows):
                    source = tails[row, start:]
                    for n in range(count):
                        packed[row, n] = source[chosen[n]]
            _at_one(hinges, sign, tails, i, columns, first, f[:count], df)
            _descend(shape, sign, tails[0, i], columns[0, first:], g, t[:count], f, df, room)
            if whole:
                for j in range(width):
                    new = origin * (mean + means[j] - origin) + sd * sds[j] * (f[j] - g[j] * df[j])
                    values[j] = new if sign * (1 - gaps[j]) > reach else values[j]
                for j in range(width if slope.size else 0):
                    slope[r, j] = sign * df[j] if sign * (1 - gaps[j]) > reach else slope[r, j]
            else:
                for n in range(count):
                    j = chosen[n]
                    constant = origin * (mean + means[j] - origin)
                    values[j] = constant + sd * sds[j] * (f[n] - g[n] * df[n])
                    if slope.size:
                        slope[r, j] = sign * df[n]


@compiled
def _at_one(
    hinges: Array,
    sign: float,
    tails: Array,
    i: int,
    columns: Array,
    first: int,
    f: Array,
    df: Array,
) -> None:
    """Set F(1) and F′(1), to which only hinges on the same side contribute.

    The pairs are column `i` of `tails` with those of `columns` from the `first` on.
    """
    widest_vectors()
    f[:] = 0.0
    df[: len(f)] = 0.0
    inverse = columns[0, first:]
    for a in range(len(hinges)):
        h, mass, density = (
            hinges[a, 1] * tails[0, i],
            tails[1 + a, i],
            tails[1 + len(hinges) + a, i],
        )
        for b in range(len(hinges)):
            if hinges[a, 0] != sign * hinges[b, 0]:
                continue
            weight, distance = hinges[a, 2] * hinges[b, 2], hinges[b, 1]
            masses, densities = columns[1 + b, first:], columns[1 + len(hinges) + b, first:]
            for n in range(len(f)):
                k = distance * inverse[n]
                beyond = min(mass, masses[n])
                f[n] += weight * ((1 + h * k) * beyond - min(h, k) * min(density, densities[n]))
                df[n] += weight * beyond


@compiled
def _descend(
    shape: Shape,
    sign: float,
    own: float,
    inverse: Array,
    g: Array,
    t: Array,
    f: Array,
    df: Array,
    room: Room,
) -> None:
    """Subtract the two integrals from c to 1, for as many pairs as `t` has room for."""
    widest_vectors()
    _, _, kinks, odd, negligible = shape
    for n in range(len(t)):
        t[n] = math.sqrt(g[n] / (2 - g[n]))
    # The kinks of an odd function come in mirror pairs that contribute alike.
    for a in range(len(kinks) // 2 if odd else len(kinks)):
        h = kinks[a, 0] * own
        for b in range(len(kinks)):
            weight, knot = kinks[a, 1] * kinks[b, 1] * (2 if odd else 1), sign * kinks[b, 0]
            if h == 0 and knot == 0:  # The integrals are θ / 2π and (θ − sin θ) / 2π.
                for n in range(len(t)):
                    sine = t[n] * (2 - g[n])
                    angle = arcsine(sine, (1 - g[n]) ** 2)
                    df[n] -= weight / (2 * math.pi) * angle
                    f[n] -= weight / (2 * math.pi) * (angle - sine)
            else:
                _descend_kinks(h, knot, weight, negligible, inverse, t, f, df, room)


@compiled
def _descend_kinks(
    h: float,
    knot: float,
    weight: float,
    negligible: float,
    inverse: Array,
    t: Array,
    f: Array,
    df: Array,
    room: Room,
) -> None:
    """Subtract the integrals of one pair of kinks, where (h² + k²)/4 + A/t² < `negligible`."""
    widest_vectors()
    chosen, matters, first, second = room
    count = 0
    for n in range(len(t)):
        k = knot * inverse[n]
        matters[n] = (h - k) ** 2 < 8 * t[n] ** 2 * (negligible - (h * h + k * k) / 4)
        count += matters[n]
    if count > _MOST * len(t):
        for n in range(len(t)):
            plain, weighted = _integrals(h, knot * inverse[n], t[n])
            df[n] -= weight * plain
            f[n] -= weight * weighted
    elif count:
        count = 0
        for n in range(len(t)):
            chosen[np.uintp(count)] = n
            count += matters[n]
        for n in range(count):
            first[n], second[n] = knot * inverse[chosen[n]], t[chosen[n]]
        for n in range(count):
            first[n], second[n] = _integrals(h, first[n], second[n])
        for n in range(count):
            df[chosen[n]] -= weight * first[n]
            f[chosen[n]] -= weight * second[n]


@inlined
def _integrals(h: float, k: float, t: float) -> tuple[float, float]:
    """Return ∫ p dr and ∫ (1 − r) p dr, from r = cos(2 atan t) to 1."""
    y = abs(h - k) / (math.sqrt(8) * t + 1e-300)
    exponent = (h * h + k * k) / 4 + y * y
    scale = (
        t * (1 / math.pi) * decay(min(exponent, 400.0)) if max(y - 6.5, exponent - 400) < 0 else 0.0
    )
    y = min(y, 6.5)
    z = t * t
    rate = min((h + k) ** 2 / 8, 400.0) * z
    # moment = ∫ τ²ᵐ exp(−A/τ²) dτ over [0, t], in units of t²ᵐ⁺¹ exp(−y²). The next three are the
    # terms of exp(−Bτ²) at τ = t: alone, over 1 + τ², and over (1 + τ²)².
    moment, term, once, twice = erfc_remainder(y), 1.0, 1.0, 1.0
    plain = weighted = 0.0
    for m in range(_POWERS):
        next_power, next_odd = 1 / (m + 1), 1 / (2 * m + 3)
        plain += once * moment
        moment = next_odd - (2 * next_odd * y * y) * moment
        weighted += twice * moment
        term *= -rate * next_power
        once = term - z * once
        twice = once - z * twice
    return scale * plain, 2 * z * scale * weighted
