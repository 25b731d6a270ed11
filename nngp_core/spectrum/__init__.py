"""A kernel's eigenvalues on a circle or a sphere, and the test errors that follow from them."""

from nngp_core import _pickling
from nngp_core.spectrum.eigenvalues import circle, circle_spectrum
from nngp_core.spectrum.learning import (
    LearningCurve,
    SampledLearningCurve,
    learning_curve,
    sampled_learning_curve,
)
from nngp_core.spectrum.random_features import (
    FeatureCurve,
    SampledFeatureCurve,
    random_feature_curve,
    sampled_random_feature_curve,
)

__all__ = [
    "FeatureCurve",
    "LearningCurve",
    "SampledFeatureCurve",
    "SampledLearningCurve",
    "circle",
    "circle_spectrum",
    "learning_curve",
    "random_feature_curve",
    "sampled_learning_curve",
    "sampled_random_feature_curve",
]

_pickling.by_public_names(__name__)
