"""Fit a Gaussian process to points on a plane, and picture it before and after."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from nngp_core import GaussianProcess
from nngp_core.kernels import RBF
from nngp_core.solvers import Cholesky, JitterWarning
from nngp_core.typing import Array
from nngp_dashboard.figures import regression as draw
from nngp_dashboard.figures.primitives import Axis, Figure, Trace, axis, figure
from nngp_dashboard.figures.theme import THEORY, Role
from nngp_dashboard.page.controls import PointList
from nngp_dashboard.page.scene import Reading, Snippet
from nngp_dashboard.page.settings import NOISE, SEED, Settings
from nngp_dashboard.scenes import snippets
from nngp_dashboard.scenes.observations import Observations, Scale
from nngp_dashboard.work.cache import cached

_GRID = 121
_SAMPLES = 5

# The jitter is among the readings.
warnings.filterwarnings("ignore", category=JitterWarning, module=__name__)
_ROUGH = Cholesky(loose=True)


@dataclass(frozen=True)
class Fit:
    """A process on a grid, given some points, in the data's units."""

    x: Array
    mean: Array
    sd: Array
    observed_sd: Array
    samples: Array
    points: Array
    axes: tuple[Axis, Axis]
    log_evidence: float
    jitter: float


@cached(64)
def fit(prior: GaussianProcess, data: Observations, points: PointList, seed: int) -> Fit:
    """Condition on `points`, which may have been edited from the data's own. With none, do not."""
    table = np.array(points).reshape(-1, 2)
    x_span, y_span = _covering(data.x, table[:, 0]), _covering(data.y, table[:, 1])
    x = np.linspace(*x_span, _GRID)
    grid = data.x.to_model(x)
    posterior, jitter = None, 0.0
    if points:
        inputs = data.x.to_model(table[:, 0])
        jitter = even_jitter(prior, inputs)
        prior = replace(prior, noise_variance=prior.noise_variance + jitter)
        posterior = prior.condition(inputs, data.y.to_model(table[:, 1]), solver=_ROUGH)
    process = posterior or prior
    variance = process.variance(grid)
    # Where the data leave no doubt, the root of rounding error would pass for a small sd.
    variance = np.where(variance > 1e-14 * prior.variance(grid), variance, 0.0)
    return Fit(
        x=x,
        mean=data.y.from_model(process.mean(grid)),
        sd=data.y.unit * np.sqrt(variance),
        observed_sd=data.y.unit * np.sqrt(variance + process.noise_variance),
        samples=data.y.from_model(process.sample(grid, count=_SAMPLES, rng=seed)),
        points=table,
        axes=(axis(data.x.label, x_span), axis(data.y.label, y_span)),
        log_evidence=posterior.log_evidence if posterior else 0.0,
        jitter=jitter,
    )


def even_jitter(prior: GaussianProcess, x: Array) -> float:
    """Return what to add to the noise variance at every input, if the kernel matrix is singular.

    The library's jitter follows each input's own variance. Where the data cannot be fitted, only an
    even one ends at least squares, as a slider does that takes the noise towards 0.
    """
    return prior.condition(x, np.zeros(len(x))).jitter


def prior_figure(prior: Fit, title: str) -> Figure:
    """Picture a process that has seen nothing, on an axis that follows its size."""
    band = draw.function_band(prior.x, prior.mean, prior.sd, THEORY)
    samples = draw.samples(prior.x, prior.samples, THEORY)
    return figure(band, samples, title=title, x=prior.axes[0], y=prior.axes[1]["title"]["text"])


def posterior_figure(
    fit: Fit,
    title: str,
    role: Role = THEORY,
    *,
    bands: bool = True,
    samples: bool = True,
    grow: float = 1.0,
) -> Figure:
    """Picture a posterior under its observations, by its mean and bands, its samples, or both."""
    traces: list[Trace] = []
    if bands:
        traces += [
            draw.observation_band(fit.x, fit.mean, fit.observed_sd, role),
            draw.function_band(fit.x, fit.mean, fit.sd, role),
            draw.mean(fit.x, fit.mean, role),
        ]
    if samples:
        traces.append(draw.samples(fit.x, fit.samples, role))
    if len(fit.points):
        traces.append(draw.observed(*fit.points.T))
    return figure(*traces, title=title, x=fit.axes[0], y=fit.axes[1], grow=grow)


def readings(fit: Fit) -> list[Reading]:
    """Return the evidence, both standard deviations in the middle of the plot, and any jitter."""
    middle = _GRID // 2
    return [
        Reading("log evidence", fit.log_evidence),
        Reading(f"at {fit.x[middle]:.4g}: mean", fit.mean[middle], scale=np.abs(fit.mean).max()),
        Reading("sd of the function", fit.sd[middle]),
        Reading("of a new observation", fit.observed_sd[middle]),
        *([Reading("jitter added to the noise variance", fit.jitter)] if fit.jitter else []),
    ]


def _covering(scale: Scale, values: Array) -> tuple[float, float]:
    """Return the scale's span, widened for points that were typed in beyond it."""
    low, high = scale.span
    return float(values.min(initial=low)), float(values.max(initial=high))


def snippet(
    settings: Settings,
    data: Observations,
    points: PointList,
    signal: float,
    fitted: Fit,
    length_scale: float | None = None,
) -> Snippet:
    """Return Python that fits the same process, and any RBF rival."""
    noise, seed, (left, right) = settings[NOISE], settings[SEED], fitted.x[[0, -1]]
    scales = f"noise_variance={noise}**2, signal_variance={signal}**2"
    lines = [
        f"prior = GaussianProcess(net.kernel, {scales})",
        conditioning("posterior", "prior", data, fitted) if points else "posterior = prior",
        *['print("log evidence", posterior.log_evidence)'] * bool(points),
    ]
    if length_scale:
        rival = fit(GaussianProcess(RBF(length_scale), noise**2, signal**2), data, points, seed)
        lines.append(f"rival = GaussianProcess(RBF({length_scale}), {scales})")
        if points:
            lines.append(conditioning("rival", "rival", data, rival))
            lines.append('print("log evidence with RBF", rival.log_evidence)')
    view = settings.values.get("view")
    other = "rbf = on_grid(rival)" if length_scale else "before = on_grid(prior)" * bool(view)
    fitting = "\n".join(lines)
    code = f"""
{snippets.columns(points) if points else ""}
net = {snippets.network(settings)}
{fitting}

grid = np.linspace({left}, {right}, {_GRID})


def on_grid(process):
    at = {data.x.source("grid")}
    return SimpleNamespace(
        mean={data.y.source_back("process.mean(at)")},
        sd={data.y.source_of_sd("np.sqrt(process.variance(at))")},
        observed_sd={data.y.source_of_sd("np.sqrt(process.observed_variance(at))")},
        samples={data.y.source_back(f"process.sample(at, count={_SAMPLES}, rng={seed})")},
    )


fit = on_grid(posterior)
{other}
print("in the middle: mean", fit.mean[{_GRID // 2}])
print("sd of the function", fit.sd[{_GRID // 2}])
print("sd of a new observation", fit.observed_sd[{_GRID // 2}])
"""

    def plot(name: str) -> dict[str, str]:
        return {
            "observation*": snippets.band("grid", f"{name}.mean", f"{name}.observed_sd"),
            "function*": snippets.band("grid", f"{name}.mean", f"{name}.sd"),
            "mean": f"grid, {name}.mean",
            "samples": f"grid, {name}.samples.T",
            "data": "x, y",
        }

    if length_scale:
        return Snippet(code, [plot("fit"), plot("rbf")])
    low, high = fitted.axes[1]["range"]
    frame = {"": f"grid[[0, -1, -1, 0, 0]], {[low, low, high, high, low]}"}
    return Snippet(code, [*[plot("before") | frame] * bool(view), plot("fit"), plot("fit")])


def conditioning(name: str, prior: str, data: Observations, fitted: Fit) -> str:
    """Return the statements that condition a `prior` on x and y, as `fit` did."""
    x, y = data.x.source("x"), data.y.source("y")
    if not fitted.jitter:
        return f"{name} = {prior}.condition({x}, {y})"
    return f"""\
jitter = {prior}.condition({x}, 0 * y).jitter  # The kernel matrix is singular.
print("jitter added to the noise variance", jitter)
{name} = replace({prior}, noise_variance={prior}.noise_variance + jitter).condition(
    {x}, {y}, solver=Cholesky(loose=True)
)"""
