"""Exact kernels, Gaussian processes and activation moments of infinitely wide networks."""

from nngp_core._activations.base import Activation
from nngp_core._activations.catalogue import ACTIVATIONS, activation
from nngp_core._activations.custom import SmoothActivation
from nngp_core._activations.moments import Mixture, Moments, SampledMoments
from nngp_core._activations.piecewise import PiecewiseLinear
from nngp_core._conv.network import ConvNetwork
from nngp_core._gaussian_process import GaussianProcess, Posterior
from nngp_core._network import Network

__all__ = [
    "ACTIVATIONS",
    "Activation",
    "ConvNetwork",
    "GaussianProcess",
    "Mixture",
    "Moments",
    "Network",
    "PiecewiseLinear",
    "Posterior",
    "SampledMoments",
    "SmoothActivation",
    "activation",
]
