"""A network's kernel or NTK in the form that scikit-learn's own kernel methods take."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.gaussian_process import kernels

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core.estimators.nested import NestedParameters
from nngp_core.kernels.base import Kernel
from nngp_core.layers.base_network import BaseNetwork, require_network
from nngp_core.layers.infinite import reverse_mode
from nngp_core.layers.sequential import Sequential
from nngp_core.torch import Twin
from nngp_core.typing import Array

Bounds: TypeAlias = tuple[float, float] | Literal["fixed"]

_SIGMAS = ("sigma_b", "sigma_w")  # scikit-learn orders hyperparameters by name


class NetworkKernel(NestedParameters, kernels.Kernel):  # type: ignore[misc]
    """`network.kernel`, or with `ntk=True` `network.ntk`, as a scikit-learn `Kernel`.

    Its hyperparameters are `sigma_w` and `sigma_b`. For a `Network` they start at its own; for a
    `Sequential` they are factors on those of every layer, and start at 1. One that is 0 stays so.

    >>> from nngp_core import Network
    >>> from sklearn.gaussian_process import GaussianProcessRegressor
    >>> kernel = NetworkKernel(Network(depth=3)) + kernels.WhiteKernel(0.1)
    >>> model = GaussianProcessRegressor(kernel)
    """

    def __init__(
        self,
        network: BaseNetwork,
        sigma_w: float | None = None,
        sigma_b: float | None = None,
        *,
        ntk: bool = False,
        sigma_w_bounds: Bounds = (1e-2, 1e2),
        sigma_b_bounds: Bounds = (1e-3, 1e2),
    ) -> None:
        require_network(network)
        self.network = network
        self.sigma_w = sigma_w
        self.sigma_b = sigma_b
        self.ntk = ntk
        self.sigma_w_bounds = sigma_w_bounds
        self.sigma_b_bounds = sigma_b_bounds

    @property
    def hyperparameter_sigma_w(self) -> Any:
        """σ_ω, as scikit-learn describes what it may tune."""
        return self._hyperparameter("sigma_w")

    @property
    def hyperparameter_sigma_b(self) -> Any:
        """σ_β, likewise."""
        return self._hyperparameter("sigma_b")

    @property
    def theta(self) -> Array:
        """The logarithms of those of σ_β and σ_ω, in that order, that are not fixed."""
        return np.log([self._sigma(name) for name in self._tuned])

    @theta.setter
    def theta(self, theta: Array) -> None:
        self.set_params(**dict(zip(self._tuned, np.exp(theta).tolist(), strict=True)))

    def __call__(
        self, X: ArrayLike, Y: ArrayLike | None = None, eval_gradient: bool = False
    ) -> Array | tuple[Array, Array]:
        """Return k(X, Y), and if asked its gradient in `theta`, of shape (n, n, len(theta))."""
        if not eval_gradient:
            return self._kernel()(_rows(X), None if Y is None else _rows(Y))
        if Y is not None:
            raise Refusal("the gradient is that of k(X, X); leave out Y")
        if not (tuned := self._tuned):
            return (value := self._kernel()(_rows(X))), np.empty((*value.shape, 0))
        partials = reverse_mode.partials(self._network(), _rows(X), ntk=self.ntk)
        slopes = partials.log_sigmas[[("sigma_w", "sigma_b").index(name) for name in tuned]]
        return partials.value, np.moveaxis(slopes, 0, -1)

    def diag(self, X: ArrayLike) -> Array:
        """Return k(xᵢ, xᵢ), of shape (n,)."""
        return self._kernel().diag(_rows(X))

    def is_stationary(self) -> bool:
        """Return False: a network's kernel depends on where the inputs are."""
        return False

    def __repr__(self) -> str:
        return f"NetworkKernel({self._network()!r}{', ntk=True' * self.ntk})"

    @property
    def _tuned(self) -> list[str]:
        return [name for name in _SIGMAS if not self._hyperparameter(name).fixed]

    def _sigma(self, name: str) -> float:
        given = getattr(self, name)
        return _checks.non_negative(
            name, getattr(self.network, name, 1.0) if given is None else given
        )

    def _hyperparameter(self, name: str) -> Any:
        bounds = getattr(self, f"{name}_bounds") if self._sigma(name) else "fixed"
        return kernels.Hyperparameter(name, "numeric", bounds)

    def _network(self) -> BaseNetwork:
        sigmas = {name: self._sigma(name) for name in _SIGMAS}
        if isinstance(self.network, Sequential | Twin):
            return self.network._rescaled(sigmas["sigma_w"], sigmas["sigma_b"])
        recipe: Any = self.network
        return cast(BaseNetwork, replace(recipe, **sigmas))

    def _kernel(self) -> Kernel:
        network = self._network()
        return network.ntk if self.ntk else network.kernel


def _rows(X: ArrayLike) -> Array:
    """Return `X` as a table. To scikit-learn a vector is one row, not one feature."""
    return np.atleast_2d(_checks.finite_array("X", X))
