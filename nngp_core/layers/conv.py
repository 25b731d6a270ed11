"""The convolutional layer, for sequences and for images."""

import math
from dataclasses import asdict, dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core._runtime.cutting import spans
from nngp_core.layers.dense import Dense, WeightedLayer
from nngp_core.layers.finite.parameters import Backward, Gradient, Parameters
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.infinite.taps import PADDING, mean_over_squares, mean_over_taps, windows
from nngp_core.layers.layer import Signal, StackRefusal, spell
from nngp_core.typing import Array, Indices

Padding: TypeAlias = Literal["same", "valid", "circular"]

# A finite network gathers the patches of so many inputs at a time that they hold this many values.
_PATCH_VALUES = 2**22


@dataclass(frozen=True, repr=False)
class Conv(WeightedLayer):
    """A convolution with a square filter: `Dense`, applied to the patch under the filter.

    With the mean over the filter's taps k, in which the padding counts as 0,

        K′(p, q) = σ_β² + σ_ω² mean K(p + k, q + k)        Θ′ = K′ + σ_ω² mean Θ(p + k, q + k)

    "same" pads with zeros and "circular" wraps round, so that a side of L gives ⌈L / stride⌉
    outputs; an odd padding has its larger half at the end. "valid" does not pad, and a number
    pads both ends with that many zeros. The rates are those of `Dense`.
    """

    sigma_w: float = 1.4
    sigma_b: float = 0.1
    filter_size: int = 3
    stride: int = 1
    padding: Padding | int = "same"
    weight_rate: float | None = None
    bias_rate: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.padding, str):
            vars(self).update(padding=_checks.count("padding", self.padding, minimum=0))
        elif self.padding not in get_args(Padding):
            raise Refusal(
                "padding must be 'same', 'valid' or 'circular', or a number of zeros, "
                f"not {self.padding!r}"
            )
        vars(self).update(
            asdict(self._dense),
            filter_size=_checks.count("filter_size", self.filter_size),
            stride=_checks.count("stride", self.stride),
        )

    @property
    def _dense(self) -> Dense:
        return Dense(self.sigma_w, self.sigma_b, self.weight_rate, self.bias_rate)

    @property
    def _zeros(self) -> int | None:
        """The number of zeros at each end, if that is the same for any input."""
        return self.padding if isinstance(self.padding, int) else {"valid": 0}.get(self.padding)

    def _describe(self, signal: Signal) -> Signal:
        signal.require_positions()
        if signal.sides is None:
            return signal.through_weights(None)
        # Zero padding makes room for any filter: small images deep in a network rely on that.
        if self.padding != "same" and self.filter_size > min(signal.sides) + 2 * (self._zeros or 0):
            raise StackRefusal(
                f"a filter of size {self.filter_size:,} is larger than its input, which is "
                f"{spell(signal.sides)}",
                'lower filter_size, or use padding="same"',
            )
        taps = math.prod(len(self._offsets(side)) for side in signal.sides)
        return signal.through_weights(tuple(map(self._outputs, signal.sides)), taps)

    def _infinite(self, recursion: Recursion) -> None:
        if self.filter_size == self.stride == 1 and not self._zeros:
            self._dense._infinite(recursion)
            return
        # At the usual rates, the last pass over the taps applies the dense rule too.
        in_passing = not recursion.trained or self.weight_rate is self.bias_rate is None
        weights = (self.sigma_w, self.sigma_b) if in_passing else None
        taps = [self._taps(side) for side in recursion.sides]
        if len(taps) == 1:
            mean_over_taps(recursion, taps[0], self.filter_size, weights)
        else:
            mean_over_squares(recursion, taps, self.filter_size, weights)
        recursion.widths = 1
        if not in_passing:
            self._dense._infinite(recursion)

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        n, sides, channels = units.shape[1], units.shape[2:-1], units.shape[-1]
        sources = windows([self._taps(side) for side in sides], sides)
        scales = self._dense._scales(fan_in=self.filter_size ** len(sides) * channels)
        affine = parameters.affine(units, scales, taps=len(sources))
        parts = spans(n, max(_PATCH_VALUES // (sources.size * channels), 1))
        z = np.concatenate([affine.forward(_patches(units[:, part], sources)) for part in parts], 1)

        def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
            to_patches = affine.backward(_patches(units, sources), sensitivity, gradients)
            by_tap = to_patches.reshape(len(z), n, -1, len(sources), channels)
            padded = np.zeros((len(z), n, math.prod(sides) + 1, channels), units.dtype)
            for tap, source in enumerate(sources):  # One tap reads no position twice.
                padded[:, :, source.ravel()] += by_tap[:, :, :, tap]
            return padded[:, :, :PADDING].reshape(len(z), *units.shape[1:])

        return z, backward

    def _outputs(self, side: int) -> int:
        places = side if self._zeros is None else side + 2 * self._zeros - self.filter_size + 1
        return -(-places // self.stride)

    def _offsets(self, side: int) -> range:
        """Return where the taps are at the first output, but those that only ever read zeros."""
        last = (self._outputs(side) - 1) * self.stride
        front = max(last + self.filter_size - side, 0) // 2 if self._zeros is None else self._zeros
        if self.padding != "same":
            return range(-front, self.filter_size - front)
        return range(-min(front, last), min(self.filter_size - front, side))

    def _taps(self, side: int) -> Indices:
        """Return the place along one side that each tap reads for each output."""
        places = np.add.outer(self._offsets(side), self.stride * np.arange(self._outputs(side)))
        if self.padding == "circular":
            return places % side
        return np.where((places >= 0) & (places < side), places, PADDING)


def _patches(units: Array, sources: Indices) -> Array:
    """Return (networks, n, *output sides, taps × channels)."""
    flat = units.reshape(*units.shape[:2], -1, units.shape[-1])
    padded = np.concatenate([flat, np.zeros_like(flat[:, :, :1])], axis=2)
    patches = padded.take(np.moveaxis(sources, 0, -1), axis=2)
    return patches.reshape(*patches.shape[:-2], -1)
