"""The snippet of /double-descent."""

from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.double_descent import curves
from pages.double_descent.curves import Task
from pages.double_descent.lesson import NOISE

_ERRORS = """print("predicted", theory.test_error[0, 0])
print("measured", real.test_error[0, 0], "±", real.standard_error.test_error[0, 0])
print("NNGP", random_feature_curve(widths=[math.inf], **task).test_error[0, 0])
"""
_WEIGHTS = """print("predicted", math.sqrt(theory.squared_weights[0, 0]))
size = math.sqrt(real.squared_weights[0, 0])
print("measured", size, "±", real.standard_error.squared_weights[0, 0] / (2 * size or 1))
print("smallest eigenvalue", real.smallest_eigenvalue[0, 0])
"""


def snippet(settings: Settings, task: Task) -> str:
    """Return Python that prints the numbers at the chosen width and number of examples."""
    net, why = task.network, settings.view == "why"
    return f"""
import math
{snippets.imports(settings, "Network")}
from nngp_core.spectrum import random_feature_curve, sampled_random_feature_curve

net = Network(1, {snippets.activation(settings)}, sigma_w={net.sigma_w}, sigma_b={net.sigma_b})
task = dict(
    network=net,
    dimensions={task.dimensions},
    amplitudes={list(task.amplitudes)},  # of the polynomials of degree 0, 1, … in the first input
    sizes={list(task.sizes)},
    ridge={task.ridge},
    noise_variance={settings[NOISE]}**2,
)
theory = random_feature_curve(widths={list(task.widths)}, **task)
real = sampled_random_feature_curve(widths={list(task.widths)}, trials={curves.TRIALS[-1]}, \
rng={settings[SEED]}, **task)

{_WEIGHTS if why else _ERRORS}"""
