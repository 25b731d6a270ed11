"""Exact kernels, Gaussian processes and activation moments of infinitely wide networks."""

from nngp_core._gaussian_process import GaussianProcess, Posterior

__all__ = ["GaussianProcess", "Posterior"]
