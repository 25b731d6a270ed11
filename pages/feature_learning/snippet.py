"""The snippets of the views in which a network learns points on a line."""

import textwrap
from collections.abc import Callable

from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.feature_learning import line, measures
from pages.feature_learning.lesson import WIDTH
from pages.feature_learning.line import READ_AT, Task

_QUOTED: dict[str, list[Callable[..., object]]] = {
    "units": [measures.share_at_data],
    "kernel": [measures.own_kernel, measures.change],
}
_FUNCTION = f"""
print("mean field", limit.outputs[-1, {READ_AT}], "±", limit.standard_error[-1, {READ_AT}])
print("NTK", gradient_flow(net, x, y, grid, times[-1]).mean[{READ_AT}])
mean = sample_mean(real.outputs(grid)[:, {READ_AT}])"""
_UNITS = """
start, now = share_at_data(limit.weights[..., 0], limit.biases, limit.output_weights, x)[[0, -1]]
print("at the start", start, "mean field", now)
(w, beta), (a, _) = real.parameters()
mean = sample_mean(share_at_data(w[:, 0], beta, a[..., 0], x))"""
_KERNEL = """
print("mean field", change(limit.kernel[0], limit.kernel[-1]))
before, after = (own_kernel(net, w[:, 0], b, grid) for w, b in (first, real.parameters()[0]))
mean = sample_mean(change(before, after))"""


def snippet(settings: Settings, task: Task, row: int) -> str:
    """Return Python that prints the numbers of the limit and of real networks."""
    view, net = settings.view, task.network
    times = textwrap.fill(f"times = {list(task.times[: row + 1])}", 88, subsequent_indent="    ")
    first = "first = real.parameters()[0]\n" * (view == "kernel")
    ending = {"function": _FUNCTION, "units": _UNITS, "kernel": _KERNEL}[view]
    return f"""
import numpy as np
{snippets.imports(settings, "Network")}
from nngp_core.experiments import sample_mean
from nngp_core.training import Trainer, {"gradient_flow, " * (view == "function")}mean_field

{snippets.quoted(*_QUOTED.get(view, []))}
{snippets.columns(task.points)}
net = Network(1, {snippets.activation(settings)}, sigma_w={net.sigma_w}, sigma_b={net.sigma_b})
grid = np.linspace(-3, 3, {len(line.GRID)})
# A step ends at each stop of the slider.
{times}

limit = mean_field(net, x, y, grid, times, richness={task.richness}, particles={line.PARTICLES[-1]})
real = Trainer(net, x, y, {settings[WIDTH]}, networks={line.NETWORKS}, rng={settings[SEED]}, \
richness={task.richness},
               relative_step={line.RELATIVE_STEP}, tolerance={line.TOLERANCE})
{first}*_, reached = real.through(times, max_steps={line.MOST_STEPS})
{ending}
{snippets.measured("real networks", "mean")}
"""
