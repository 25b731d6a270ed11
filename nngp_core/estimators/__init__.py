"""scikit-learn estimators whose model is the Gaussian process of an infinitely wide network."""

from nngp_core import _pickling
from nngp_core.estimators.classifier import NNGPClassifier
from nngp_core.estimators.network_kernel import NetworkKernel
from nngp_core.estimators.regressor import NNGPRegressor

__all__ = ["NNGPClassifier", "NNGPRegressor", "NetworkKernel"]

_pickling.by_public_names(__name__)
