"""What every layer can do, and the check that the theory holds for a stack of them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Self

from nngp_core._errors import Refusal
from nngp_core.layers.finite.parameters import Backward, Parameters
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.typing import Array


class Place(NamedTuple):
    """Where a layer stands in its stack, which is a network or a `part` of another layer."""

    part: str
    #: It counts from 1.
    number: int
    name: str

    def __str__(self) -> str:
        return f"{self.part} {self.number} ({self.name})"


class StackRefusal(Refusal):
    """The theory does not hold for a stack of layers.

    Attributes:
        cause: what is wrong at the layer.
        cure: what to do instead.
        places: the layer's place in the network, then in that layer's branch, and so on. Each has
            a `number`, which counts from 1, and the layer's `name`.
    """

    def __init__(self, cause: str, cure: str, places: tuple[Place, ...] = ()) -> None:
        super().__init__(cause, cure, places)
        self.cause, self.cure, self.places = cause, cure, places

    def __str__(self) -> str:
        return ": ".join([*map(str, self.places), f"{self.cause}; {self.cure}"])


class Flaw(NamedTuple):
    """Why some values are not what a layer needs, and what to do about it."""

    cause: str
    cure: str


class Signal(NamedTuple):
    """What is known of the values between two layers before any are computed."""

    #: () for vectors, (length,) or (height, width); None as long as the inputs are unknown.
    sides: tuple[int, ...] | None
    #: The number of channels, which is counted in widths once the signal is `wide`.
    channels: int
    #: Whether the values have been through a layer with weights.
    wide: bool
    #: The inputs of each weight matrix so far. All the signals of a stack share this list.
    matrices: list["MatrixInput"]
    #: Why they are not Gaussian with mean 0, if they are not; and why not even of mean 0.
    not_gaussian: Flaw | None = None
    not_centred: Flaw | None = None
    #: Whether they are independent of what entered the branch that they are in.
    independent: bool = False
    #: Whether a layer so far needs the covariance between different positions.
    crossed: bool = False
    #: Whether a layer so far draws noise, so that equal inputs give different outputs.
    noisy: bool = False

    @property
    def positions(self) -> int:
        """The number of pixels or tokens; 1 for a vector."""
        return math.prod(self.sides or ())

    def through_weights(self, sides: tuple[int, ...] | None, taps: int = 1) -> "Signal":
        """Return what a random affine map makes of it, reading `taps` positions for each output."""
        result = Signal(sides, 1, True, self.matrices, None, None, True, self.crossed, self.noisy)
        self.matrices.append(MatrixInput(result.positions, taps, self.channels, self.wide))
        return result

    def bent(self, flaw: Flaw) -> "Signal":
        """Return what a nonlinear function makes of it."""
        return self._replace(not_gaussian=flaw, not_centred=flaw)

    def mixed(self, flaw: Flaw) -> "Signal":
        """Return it with its mean as it is, but not Gaussian any more."""
        return self._replace(not_gaussian=self.not_gaussian or flaw)

    def require_gaussian(self) -> None:
        """Raise unless the values are Gaussian with mean 0, as a nonlinear layer's rule assumes."""
        if flaw := self.not_gaussian:
            raise StackRefusal(f"it needs a Gaussian input, but {flaw.cause}", flaw.cure)

    def require_centred(self) -> None:
        """Raise unless the values have mean 0 over the channels."""
        if flaw := self.not_centred:
            cause = f"it needs an input of mean 0, such as a Gaussian one, but {flaw.cause}"
            raise StackRefusal(cause, flaw.cure)

    def require_positions(self) -> None:
        """Raise if the values are vectors."""
        if self.sides == ():
            raise StackRefusal(
                "it needs sequences or images, but gets vectors",
                "give inputs of shape (n, length, channels) or (n, height, width, channels), and "
                "put it before any Flatten or GlobalAveragePool",
            )


class MatrixInput(NamedTuple):
    """What a weight matrix is applied to, from which a finite network's memory is estimated."""

    positions: int
    taps: int
    channels: int
    wide: bool

    def fan_in(self, width: int) -> int:
        """Return the number of rows of the matrix in a network of this width."""
        return self.taps * self.channels * (width if self.wide else 1)


class Layer(ABC):
    """One step of a network. Immutable and hashable."""

    _has_weights: ClassVar[bool] = False

    @property
    def _takes_reflected(self) -> bool:
        """Whether it is odd, f(−h) = −f(h), or else sees to reflected pairs itself: see `gaps`."""
        return False

    @abstractmethod
    def _describe(self, signal: Signal) -> Signal:
        """Return what comes out, or raise a `StackRefusal`."""

    @abstractmethod
    def _infinite(self, recursion: Recursion) -> None:
        """Take each point's variance through the layer, and add the steps that take pairs."""

    @abstractmethod
    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        """Return the output for (networks, n, *sides, channels) `units`, and the way back."""

    def _rescaled(self, weights: float, biases: float) -> Self:
        """Return the layer with each sigma_w and each sigma_b multiplied by these factors."""
        return self

    @property
    def _name(self) -> str:
        return type(self).__name__


def describe(layers: Sequence[Layer], signal: Signal, part: str = "layer") -> Signal:
    """Return what comes out of a stack, or refuse it and name the layer."""
    for number, layer in enumerate(layers, 1):
        try:
            signal = layer._describe(signal)
        except StackRefusal as refusal:
            places = Place(part, number, layer._name), *refusal.places
            raise StackRefusal(refusal.cause, refusal.cure, places) from None
    return signal


def input_signal(shape: tuple[int, ...]) -> Signal:
    """Return the signal that inputs of shape (n, *sides, channels) are."""
    data = Flaw("gets the data", "put a Dense or Conv before it")
    return Signal(shape[1:-1], shape[-1], False, []).bent(data)


def hidden_signal() -> Signal:
    """Return the signal that suits most layers, for a stack that may yet be part of another."""
    return Signal(None, 1, True, [])


def spell(sides: Sequence[int]) -> str:
    """Return a shape as people write it: '28 × 28'."""
    return " × ".join(f"{side:,}" for side in sides)
