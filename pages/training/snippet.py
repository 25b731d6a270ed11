"""The snippets of /training."""

import math

from nngp_dashboard.page.controls import PointList
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.training import descent
from pages.training.lesson import NOISE, TIME
from pages.training.scene import GRID, jitter, read_at

_FUNCTIONS = {
    "Bayes ± 2 sd": snippets.band("grid", "bayes_mean", "bayes_sd"),
    "trained ± 2 sd": snippets.band("grid", "trained.mean", "trained_sd"),
    "Bayes": "grid, bayes_mean",
    "infinite width*": "grid, trained.mean",
    "real*": "grid, outputs.T",
    "data": "x, y",
}
_LOSSES = {
    "infinite width*": "stops, np.mean((flow.mean - y) ** 2 + flow.variance, axis=1) / 2",
    "real networks": "reached[logged], losses[logged]",
}
_SPREADS = {"Bayes*": "grid, bayes_sd", "infinite width*": "grid, trained_sd"}


def snippet(settings: Settings, points: PointList, width: int | None) -> Snippet:
    """Return Python that computes the theory, and trains real networks of any `width`."""
    added = jitter(settings.network, points, settings[NOISE])
    variance, at = f"{settings[NOISE]}**2" + f" + {added}" * bool(added), read_at(settings)
    code = f"""
{snippets.columns(points)}
net = {snippets.network(settings)}
grid, at = np.linspace(-3, 3, {len(GRID)}), {at}  # x = {round(GRID[at], 1):zg}
time = {"np.inf" if settings[TIME] == math.inf else settings[TIME]}

trained = gradient_flow(net, x, y, grid, time)
trained_sd = np.sqrt(trained.variance)
print("trained mean", trained.mean[at], "sd", trained_sd[at])

posterior = GaussianProcess(net.kernel, noise_variance={variance}).condition(x, y)
bayes_mean, bayes_sd = posterior.mean(grid), np.sqrt(posterior.variance(grid))
print("Bayesian mean", bayes_mean[at], "sd", bayes_sd[at])
"""
    if settings.view != "descent":
        return Snippet(code, [_FUNCTIONS, _SPREADS])
    code += f"""
{snippets.listed("stops", TIME.stops[1:-1])}
flow = gradient_flow(net, x, y, x, stops)
{_real(settings, len(points), width) if width else ""}"""
    return Snippet(code, [_FUNCTIONS, _LOSSES])


def _real(settings: Settings, examples: int, width: int) -> str:
    most = descent.effort(settings.network, examples, width)[1]
    return f"""
real = Trainer(net, x, y, {width}, networks={descent.NETWORKS}, rng={settings[SEED]}, \
relative_step={descent.RELATIVE_STEP}, tolerance={descent.TOLERANCE})
times = [*(stop for stop in stops if stop < time), time]  # A step ends at each.
course = [(now, real.loss.copy()) for now in real.through(times, max_steps={most})]
reached, losses = map(np.array, zip(*course))
logged, outputs = (reached > 0) & (reached < np.inf), real.outputs(grid)
mean = sample_mean(outputs)
{snippets.measured("mean of the real networks", "mean", "at")}
"""
