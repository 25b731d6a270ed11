"""scikit-learn estimators whose model is the Gaussian process of an infinitely wide network."""

from nngp_core import _extras, _pickling

_extras.require("sklearn")

# ruff: noqa: E402
from nngp_core.estimators.classifier import NNGPClassifier
from nngp_core.estimators.network_kernel import NetworkKernel
from nngp_core.estimators.regressor import NNGPRegressor

__all__ = ["NNGPClassifier", "NNGPRegressor", "NetworkKernel"]

_pickling.by_public_names(__name__)
