"""The fully connected layer."""

import math
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from nngp_core import _checks
from nngp_core._numerics.lanes import widest_vectors
from nngp_core._runtime.compilation import compiled, inlined
from nngp_core.activations.pairs import NO_PAIRS, Mask
from nngp_core.layers.finite.parameters import Backward, Parameters, Scales
from nngp_core.layers.infinite.gaps import Adjoints, Band, Pointwise, Pullback
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.infinite.sums import gap_by_ratio, gap_of_sum, log_sigma, sum_of_two
from nngp_core.layers.layer import Layer, Signal
from nngp_core.typing import Array, Indices

# The tangent is carried in units of the standard deviation, so parameters that start at 0 and are
# trained stand in as this small.
_ALMOST_ZERO = 1e-20


@dataclass(frozen=True, repr=False)
class WeightedLayer(Layer):
    """A layer with weights N(0, sigma_w² / fan-in) and biases N(0, sigma_b²)."""

    sigma_w: float
    sigma_b: float

    _has_weights = True

    def __post_init__(self) -> None:
        vars(self).update(
            sigma_w=_checks.non_negative("sigma_w", self.sigma_w),
            sigma_b=_checks.non_negative("sigma_b", self.sigma_b),
        )

    def __repr__(self) -> str:
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        arguments = ", ".join(f"{name}={value!r}" for name, value in values if value is not None)
        return f"{type(self).__name__}({arguments})"

    @property
    def _takes_reflected(self) -> bool:
        return self.sigma_b == 0

    def _rescaled(self, weights: float, biases: float) -> Self:
        return replace(self, sigma_w=weights * self.sigma_w, sigma_b=biases * self.sigma_b)


class Term(NamedTuple):
    """The weights, or the biases, as the recursion sees them."""

    log_sigma: float
    #: rate / σ², the factor with which their part of the kernel is added to the tangent kernel.
    gain: float
    #: −½ ∂gain/∂log σ: the gain itself if the rate is given, and 0 if the rate is σ².
    gain_lost: float


@dataclass(frozen=True, repr=False)
class Dense(WeightedLayer):
    """z = σ_ω h W / √fan-in + σ_β b, for standard normal W and b. At infinite width,

        K′ = σ_β² + σ_ω² K        Θ′ = bias_rate + weight_rate · K + σ_ω² Θ

    On a sequence or an image it mixes the channels, with the same weights at every position.

    Args:
        weight_rate: how fast the weights learn. None is σ_ω², the NTK parametrisation; the fan-in
            gives the standard one, which is PyTorch's; 0 freezes them.
        bias_rate: the same for the biases. None is σ_β², and 1 is the standard parametrisation.
    """

    sigma_w: float = 1.0
    sigma_b: float = 0.5
    weight_rate: float | None = None
    bias_rate: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("weight_rate", "bias_rate"):
            if (rate := getattr(self, name)) is not None:
                vars(self)[name] = _checks.non_negative(name, rate)

    def _describe(self, signal: Signal) -> Signal:
        return signal.through_weights(signal.sides)

    def _terms(self, trained: bool) -> tuple[Term, Term]:
        weights = _term(self.sigma_w, self.weight_rate, trained)
        return weights, _term(self.sigma_b, self.bias_rate, trained)

    def _infinite(self, recursion: Recursion) -> None:
        # The weighted input and the bias are two independent terms.
        weights, biases = self._terms(recursion.trained)
        fractions, log_sd = sum_of_two(recursion.log_sd + weights.log_sigma, biases.log_sigma)
        keeps_gaps = self.sigma_b == 0 and bool(np.all(fractions[0] == 1))
        gains, lost = (weights.gain, biases.gain), (weights.gain_lost, biases.gain_lost)
        # A bias that starts at 0 leaves the layer odd, but its gradient is even.
        signed = recursion.reflected and biases.gain_lost > 0

        def apply(band: Band) -> None:
            if band.tangent.size or not keeps_gaps:
                reflected = band.reflected if signed else NO_PAIRS
                _carry(fractions, gains, *band.tile, reflected, band.gap, band.tangent)

        def trace(band: Band) -> Pullback:
            before, reflected = band.copy(), band.reflected if signed else NO_PAIRS
            apply(band)
            pairs = *band.tile, reflected, before.gap, before.tangent
            return lambda adjoints: _pull_back(fractions, gains, lost, *pairs, adjoints)

        recursion.add(Pointwise(apply, trace), log_sd, nbytes=fractions.nbytes)
        recursion.widths = 1

    def _scales(self, fan_in: int) -> Scales:
        weight_sd = self.sigma_w / math.sqrt(fan_in)
        weight_rate = weight_sd**2 if self.weight_rate is None else self.weight_rate / fan_in
        bias_rate = self.sigma_b**2 if self.bias_rate is None else self.bias_rate
        return Scales(weight_sd, self.sigma_b, weight_rate, bias_rate)

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        affine = parameters.affine(units, self._scales(fan_in=units.shape[-1]))
        return affine.forward(units), partial(affine.backward, units)


def _term(sigma: float, rate: float | None, trained: bool) -> Term:
    if not trained or not rate:
        return Term(log_sigma(sigma), float(trained and rate is None), 0.0)
    sigma = max(sigma, _ALMOST_ZERO)
    return Term(math.log(sigma), rate / sigma**2, rate / sigma**2)


@inlined
def next_gap(gap: float, alpha: float, alpha2: float, beta: float, beta2: float) -> float:
    """Return gap′, where α is the fraction of the weighted input and β that of the bias."""
    return min(gap_of_sum(alpha, alpha2, gap, beta, beta2), 2.0)


@inlined
def next_tangent(
    gains: tuple[float, float], gap: float, tangent: float, alphas: float, betas: float
) -> float:
    """Return τ′ from the products α₁ α₂ and β₁ β₂, and the gap and τ that go into the layer."""
    return alphas * (tangent + gains[0] * (1 - gap)) + gains[1] * betas


@compiled
def _carry(
    fractions: Array,
    gains: tuple[float, float],
    rows: Indices,
    starts: Indices,
    reflected: Mask,
    gap: Array,
    tangent: Array,
) -> None:
    widest_vectors()
    for r in range(len(rows)):
        i, start, gaps = rows[r], starts[r], gap[r]
        alpha, alphas = fractions[0, i], fractions[0, start:]
        beta, betas = fractions[1, i], fractions[1, start:]
        if tangent.size:
            taus = tangent[r]
            for j in range(len(gaps)):
                taus[j] = next_tangent(gains, gaps[j], taus[j], alpha * alphas[j], beta * betas[j])
            for j in range(reflected.shape[1]):
                taus[j] -= 2 * gains[1] * beta * betas[j] * reflected[r, j]
        for j in range(len(gaps)):
            gaps[j] = next_gap(gaps[j], alpha, alphas[j], beta, betas[j])


@compiled
def _pull_back(
    fractions: Array,
    gains: tuple[float, float],
    gains_lost: tuple[float, float],
    rows: Indices,
    starts: Indices,
    reflected: Mask,
    gap: Array,
    tangent: Array,
    adjoints: Adjoints,
) -> None:
    for r in range(len(rows)):
        i, start, gaps = rows[r], starts[r], gap[r]
        alpha, alphas = fractions[0, i], fractions[0, start:]
        beta, betas = fractions[1, i], fractions[1, start:]
        of_gaps, of_sds = adjoints.gap[r], adjoints.log_sd[r]
        of_ws, of_bs = adjoints.log_sigma_w[r], adjoints.log_sigma_b[r]
        for j in range(len(gaps)):
            of_ratio = of_gaps[j] * gap_by_ratio(alpha, alphas[j], gaps[j], beta, betas[j], 0.0)
            of_bs[j] += beta * beta * of_sds[j] - of_ratio
            of_sds[j] = alpha * alpha * of_sds[j] + of_ratio
            of_ws[j] += of_sds[j]
            of_gaps[j] *= alpha * alphas[j]
        for j in range(tangent.shape[1]):
            sign = -1.0 if reflected.size and reflected[r, j] else 1.0
            of_weighted = adjoints.tangent[r, j] * alpha * alphas[j]
            of_bias = adjoints.tangent[r, j] * sign * beta * betas[j]
            weighted = of_weighted * (tangent[r, j] + gains[0] * (1 - gaps[j]))
            of_ratio = beta * beta * weighted - alpha * alpha * gains[1] * of_bias
            of_sds[j] += of_ratio
            of_ws[j] += of_ratio - gains_lost[0] * of_weighted * (1 - gaps[j])
            of_bs[j] -= of_ratio + gains_lost[1] * of_bias
            of_gaps[j] -= gains[0] * of_weighted
            adjoints.tangent[r, j] = of_weighted
