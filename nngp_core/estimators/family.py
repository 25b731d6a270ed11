"""The kernels that tuning chooses among, and their derivatives."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nngp_core._errors import Refusal
from nngp_core.activations import erf, tanh
from nngp_core.activations.pairs import Products
from nngp_core.kernels.base import Kernel, is_kernel
from nngp_core.kernels.rbf import RBF
from nngp_core.layers.base_network import _NetworkKernel, require_network
from nngp_core.layers.infinite.reverse_mode import Partials, partials
from nngp_core.layers.network import Network
from nngp_core.torch import Twin
from nngp_core.typing import Array

#: The arguments of an estimator that say which kernel it has.
ARGUMENTS = ("depth", "activation", "sigma_w", "sigma_b", "network", "kernel")


@dataclass(frozen=True)
class Family:
    """A `base` kernel and, if it is that of a `Network`, the same at other depths and σs."""

    base: Kernel

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Family":
        """Return the family of the one kernel that an estimator's arguments describe."""
        depth, *others, network, kernel = (arguments[name] for name in ARGUMENTS)
        if is_kernel(kernel):
            if network is not None:
                raise Refusal("give network or a kernel of your own, not both")
            return cls(kernel)
        if not isinstance(kernel, str) or kernel not in ("nngp", "ntk"):
            fault = Refusal if isinstance(kernel, str) else TypeError
            raise fault(f'kernel must be "nngp", "ntk" or a kernel, not {kernel!r}')
        if network is None:
            network = Network(1 if depth is None else depth, *others)
        require_network(network)
        return cls(network.ntk if kernel == "ntk" else network.kernel)

    @property
    def network(self) -> Any:
        """The network whose kernel or NTK it is, or None."""
        return self.base.network if isinstance(self.base, _NetworkKernel) else None

    @property
    def is_plain_network(self) -> bool:
        """Whether it is a `Network`, to which depth, σ_ω and σ_β apply."""
        return isinstance(self.network, Network)

    @property
    def has_partials(self) -> bool:
        """Whether the kernel depends on rows through their inner products alone."""
        if isinstance(self.network, Twin) and self.network._takes_rows_as_images:
            return False
        return self.network is not None or isinstance(self.base, RBF)

    @property
    def given(self) -> tuple[int, float, float]:
        """The network's own depth, σ_ω and σ_β; zeros if it has none."""
        depth, sigma_w, sigma_b = (
            getattr(self.network, name, 0) for name in ("depth", "sigma_w", "sigma_b")
        )
        return depth, sigma_w, sigma_b

    def kernel(self, depth: int, sigma_w: float, sigma_b: float) -> Kernel:
        """Return the member with these settings, where they apply."""
        if not (depth and self.is_plain_network):
            return self.base
        return self._of(Network(depth, self.network.activation, sigma_w, sigma_b))

    def partials(self, depth: int, sigma_w: float, sigma_b: float, x: Array) -> Partials:
        """Return the member's matrix k(x, x) with its derivatives."""
        kernel = self.kernel(depth, sigma_w, sigma_b)
        if isinstance(kernel, _NetworkKernel):
            return partials(kernel.network, x, ntk=self._is_ntk)
        assert isinstance(kernel, RBF)
        value, no_sigmas = kernel(x), np.empty((0, len(x), len(x)))
        slope = value / kernel.length_scale**2
        return Partials(x, x, value, slope, -slope, no_sigmas, no_sigmas)

    def for_searching(self) -> "Family":
        """Return a family that has nearly the same optimum, and may be much faster."""
        if self.is_plain_network and isinstance(self.network.activation, tanh.Tanh | tanh.Sigmoid):
            stand_in = _ErfLike(self.network.activation._scale)
            return Family(self._of(replace(self.network, activation=stand_in)))
        return self

    @property
    def _is_ntk(self) -> bool:
        return bool(self.base != self.network.kernel)

    def _of(self, network: Network) -> Kernel:
        return network.ntk if self._is_ntk else network.kernel


@dataclass(frozen=True, repr=False)
class _ErfLike(tanh.Tanh):
    """tanh or the sigmoid, but in pair expectations one error function: within 0.03 of it."""

    _scale: float = 1.0

    def _products(self, sd: Array) -> Products:
        return erf.ErfSum(1 - self._scale, [self._scale], [0.86 * self._scale], sd)
