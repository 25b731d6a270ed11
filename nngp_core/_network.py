"""One description of a network, which gives its infinite-width kernels and its finite draws."""

from collections import deque
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, _finite, _matrices
from nngp_core._activations import catalogue
from nngp_core._activations.base import Activation
from nngp_core._kernel import Kernel
from nngp_core._types import Array, Seed


@dataclass(frozen=True, init=False)
class Network:
    """A fully connected network with `depth` hidden layers, one output, and random parameters.

    In every layer the weights are N(0, sigma_w² / fan-in) and the biases N(0, sigma_b²). Inputs
    have shape (n,) or (n, d).

    >>> Network(depth=1, activation="relu", sigma_w=1.0, sigma_b=0.5).kernel([0, 1]).round(4)
    array([[0.375 , 0.4414],
           [0.4414, 0.875 ]])
    """

    depth: int
    activation: Activation
    sigma_w: float
    sigma_b: float

    def __init__(
        self,
        depth: int = 1,
        activation: catalogue.ActivationLike = "relu",
        sigma_w: float = 1.0,
        sigma_b: float = 0.5,
    ) -> None:
        vars(self).update(
            depth=_checks.count("depth", depth),
            activation=catalogue.activation(activation),
            sigma_w=_checks.non_negative("sigma_w", sigma_w),
            sigma_b=_checks.non_negative("sigma_b", sigma_b),
        )

    @property
    def kernel(self) -> Kernel:
        """The covariance of the outputs at infinite width: `kernel(x, x2)` and `kernel.diag(x)`.

        K⁰ = σ_b² + σ_w² x·x′/d, then `depth` times K′ = σ_b² + σ_w² E[φ(u)φ(v)], (u, v) ~ N(0, K).
        """
        return _NetworkKernel(self, "kernel")

    @property
    def ntk(self) -> Kernel:
        """The neural tangent kernel: `ntk(x, x2)` and `ntk.diag(x)`.

        Θ⁰ = K⁰, then `depth` times Θ′ = K′ + σ_w² E[φ′(u)φ′(v)] Θ.
        """
        return _NetworkKernel(self, "ntk")

    def correlation(self, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
        """Return k(x, x′) / √(k(x, x) k(x′, x′)), also where the kernel itself overflows.

        A point with no variance has correlation 1 with other such points and 0 with the rest.
        """
        return _matrices.matrix(self, "correlation", x, x2)

    def sample_finite(
        self, x: ArrayLike, width: int = 1000, networks: int = 20, rng: Seed = None
    ) -> Array:
        """Return the outputs of random networks with `width` units a layer: (networks, n)."""
        return _finite.simulate(
            self, x, width, networks, rng, lambda layers: deque(layers, maxlen=1)[0][..., 0]
        )

    def sample_layers(
        self, x: ArrayLike, width: int = 1000, networks: int = 20, rng: Seed = None
    ) -> Array:
        """Return the preactivation of each layer's first unit: (networks, depth + 1, n).

        The last layer is the output, and equals `sample_finite` with the same arguments.
        """
        return _finite.simulate(
            self,
            x,
            width,
            networks,
            rng,
            lambda layers: np.stack([z[..., 0].copy() for z in layers], axis=1),
        )


@dataclass(frozen=True)
class _NetworkKernel:
    network: Network
    view: Literal["kernel", "ntk"]

    def __call__(self, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
        return _matrices.matrix(self.network, self.view, x, x2)

    def diag(self, x: ArrayLike) -> Array:
        return _matrices.diagonal(self.network, self.view, x)

    def __repr__(self) -> str:
        return f"{self.network!r}.{self.view}"
