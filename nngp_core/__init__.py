"""Exact kernels, Gaussian processes and activation moments of infinitely wide networks."""
