"""Exact kernels, Gaussian processes and activation moments of infinitely wide networks."""

from nngp_core import _old_names, _pickling
from nngp_core._errors import Refusal
from nngp_core.activations.base import Activation
from nngp_core.activations.catalogue import ACTIVATIONS, activation
from nngp_core.activations.custom import SmoothActivation
from nngp_core.activations.moments import Mixture, Moments, SampledMoments
from nngp_core.activations.piecewise import PiecewiseLinear
from nngp_core.gp.gaussian_process import GaussianProcess
from nngp_core.gp.posterior import Posterior
from nngp_core.layers.network import ConvNetwork, Network

__version__ = "0.3.0"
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
    "Refusal",
    "SampledMoments",
    "SmoothActivation",
    "activation",
]

_pickling.by_public_names(__name__)
_old_names.register()
