"""The snippets of the views in which a network learns points on a line."""

from nngp_dashboard.figures.matplotlib_code import Plot
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.feature_learning import line, measures
from pages.feature_learning.lesson import WIDTH
from pages.feature_learning.line import READ_AT, Task


def snippet(settings: Settings, task: Task, row: int) -> Snippet:
    """Return Python that follows the limit and real networks to the time of this row."""
    view, net = settings.view, task.network
    work, plots = {"function": _function, "units": _units, "kernel": _kernel}[view](task)
    code = f"""
{snippets.columns(task.points)}
net = Network(1, {snippets.activation(settings)}, sigma_w={net.sigma_w}, sigma_b={net.sigma_b})
grid = np.linspace(-3, 3, {len(line.GRID)})
# A step ends at each stop of the slider.
{snippets.listed("times", task.times if view == "function" else task.times[: row + 1])}
now = {row}  # t = {task.times[row]:g}

limit = mean_field(net, x, y, grid, times, richness={task.richness}, particles={line.PARTICLES[-1]})
real = Trainer(
    net, x, y, {settings[WIDTH]}, networks={line.NETWORKS}, rng={settings[SEED]}, \
richness={task.richness}, relative_step={line.RELATIVE_STEP}, tolerance={line.TOLERANCE}
)
{work}
{snippets.measured("real networks", "mean")}
"""
    return Snippet(code, plots)


def _function(_: Task) -> tuple[str, list[Plot]]:
    code = f"""\
course = [
    (time, real.loss.copy(), real.outputs(grid))
    for time in real.through(times, max_steps={line.MOST_STEPS})
]
reached, losses, outputs = map(np.array, zip(*course))
lazy = gradient_flow(net, x, y, grid, times).mean
lazy_loss = np.mean((gradient_flow(net, x, y, x, times).mean - y) ** 2, axis=1) / 2

at = {READ_AT}  # x = {line.GRID[READ_AT]:g}
print("mean field", limit.outputs[now, at], "±", limit.standard_error[now, at])
print("NTK", lazy[now, at])
mean = sample_mean(outputs[now, :, at])"""
    functions = {
        "mean field": "grid, limit.outputs[now]",
        "NTK": "grid, lazy[now]",
        "real*": "grid, outputs[now].T",
        "data": "x, y",
    }
    losses = {
        "mean field": "times[1:], limit.loss[1:]",
        "NTK": "times[1:], lazy_loss[1:]",
        "real": "reached[1:], losses[1:]",
    }
    return code, [functions, losses]


def _units(task: Task) -> tuple[str, list[Plot]]:
    code = f'''\
*_, reached = real.through(times, max_steps={line.MOST_STEPS})


{snippets.quoted(measures.share_at_data)}

def kinks(w, beta, a):
    """Return each unit's kink and strength. One with no input weight has its kink far away."""
    return np.divide(-beta, w, out=np.full_like(w, 1e9), where=w != 0), np.abs(a * w)


def shares(units):
    places, strengths = kinks(*units)
    return np.histogram(places, edges, weights=strengths)[0] / (strengths.sum() or 1)


# Units a φ(w x + β), as rows of w, β and a.
start, end = np.stack([limit.weights[..., 0], limit.biases, limit.output_weights], 1)[[0, now]]
(w, beta), (a, _) = real.parameters()
networks = np.stack([w[:, 0], beta, a[..., 0]], axis=1)
edges = np.linspace(-3.1, 3.1, 32)
centres, found = (edges[1:] + edges[:-1]) / 2, sample_mean([*map(shares, networks)])
some = np.arange(end.shape[1]) % (end.shape[1] // 8) < 64

print("at the start", share_at_data(*start, x), "mean field", share_at_data(*end, x))
mean = sample_mean([share_at_data(*units, x) for units in networks])'''
    particles = {
        "at the start": "*kinks(*start[:, some])",
        "at t*": "*kinks(*end[:, some])",
        "examples": f"x, 0 * x + {(task.network.sigma_w**2 or 1.0) / 30:.5g}",
    }
    shares = {
        "mean field": "centres, shares(end)",
        "at the start": "centres, shares(start)",
        "real*": "centres, found.value, found.standard_error",
        "examples": "x, 0 * x",
    }
    return code, [particles, shares]


def _kernel(_: Task) -> tuple[str, list[Plot]]:
    code = f"""\
first = real.parameters()[0]
*_, reached = real.through(times, max_steps={line.MOST_STEPS})


{snippets.quoted(measures.own_kernel, measures.change)}

def correlation(kernel):
    sd = np.sqrt(kernel.diagonal() + 1e-300)
    return kernel / sd[:, None] / sd


before, after = (own_kernel(net, w[:, 0], b, grid) for w, b in (first, real.parameters()[0]))
print("mean field", change(limit.kernel[0], limit.kernel[now]))
mean = sample_mean(change(before, after))"""
    return code, [
        {"correlation": f"grid, grid, correlation({kernel})", "examples": "x, x"}
        for kernel in ("net.kernel(grid)", "limit.kernel[now]", "after[0]")
    ]
