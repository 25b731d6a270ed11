"""Rich networks against both kernels, on targets in twenty dimensions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from nngp_core import Network
from nngp_core.experiments import Estimate, sample_mean
from nngp_core.training import Trainer
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import Figure, Trace, axis, bars, figure, line, points
from nngp_dashboard.figures.theme import EXPERIMENT, GUIDE, TANGENT, THEORY, Role
from nngp_dashboard.page.scene import Reading, Scene, Snippet
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.feature_learning.lesson import RICHNESS, TARGET
from pages.feature_learning.line import network

#: A seed and the number of a trial.
Key: TypeAlias = list[int]

SIZES = (50, 100, 200, 400)
#: The numbers and the weights are those of this size.
READ_AT = 200
TRIALS, WIDTH, MOST_STEPS = 4, 256, 1000
_TICKS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100, 1000)
_INPUTS = np.arange(1, 21)


def data(used: int, n: int, seed: Key) -> tuple[Array, Array, Array, Array]:
    """Return n examples and 300 tests of a target that depends on so many of the 20 inputs."""
    x = np.random.default_rng(seed).normal(size=(300 + n, 20))
    y = (x[:, :used] ** 2 - 1).sum(axis=1) / math.sqrt(2 * used)
    return x[300:], y[300:], x[:300], y[:300]


def kernel_errors(net: Network, used: int, n: int, seed: Key) -> list[float]:
    """Return the test errors of the NNGP and the NTK. Both fit the examples, if they can."""
    x, y, x_test, y_test = data(used, n, seed)
    errors = []
    for kernel in (net.kernel, net.ntk):
        gram = kernel(x)
        gram += (1e-9 * gram.max() or 1.0) * np.eye(n)
        predicted = kernel(x_test, x) @ np.linalg.solve(gram, y)
        errors.append(float(np.mean((predicted - y_test) ** 2)))
    return errors


def trained(net: Network, richness: float, steps: int, used: int, n: int, seed: Key) -> list[float]:
    """Return a real network's test and training errors, and each input's share of its weights."""
    x, y, x_test, y_test = data(used, n, seed)
    rng = np.random.default_rng([*seed, 1])
    real = Trainer(net, x, y, WIDTH, 1, rng, relative_step=0.15, tolerance=1e-3, richness=richness)
    list(real.through(math.inf, steps))
    squares = np.sum(real.parameters()[0][0][0] ** 2, axis=1)
    error = float(np.mean((real.outputs(x_test) - y_test) ** 2))
    return [error, 2 * real.loss[0], *squares / (squares.sum() or 1.0)]


@dataclass(frozen=True)
class _Task:
    network: Network
    used: int
    seed: int
    steps: int


@cached(256)
def _kernels(task: _Task, n: int, trial: int) -> list[float]:
    with heavy.job("Fitting the kernels", 2e-7 * n * n):
        return kernel_errors(task.network, task.used, n, [task.seed, trial])


@cached(256)
def _real(task: _Task, richness: float, n: int, trial: int) -> list[float]:
    with heavy.job("Training real networks", 3e-6 * n * task.steps):
        return trained(task.network, richness, task.steps, task.used, n, [task.seed, trial])


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the kernels, and then real networks: two at each size in turn, and then the rest."""
    used = 1 if settings[TARGET] == "one" else 20
    task, richness = _Task(network(settings), used, settings[SEED], MOST_STEPS), settings[RICHNESS]

    def kernels(trials: int) -> Estimate:
        return sample_mean([[_kernels(task, n, t) for n in SIZES] for t in range(trials)])

    theory, real = kernels(2), dict[int, Estimate]()
    yield (scene := _scene(theory, real))
    for trials in sorted({2, TRIALS}):
        for n in SIZES:
            real[n] = sample_mean([_real(task, richness, n, trial) for trial in range(trials)])
            yield (scene := _scene(theory, real))
        theory = kernels(TRIALS)
    yield replace(scene, snippet=_snippet(settings, used))


def _scene(theory: Estimate, real: dict[int, Estimate]) -> Scene:
    mean, error, row = theory.value, theory.standard_error, SIZES.index(READ_AT)
    traces = [
        _curve(SIZES, mean[:, 0], error[:, 0], THEORY, "NNGP"),
        _curve(SIZES, mean[:, 1], error[:, 1], TANGENT, "NTK"),
    ]
    readings = [
        Reading(f"test error at n = {READ_AT}: NNGP", mean[row, 0], error[row, 0]),
        Reading("NTK", mean[row, 1], error[row, 1]),
    ]
    if real:
        tests, bar = np.array([(one.value[0], one.standard_error[0]) for one in real.values()]).T
        traces.append(_curve(tuple(real), tests, bar, EXPERIMENT, f"real, width {WIDTH}"))
    if here := real.get(READ_AT):
        readings.append(Reading("real networks", here.value[0], here.standard_error[0]))
        readings.append(Reading("first input's share", here.value[2], here.standard_error[2]))
    errors = figure(
        *traces,
        title="Test error",
        x=axis("examples n", (SIZES[0] / 1.2, SIZES[-1] * 1.2), log=True, tickvals=SIZES),
        y=axis("mean squared error", log=True, tickvals=_TICKS),
        grow=1.2,
    )
    return Scene([errors, _weights(here)], readings, note=_unfitted(real))


def _curve(x: tuple[int, ...], y: Array, error: Array, role: Role, name: str) -> Trace:
    style = {"color": role.colour, "dash": role.dash, "width": 3}
    return points(x, y, role, name, size=11, error=error, mode="lines+markers", line=style)


def _weights(real: Estimate | None) -> Figure:
    traces = [line([0.5, 20.5], [1 / 20] * 2, GUIDE, "at the start, and in a kernel")]
    if real:
        error = {"array": real.standard_error[2:], "color": EXPERIMENT.colour, "width": 2}
        traces.append(bars(_INPUTS, real.value[2:], EXPERIMENT, "real", opacity=0.6, error_y=error))
    return figure(
        *traces,
        title=f"What the units read, after {READ_AT} examples",
        x=axis("input", (0.3, 20.7), tickvals=[1, 5, 10, 15, 20]),
        y=axis("share of squared weights", (0, 1)),
    )


def _unfitted(real: dict[int, Estimate]) -> str:
    left = {n: found.value[1] for n, found in real.items() if found.value[1] > 0.02}
    if not left:
        return ""
    return (
        f"Real networks stop after {MOST_STEPS:,} steps, which with {max(left)} examples leaves a "
        f"training error of {left[max(left)]:.2g}."
    )


def _snippet(settings: Settings, used: int) -> Snippet:
    net, row = network(settings), SIZES.index(READ_AT)
    code = f"""
WIDTH, richness, steps = {WIDTH}, {settings[RICHNESS]}, {MOST_STEPS}


{snippets.quoted(data, kernel_errors, trained)}

net = Network(1, {snippets.activation(settings)}, sigma_w={net.sigma_w}, sigma_b={net.sigma_b})
sizes, seeds = {list(SIZES)}, [[{settings[SEED]}, trial] for trial in range({TRIALS})]
kernels = sample_mean([[kernel_errors(net, {used}, n, seed) for n in sizes] for seed in seeds])
real = sample_mean(
    [[trained(net, richness, steps, {used}, n, seed) for n in sizes] for seed in seeds]
)
{snippets.measured("NNGP", "kernels", f"{row}, 0")}
{snippets.measured("NTK", "kernels", f"{row}, 1")}
{snippets.measured("real networks", "real", f"{row}, 0")}
{snippets.measured("share of the first input", "real", f"{row}, 2")}
"""
    errors = {
        "NNGP": "sizes, kernels.value[:, 0], kernels.standard_error[:, 0]",
        "NTK": "sizes, kernels.value[:, 1], kernels.standard_error[:, 1]",
        "real*": "sizes, real.value[:, 0], real.standard_error[:, 0]",
    }
    weights = {
        "at the start*": "[0.5, 20.5], [1 / 20] * 2",
        "real": f"range(1, 21), real.value[{row}, 2:], yerr=real.standard_error[{row}, 2:]",
    }
    return Snippet(code, [errors, weights])
