"""What every network can do, whether it is given by its layers or by a recipe for them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal, NamedTuple

from numpy.typing import ArrayLike

from nngp_core import _checks, _display
from nngp_core._errors import Refusal
from nngp_core.kernels.algebra import ComposableKernel
from nngp_core.layers.finite import passes, sampling
from nngp_core.layers.flatten import Flatten
from nngp_core.layers.infinite import matrices
from nngp_core.layers.layer import Layer, Place, Signal, StackRefusal, describe, input_signal, spell
from nngp_core.typing import Array, Seed


class Stack(NamedTuple):
    """A network's layers, checked against some inputs."""

    layers: tuple[Layer, ...]
    #: What comes out of the last layer.
    signal: Signal
    #: (n, *sides, channels)
    x: Array


class BaseNetwork(ABC):
    """One description of a network, which gives its infinite-width kernels and its finite draws."""

    @property
    def kernel(self) -> ComposableKernel:
        """The NNGP kernel K(x, x′) = E[f(x) f(x′)], over initialisations, at infinite width.

        `kernel(x, x2)` is (n, m) for n and m inputs, `kernel(x)` is (n, n), and `kernel.diag(x)`
        is (n,). Kernels can be added, multiplied, and given to a `GaussianProcess`.
        """
        return _NetworkKernel(self, "kernel")

    @property
    def ntk(self) -> ComposableKernel:
        """The neural tangent kernel Θ(x, x′) = Σ ∂f(x)/∂θ ∂f(x′)/∂θ, at infinite width.

        The sum is over all parameters θ, each weighted by its learning rate. `ntk(x, x2)` is
        (n, m), `ntk(x)` is (n, n), and `ntk.diag(x)` is (n,).
        """
        return _NetworkKernel(self, "ntk")

    def correlation(self, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
        """Return k(x, x′) / √(k(x, x) k(x′, x′)), also where the kernel itself overflows.

        An input with no variance has correlation 1 with other such inputs and 0 with the rest.
        """
        return self._matrix("correlation", x, x2)

    def sample_finite(
        self, x: ArrayLike, width: int = 1000, networks: int = 20, rng: Seed = None
    ) -> Array:
        """Return the outputs of random networks with `width` units or channels: (networks, n)."""
        return sampling.simulate(
            *self._finite_stack(x), width, networks, rng, sampling.only_outputs
        )

    def _repr_html_(self) -> str:
        title = repr(self) if hasattr(self, "depth") else type(self).__name__
        return _display.table(title, _display.repeats(list(map(repr, self._layers()))))

    @abstractmethod
    def _layers(self) -> tuple[Layer, ...]: ...

    @abstractmethod
    def _inputs(self, name: str, value: ArrayLike) -> Array:
        """Return the argument `name` as an array of shape (n, *sides, channels)."""

    def _stack(self, x: ArrayLike, *, any_output: bool = False) -> Stack:
        """Return the layers, unless the theory fails for them on inputs like `x`."""
        x, layers = self._inputs("x", x), self._layers()
        signal = describe(layers, input_signal(x.shape))
        if signal.sides and not any_output:
            raise StackRefusal(
                f"it is the last, and gives {spell(signal.sides)} positions for each input, not "
                "one vector",
                "end with Flatten() or GlobalAveragePool(), and then Dense()",
                (Place("layer", len(layers), layers[-1]._name),),
            )
        return Stack(layers, signal, x)

    def _finite_stack(self, x: ArrayLike) -> Stack:
        """Return the same, unless a finite network would have no output."""
        stack = self._stack(x)
        passes.require_outputs(stack.signal)
        return stack

    def _more_inputs(self, name: str, value: ArrayLike, x: Array) -> Array:
        """Return the argument `name` as inputs of the same shape as those of `x`."""
        more = self._inputs(name, value)
        if more.shape[1:] == x.shape[1:]:
            return more
        cure = _checks.one_row_advice(name, more, x) or _checks.one_row_advice("x", x, more)
        if more.ndim == x.ndim == 2:
            raise Refusal(f"x has {x.shape[1]} columns but {name} has {more.shape[1]}{cure}")
        first, second = spell(x.shape[1:]), spell(more.shape[1:])
        raise Refusal(f"the inputs of x are {first} but those of {name} are {second}{cure}")

    def _matrix(self, quantity: matrices.Quantity, x: ArrayLike, x2: ArrayLike | None) -> Array:
        layers, signal, x = self._stack(x)
        x2 = None if x2 is None else self._more_inputs("x2", x2, x)
        if isinstance(layers[0], Flatten):  # One matrix product is faster than a sum over pixels.
            x, x2 = x.reshape(len(x), -1), None if x2 is None else x2.reshape(len(x2), -1)
        return matrices.matrix(layers, signal.crossed, quantity, x, x2)


@dataclass(frozen=True)
class _NetworkKernel(ComposableKernel):
    """A network's `kernel`, K(x, x′) = E[f(x) f(x′)], or its `ntk`, Θ(x, x′) = ∇f(x) · ∇f(x′).

    Called with n inputs `x` and m inputs `x2` it returns an (n, m) matrix, and with `x` alone an
    (n, n) one. `diag(x)` returns that diagonal, of shape (n,).
    """

    network: BaseNetwork
    view: Literal["kernel", "ntk"]

    def __call__(self, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
        return self.network._matrix(self.view, x, x2)

    def diag(self, x: ArrayLike) -> Array:
        layers, signal, x = self.network._stack(x)
        return matrices.diagonal(layers, signal.crossed, self.view, x)

    def __repr__(self) -> str:
        return f"{self.network!r}.{self.view}"

    def __reduce__(self) -> tuple[object, ...]:
        return getattr, (self.network, self.view)


def require_network(network: object) -> None:
    """Raise unless this is a `Network`, a `ConvNetwork` or a `Sequential`."""
    if not isinstance(network, BaseNetwork):
        kind = type(network).__name__
        raise TypeError(f"network must be a Network, a ConvNetwork or a Sequential, not {kind}")
