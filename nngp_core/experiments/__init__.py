"""Hold finite networks and Monte Carlo against the theory, with a standard error on everything.

>>> from nngp_core import Network
>>> net, x = Network(), [1.0, 1.5]
>>> observed = sample_covariance(net.sample_finite(x, width=100, networks=2000, rng=0))
>>> bool(abs(observed.z_score(net.kernel(x))).max() < 3)
True
"""

from nngp_core import _pickling
from nngp_core.experiments.convergence import KernelErrors, kernel_errors
from nngp_core.experiments.histogram import output_histogram
from nngp_core.experiments.kurtosis import measured_kurtosis, predicted_kurtosis
from nngp_core.experiments.last_hidden_layer import HiddenUnit, hidden_unit
from nngp_core.experiments.layer_check import LayerCheck, check_layer
from nngp_core.experiments.one_network import Units, sample_units
from nngp_core.experiments.outline import ellipse
from nngp_core.experiments.statistics import (
    Estimate,
    sample_covariance,
    sample_kurtosis,
    sample_mean,
    sample_rms,
)
from nngp_core.experiments.stein import sampled_covariance_with

__all__ = [
    "Estimate",
    "HiddenUnit",
    "KernelErrors",
    "LayerCheck",
    "Units",
    "check_layer",
    "ellipse",
    "hidden_unit",
    "kernel_errors",
    "measured_kurtosis",
    "output_histogram",
    "predicted_kurtosis",
    "sample_covariance",
    "sample_kurtosis",
    "sample_mean",
    "sample_rms",
    "sample_units",
    "sampled_covariance_with",
]

_pickling.by_public_names(__name__)
