"""A target learnt wave by wave, and its learning curve: predicted, and measured."""

import math
import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from nngp_core import GaussianProcess
from nngp_core.kernels import Kernel
from nngp_core.solvers import Cholesky, JitterWarning
from nngp_core.spectrum import (
    LearningCurve,
    SampledLearningCurve,
    circle,
    learning_curve,
    sampled_learning_curve,
)
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import Figure, Trace, axis, band, figure, line, points, rule
from nngp_dashboard.figures.theme import DATA, EXPERIMENT, GUIDE, TANGENT, THEORY, Role
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.generalisation.lesson import EXAMPLES, KERNEL, NOISE, TARGET, TARGETS
from pages.generalisation.spectrum import ANGLE, CHOSEN, DEGREES, eigenvalues

#: Training sets: for a first look, and in the end.
FIRST_TRIALS, TRIALS = 4, 64
_MOST = EXAMPLES.stops[-1]
_FOLLOWED = 4
# A share is of order 1, but the solve behind it magnifies rounding about this much.
_SOLVED = 1e4
_SIZE = axis("examples n", (0.85, 1.2 * _MOST), log=True, tickvals=2 ** np.arange(10))

# The legend names the jitter.
warnings.filterwarnings("ignore", category=JitterWarning, module=__name__)


@dataclass(frozen=True)
class Task:
    """A kernel, the target that it is to learn, and the numbers of examples to try."""

    kernel: Kernel
    role: Role
    target: str
    noise: float
    sizes: tuple[int, ...]
    seed: int
    trials: int

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Return the task that the controls describe."""
        net = settings.network
        kernel, role = (net.ntk, TANGENT) if settings[KERNEL] == "ntk" else (net.kernel, THEORY)
        # A link may name a number between the slider's stops.
        sizes = tuple(sorted({*EXAMPLES.stops, settings[EXAMPLES]}))
        return cls(kernel, role, settings[TARGET], settings[NOISE], sizes, settings[SEED], TRIALS)

    @property
    def amplitudes(self) -> Array:
        """The target's amplitude at each frequency from 0."""
        waves = TARGETS[self.target]
        return np.array([waves.get(k, 0.0) for k in range(max(waves) + 1)])

    @property
    def followed(self) -> list[int]:
        """The target's slowest frequencies."""
        return [*TARGETS[self.target]][:_FOLLOWED]

    @property
    def marked(self) -> list[int]:
        """The positions of the sizes that get a marker: the powers of two."""
        return [index for index, n in enumerate(self.sizes) if n.bit_count() == 1]


@cached()
def predicted(task: Task) -> LearningCurve:
    """Return what the eigenvalues predict."""
    return learning_curve(eigenvalues(task.kernel), task.amplitudes, task.sizes, task.noise**2)


@cached()
def measured(task: Task) -> SampledLearningCurve:
    """Return what regression on random training sets achieves."""
    with heavy.job("Fitting training sets", 0.008 * task.trials):
        problem = task.kernel, task.amplitudes, task.sizes, task.noise**2
        return sampled_learning_curve(*problem, task.trials, task.seed)


def fit_figure(task: Task, n: int) -> Figure:
    """Picture the target, the fit to one training set, and the predicted average fit."""
    rng, grid = np.random.default_rng(task.seed), np.radians(DEGREES)
    angles, noise = rng.uniform(0, math.tau, _MOST)[:n], rng.normal(0, task.noise, _MOST)[:n]
    y = _wave(task.amplitudes, angles) + noise
    with heavy.job("Fitting", 1e-6 * n * n):
        prior = GaussianProcess(task.kernel, task.noise**2)
        fit = prior.condition(circle(angles), y, solver=Cholesky(loose=True))
        mean = fit.mean(circle(grid))
    average = _wave(predicted(task).amplitudes[task.sizes.index(n)], grid)
    name = f"this fit, with jitter {fit.jitter:.1g}" if fit.jitter else "this fit"
    return figure(
        points(
            np.degrees(angles),
            y,
            DATA,
            "examples",
            showlegend=False,
            size=8 if n <= 64 else 4,
            opacity=0.7,
        ),
        line(DEGREES, _wave(task.amplitudes, grid), GUIDE, "target", width=2),
        line(DEGREES, average, task.role, "predicted average"),
        line(DEGREES, mean, EXPERIMENT, name),
        title=f"After {n} example{'s' * (n > 1)}",
        x=ANGLE,
        y=axis("output", (-2.1, 2.1)),
    )


def shares_figure(task: Task, real: SampledLearningCurve | None, n: int) -> Figure:
    """Picture the share of each wave that is learnt, against the number of examples."""
    sizes, waves, full = np.array(task.sizes), task.followed, task.amplitudes[task.followed]
    traces, labels = list[Trace](), list[dict[str, object]]()
    for k, share in zip(waves, (predicted(task).amplitudes[:, waves] / full).T, strict=True):
        traces.append(line(sizes, share, task.role, "predicted", showlegend=not traces))
        # Each label stands where its curve passes a height of its own, or else ends.
        at = min(int(np.searchsorted(share, 0.75 - 0.15 * len(labels))), len(sizes) - 2)
        place = {"x": math.log10(sizes[at]), "y": share[at], "ax": -34, "ay": -16}
        labels.append({"text": f"k = {k}", "arrowcolor": GUIDE.colour, "arrowwidth": 1, **place})
    if real:
        cells = np.ix_(task.marked, waves)
        x, shares = sizes[task.marked].repeat(len(waves)), real.amplitudes[cells] / full
        errors = real.standard_error.amplitudes[cells] / np.abs(full)
        traces.append(points(x, shares.ravel(), EXPERIMENT, "measured", error=errors.ravel()))
    return figure(
        *traces,
        title="How much of each wave is learnt",
        x=_SIZE,
        y=axis("share of its amplitude", (-0.12, 1.12)),
        shapes=[rule(x=n, role=CHOSEN)],
        annotations=labels,
    )


def share_readings(task: Task, real: SampledLearningCurve | None, n: int) -> list[Reading]:
    """Return the share of each wave that n examples teach."""
    row, found = task.sizes.index(n), []
    for k in task.followed[:3]:
        full = task.amplitudes[k]
        found.append(Reading(f"k = {k}:", predicted(task).amplitudes[row, k] / full, scale=_SOLVED))
        if real:
            error = real.standard_error.amplitudes[row, k] / abs(full)
            found.append(Reading("measured", real.amplitudes[row, k] / full, error, scale=_SOLVED))
    return found


def curve_figures(task: Task, real: SampledLearningCurve | None, n: int) -> list[Figure]:
    """Picture the test error against the number of examples, and how well it was predicted."""
    sizes, theory = np.array(task.sizes), predicted(task).test_error
    curve = [line(sizes, theory, task.role, "predicted")]
    ratio = [
        band(sizes[[0, -1]], [0.85] * 2, [1.15] * 2, task.role, "within 15%"),
        line(sizes[[0, -1]], [1, 1], task.role, "predicted", showlegend=False),
    ]
    if real:
        x, y, error, expected = (
            values[task.marked]
            for values in (sizes, real.test_error, real.standard_error.test_error, theory)
        )
        curve.append(points(x, y, EXPERIMENT, "measured", size=12, error=error))
        ratio.append(
            points(x, y / expected, EXPERIMENT, "measured", size=12, error=error / expected)
        )
    mark = [rule(x=n, role=CHOSEN)]
    error_axis = axis("test error", log=True, exponentformat="power")
    ratio_axis = axis("measured / predicted", (0.2, 5), log=True, tickvals=[0.25, 0.5, 1, 2, 4])
    return [
        figure(*curve, title="Learning curve", x=_SIZE, y=error_axis, shapes=mark, grow=1.4),
        figure(*ratio, title="How good the formula is", x=_SIZE, y=ratio_axis, shapes=mark),
    ]


def curve_readings(task: Task, real: SampledLearningCurve | None, n: int) -> list[Reading]:
    """Return the test error with n examples."""
    row = task.sizes.index(n)
    found = [Reading(f"test error at n = {n}: predicted", predicted(task).test_error[row])]
    if real:
        found.append(Reading("measured", real.test_error[row], real.standard_error.test_error[row]))
    return found


def _wave(amplitudes: Array, angles: Array) -> Array:
    values: Array = np.cos(np.outer(angles, np.arange(len(amplitudes)))) @ amplitudes
    return values
