"""The snippets of /training."""

import math
import textwrap

from nngp_dashboard.page.controls import PointList
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.training import descent
from pages.training.lesson import NOISE, TIME
from pages.training.scene import GRID, jitter, read_at

_WITH_REAL = """from nngp_core.experiments import sample_mean
from nngp_core.training import Trainer, gradient_flow"""


def snippet(settings: Settings, points: PointList, width: int | None) -> str:
    """Return Python that prints the numbers of the theory, and of real networks of any `width`."""
    time = "np.inf" if settings[TIME] == math.inf else settings[TIME]
    added = jitter(settings.network, points, settings[NOISE])
    variance = f"{settings[NOISE]}**2" + f" + {added}" * bool(added)
    return f"""
import numpy as np
{snippets.imports(settings, "GaussianProcess", "Network")}
{_WITH_REAL if width else "from nngp_core.training import gradient_flow"}

{snippets.columns(points)}
net = {snippets.network(settings)}
at = [{round(GRID[read_at(settings)], 1):zg}]

trained = gradient_flow(net, x, y, at, time={time})
print("trained mean", trained.mean[0])
print("trained sd", np.sqrt(trained.variance[0]))

posterior = GaussianProcess(net.kernel, noise_variance={variance}).condition(x, y)
print("Bayesian mean", posterior.mean(at)[0])
print("Bayesian sd", np.sqrt(posterior.variance(at)[0]))
{_real(settings, len(points), width) if width else ""}"""


def _real(settings: Settings, examples: int, width: int) -> str:
    time = settings[TIME]
    stops = " ".join(f"{t:g}," for t in TIME.stops if t < time)
    times = textwrap.fill(
        f"times = [{stops} {time}]".replace("[ ", "["), 88, subsequent_indent="    "
    )
    return f"""
# A step ends at each stop of the slider.
{times.replace("inf", "np.inf")}
real = Trainer(net, x, y, {width}, networks={descent.NETWORKS}, rng={settings[SEED]}, \
relative_step={descent.RELATIVE_STEP}, tolerance={descent.TOLERANCE})
*_, reached = real.through(times, max_steps={descent.effort(settings.network, examples, width)[1]})
mean = sample_mean(real.outputs(at))
{snippets.measured("mean of the real networks", "mean", "0")}
"""
