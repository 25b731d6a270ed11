"""An activation as a layer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from nngp_core._errors import Refusal
from nngp_core._runtime.compilation import compiled
from nngp_core.activations import catalogue
from nngp_core.activations.base import Activation
from nngp_core.activations.derivatives import PairDerivatives
from nngp_core.layers.finite.parameters import Backward, Gradient, Parameters
from nngp_core.layers.infinite.gaps import Band, Pointwise, Pullback
from nngp_core.layers.infinite.recursion import Recursion, change_sign
from nngp_core.layers.layer import Flaw, Layer, Signal
from nngp_core.typing import Array, Indices

LayerLike: TypeAlias = "Layer | catalogue.ActivationLike | Iterable[LayerLike]"


@dataclass(frozen=True)
class Elementwise(Layer):
    """h = φ(z). With (u, v) ~ N(0, K), K′ = E[φ(u)φ(v)] and Θ′ = E[φ′(u)φ′(v)] Θ.

    A stack makes one of each activation that it is given.
    """

    activation: Activation

    _takes_reflected = True

    def __post_init__(self) -> None:
        vars(self).update(activation=catalogue.activation(self.activation))

    def __repr__(self) -> str:
        name = self.activation.name
        named = name in catalogue.ACTIVATIONS and catalogue.activation(name) == self.activation
        return repr(name if named else self.activation)

    @property
    def _name(self) -> str:
        return self.activation.name

    def _describe(self, signal: Signal) -> Signal:
        signal.require_gaussian()
        return signal.bent(
            Flaw("gets the output of an activation", "put a Dense or Conv between them")
        )

    def _infinite(self, recursion: Recursion) -> None:
        recursion.standardise()
        # An odd activation leaves pairs reflected, and an even one cannot tell that they were.
        parity = self.activation._parity if recursion.reflected else 0
        if recursion.moving and not parity:
            recursion.unreflect()
        unreflects, recursion.reflected = recursion.reflected and not parity, parity < 0
        derivatives = PairDerivatives(self.activation, recursion.log_sd, recursion.moving)
        pairs = derivatives.pairs

        def apply(band: Band) -> None:
            self._require_ntk(band)
            slope = np.empty_like(band.tangent)
            if unreflects and band.reflected.size:
                pairs.carry_reflected(band.tile, band.gap, slope, band.reflected)
                change_sign(band.reflected, 0.0, band.tangent)
            else:
                pairs.carry(band.tile, band.gap, slope)
            if slope.size:
                _carry_tangent(pairs.sd_over_rms, *band.tile, slope, band.tangent)

        def trace(band: Band) -> Pullback:
            self._require_ntk(band)
            tangent = band.tangent.copy()
            local = derivatives.carry(band.tile, band.gap, ntk=tangent.size > 0)
            if tangent.size:
                _carry_tangent(pairs.sd_over_rms, *band.tile, local.slope, band.tangent)
            record = band.gap.copy(), tangent, *local
            points = pairs.sd_over_rms, derivatives.growth
            return lambda adjoints: _pull_back(*points, *band.tile, record, *adjoints[:3])

        log_rms = pairs.log_rms[: len(recursion.log_sd)]
        recursion.add(Pointwise(apply, trace), log_rms, nbytes=pairs.nbytes)

    def _require_ntk(self, band: Band) -> None:
        if band.tangent.size and not self.activation._has_ntk:
            raise Refusal(
                f"{self.activation.name} has no neural tangent kernel: its slope is infinite "
                "at 0 and zero elsewhere, so gradient descent cannot train through it; "
                "choose a continuous activation, such as erf"
            )

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        # Activations compute in float64, also for a network that trains in single precision.
        z = units.astype(np.float64, copy=False)

        def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
            result: Array = np.multiply(sensitivity, self.activation._slope(z), dtype=units.dtype)
            return result

        return self.activation._value(z).astype(units.dtype, copy=False), backward


def as_layers(items: Iterable[LayerLike]) -> tuple[Layer, ...]:
    """Return the layers that a user has listed: activations wrapped, and stacks opened."""
    layers: list[Layer] = []
    for item in items:
        if isinstance(item, Layer):
            layers.append(item)
        elif isinstance(item, type):
            raise TypeError(f"{item.__name__} is a class; write {item.__name__}() for a layer")
        elif isinstance(item, str) or callable(item):
            layers.append(Elementwise(catalogue.activation(item)))
        elif isinstance(item, Iterable):
            layers.extend(as_layers(item))
        else:
            advice = "; use its .layers" if hasattr(item, "layers") else ""
            raise TypeError(f"{item!r} is neither a layer nor an activation{advice}")
    return tuple(layers)


@compiled
def _carry_tangent(
    ratio: Array, rows: Indices, starts: Indices, slope: Array, tangent: Array
) -> None:
    for r in range(len(rows)):
        own, others, slopes, tangents = ratio[rows[r]], ratio[starts[r] :], slope[r], tangent[r]
        for j in range(len(tangents)):
            tangents[j] *= own * others[j] * slopes[j]


@compiled
def _pull_back(
    ratio: Array,
    growth: Array,
    rows: Indices,
    starts: Indices,
    record: Sequence[Array],
    of_gap: Array,
    of_tangent: Array,
    of_sd: Array,
) -> None:
    """With γ = s / rms: ∂gap′/∂gap = γ₁ γ₂ S by Price's theorem, and τ′ = γ₁ γ₂ S τ."""
    new_gap, tangent, slope, gap_by_sd, slope_by_sd, slope_by_gap = record
    for r in range(len(rows)):
        gamma, gammas, grows = ratio[rows[r]], ratio[starts[r] :], growth[rows[r]]
        of_gaps, of_sds, new_gaps = of_gap[r], of_sd[r], new_gap[r]
        slopes = slope[r]
        for j in range(len(of_gaps)):
            # At 0 and at 2 a gap has a slope of 0 in everything. A chaotic network would only
            # magnify the rounding in that.
            adjoint = of_gaps[j] if 0 < new_gaps[j] < 2 else 0.0
            of_sds[j] = of_sds[j] * grows + (adjoint * gap_by_sd[r, j] if gap_by_sd.size else 0.0)
            of_gaps[j] = adjoint * gamma * gammas[j] * slopes[j]
        for j in range(tangent.shape[1]):
            of_product = of_tangent[r, j] * gamma * gammas[j]
            of_slope = of_product * tangent[r, j]
            if slope_by_sd.size:
                of_sds[j] += of_slope * (slopes[j] * (1 - grows) + slope_by_sd[r, j])
            of_gaps[j] += of_slope * slope_by_gap[r, j]
            of_tangent[r, j] = of_product * slopes[j]
