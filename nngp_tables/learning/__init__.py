"""From typed columns to a model and its scores.

a `Problem` → a matrix (`encoding`, `gaps`) → a `model` → its `prediction`, its `Comparison` with
rivals, and the file in which it is `saved`.
"""

from nngp_tables.learning import model, prediction, saved
from nngp_tables.learning.answers import LEVEL, Values
from nngp_tables.learning.baselines import LINEAR, RBF_PROCESS, TREES
from nngp_tables.learning.comparison import FEWEST_ROWS, NNGP, Comparison, compare, split
from nngp_tables.learning.model import TuningReport
from nngp_tables.learning.prediction import Predictions
from nngp_tables.learning.problem import Problem, likely_target, pose, read_alike
from nngp_tables.learning.slices import Slice

__all__ = [
    "FEWEST_ROWS",
    "LEVEL",
    "LINEAR",
    "NNGP",
    "RBF_PROCESS",
    "TREES",
    "Comparison",
    "Predictions",
    "Problem",
    "Slice",
    "TuningReport",
    "Values",
    "compare",
    "likely_target",
    "model",
    "pose",
    "prediction",
    "read_alike",
    "saved",
    "split",
]
