"""A `Sequential` that takes its inputs as a PyTorch module does."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core.layers.base_network import BaseNetwork
from nngp_core.layers.layer import Layer
from nngp_core.layers.sequential import Sequential
from nngp_core.typing import Array


class _Arranged(np.ndarray[Any, np.dtype[np.float64]]):
    """Inputs whose channels are last already.

    Training hands the inputs that a network has checked, or some rows of them, back to it. Their
    shape cannot tell that: an image may be 3 × 3 × 3.
    """

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)


@dataclass(frozen=True, repr=False)
class Twin(BaseNetwork):
    """What `from_torch` returns: a network whose inputs, tensors or arrays, are the module's."""

    #: The equal `Sequential`, whose inputs have their channels last.
    layers: Sequential
    #: The shape of one input of the module.
    input_shape: tuple[int, ...]
    #: The name of each random parameter, and how it was taken to have been drawn.
    initialisers: tuple[tuple[str, str], ...] = field(compare=False)
    #: The shape of one input of the layers, and where its values are in one of the module's.
    _shape: tuple[int, ...]
    _order: tuple[int, ...] | None

    def __repr__(self) -> str:
        return repr(self.layers)

    @property
    def _takes_rows_as_images(self) -> bool:
        return len(self._shape) > 1

    def _layers(self) -> tuple[Layer, ...]:
        return self.layers.layers

    def _inputs(self, name: str, value: ArrayLike) -> Array:
        if isinstance(value, _Arranged):
            return value
        if hasattr(
            value, "detach"
        ):  # A tensor may have a gradient, a device, or a type of its own.
            value = value.detach().cpu().double().numpy()
        x = _checks.inputs(name, value)
        if x.shape[1:] != (self.input_shape or (1,)):
            due = ", ".join(["n", *map(str, self.input_shape)])
            cure = "call from_torch with such an example"
            if np.shape(value) == self.input_shape:
                cure = f"for one input pass {name}[None]"
            elif sorted(x.shape[1:]) == sorted(self.input_shape):
                cure = "order its axes as the module takes them"
            raise Refusal(
                f"{name} must have the example's shape, ({due}), not {np.shape(value)}; {cure}"
            )
        if self._order is None and x.shape[1:] == self._shape:
            return x
        flat = x.reshape(len(x), -1)
        arranged = flat if self._order is None else flat.take(self._order, axis=1)
        return arranged.reshape(len(x), *self._shape).view(_Arranged)

    def _rescaled(self, weights: float, biases: float) -> Self:
        """Return the network with each sigma_w and each sigma_b multiplied by these factors."""
        return replace(self, layers=self.layers._rescaled(weights, biases))
