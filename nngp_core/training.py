"""Training by gradient descent: infinitely wide networks in closed form, and real ones."""

from nngp_core._own_kernels import FiniteKernels, finite_kernels

__all__ = ["FiniteKernels", "finite_kernels"]
