"""From typed columns to a model and its scores.

a `Problem`, less the cells that `screening` distrusts → a matrix (`encoding`, `gaps`, `training`) →
a `model` → its `prediction`, the `plausibility` of its own rows, its `Comparison` with rivals on
one of the `splits`, and the file in which it is `saved`.
"""

from nngp_tables.learning import model, prediction, saved
from nngp_tables.learning.answers import LEVEL, Values
from nngp_tables.learning.baselines import LINEAR, RBF_PROCESS, TREES
from nngp_tables.learning.comparison import NNGP, Comparison, compare
from nngp_tables.learning.model import TuningReport
from nngp_tables.learning.plausibility import Doubt, least_plausible
from nngp_tables.learning.prediction import Predictions
from nngp_tables.learning.problem import Problem, likely_target, passed_over, pose, read_alike
from nngp_tables.learning.screening import Distrusted
from nngp_tables.learning.slices import Slice
from nngp_tables.learning.splits import FEWEST_ROWS, likely_time, on_split, split

__all__ = [
    "FEWEST_ROWS",
    "LEVEL",
    "LINEAR",
    "NNGP",
    "RBF_PROCESS",
    "TREES",
    "Comparison",
    "Distrusted",
    "Doubt",
    "Predictions",
    "Problem",
    "Slice",
    "TuningReport",
    "Values",
    "compare",
    "least_plausible",
    "likely_target",
    "likely_time",
    "model",
    "on_split",
    "passed_over",
    "pose",
    "prediction",
    "read_alike",
    "saved",
    "split",
]
