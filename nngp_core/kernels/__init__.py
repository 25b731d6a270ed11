"""What a kernel must offer, the usual one to compare with, and what `+`, `*` and `**` return."""

from nngp_core import _pickling
from nngp_core.kernels.algebra import Power, Product, Sum
from nngp_core.kernels.base import Kernel
from nngp_core.kernels.rbf import RBF

__all__ = ["RBF", "Kernel", "Power", "Product", "Sum"]

_pickling.by_public_names(__name__)
