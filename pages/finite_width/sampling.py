"""Sample the posterior of a real network, within bounds on the work."""

import warnings
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nngp_core import GaussianProcess, Network, Refusal, progress
from nngp_core.bayes import DisagreementWarning, FinitePosterior, finite_posterior
from nngp_core.typing import Array
from nngp_dashboard.page.controls import PointList
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import regression
from nngp_dashboard.scenes.data_sets import SIGNAL, chosen
from nngp_dashboard.scenes.observations import Observations
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.finite_width.lesson import NOISE

RUNS = 16
# A first look takes about a tenth of the work, and has errors four times as large.
_ROUGH_RUNS, _ROUGH_PARTICLES, _ROUGH_SHARE = 12, 4, 0.1
LONGEST_SECONDS = 15.0
TOO_HARD = (
    "A real network of width {width} would take too long to sample here. Lower the width, the "
    "depth or the number of observations, or raise the noise."
)
DISAGREEMENT = (
    "The sampler's runs disagree, so the real network is less certain than its errors say. "
    "More noise makes its work easier."
)
_CURVES, _UNITS_COUNTED = 5, 4096

# The page says so itself.
warnings.filterwarnings("ignore", category=DisagreementWarning, module=__name__)


@dataclass(frozen=True)
class Problem:
    """A prior, the observations in the data's units, and the seed of every draw."""

    network: Network
    noise: float
    signal: float
    data: Observations
    points: PointList
    seed: int
    runs: int

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Return the problem that the controls describe."""
        sds = settings[NOISE], settings[SIGNAL]
        return cls(settings.network, *sds, *chosen(settings), settings[SEED], RUNS)

    def only(self, rows: list[int]) -> Self:
        """Return the same problem with these of its observations."""
        return replace(self, points=tuple(self.points[row] for row in rows))

    @property
    def process(self) -> regression.Fit:
        """The posterior at infinite width."""
        prior = GaussianProcess(self.network.kernel, self.noise**2, self.signal**2)
        return regression.fit(prior, self.data, self.points, self.seed)

    @property
    def columns(self) -> tuple[Array, Array]:
        """The observations as the model sees them."""
        x, y = np.array(self.points).T
        return self.data.x.to_model(x), self.data.y.to_model(y)


@dataclass(frozen=True)
class Real:
    """The posterior of a real network on a grid, in the data's units."""

    width: int
    mean: Array
    sd: Array
    mean_error: Array
    evidence: Reading
    runs_agree: bool
    #: A few networks, and the kinks of their first-layer units: (networks, grid), (·, width).
    samples: Array
    sample_kinks: Array
    #: The kinks of many more.
    kinks: Array
    #: Ends its name in a legend: "", or the word that it is rough.
    caveat: str


@cached(128)
def sampled(problem: Problem, width: int, grid: Array, rough: bool = False) -> Real | None:
    """Return the posterior at this width, or None if it is too hard to sample."""
    n, depth = len(problem.points), problem.network.depth
    share = _ROUGH_SHARE if rough else 1.0
    seconds = share * (0.15 + width / 400) * depth**2 * (1 + n**2 / 400)
    with heavy.job(f"Sampling width {width}", seconds):
        try:
            with progress.part(0.0, 0.8):
                posterior = finite_posterior(
                    problem.network,
                    *problem.columns,
                    problem.noise**2,
                    width,
                    problem.seed,
                    signal_variance=problem.signal**2,
                    runs=_ROUGH_RUNS if rough else problem.runs,
                    particles=_ROUGH_PARTICLES if rough else None,
                    sweeps=1 + (depth == 1 and width < 32) if rough else None,
                    max_seconds=share * LONGEST_SECONDS,
                    loose=True,
                )
        except Refusal:
            return None
        with progress.part(0.8, 1.0):
            return _on_grid(problem, posterior, width, problem.data.x.to_model(grid), rough)


def _on_grid(
    problem: Problem, posterior: FinitePosterior, width: int, x: Array, rough: bool
) -> Real:
    def kinks(networks: int) -> Array:
        weights, biases = posterior.sample_parameters(networks, problem.seed)[0]
        with np.errstate(divide="ignore", invalid="ignore"):  # Without a weight there is none.
            return problem.data.x.from_model(-biases / weights[:, 0])

    at, scale = posterior.predict(x), problem.data.y
    caveat = ", rough" if rough else ""
    return Real(
        width=width,
        mean=scale.from_model(at.mean),
        sd=scale.unit * np.sqrt(at.variance),
        mean_error=scale.unit * at.mean_error,
        evidence=Reading(
            f"width {width}{caveat}", posterior.log_evidence, posterior.log_evidence_error
        ),
        runs_agree=posterior.runs_agree,
        samples=scale.from_model(posterior.sample(x, _CURVES, problem.seed)),
        sample_kinks=kinks(_CURVES),
        kinks=kinks(min(_UNITS_COUNTED // width, 64 if rough else 512)),
        caveat=caveat,
    )


def in_sds(difference: Array, sd: Array) -> float:
    """Return the root mean square of difference / sd, where the sd is not 0."""
    ratio = np.divide(difference, sd, out=np.zeros_like(sd), where=sd > 0)
    return float(np.sqrt(np.mean(ratio**2)))


def distance(real: Real, process: regression.Fit) -> Reading:
    """Return how far the real network's mean is from the process's, in the process's sds."""
    far, error = in_sds(real.mean - process.mean, process.sd), in_sds(real.mean_error, process.sd)
    # Both means come from solves, which magnify rounding.
    return Reading("distance from the process", far, error, " sd", scale=1e4)


def remark(real: Real | None, width: int) -> str:
    """Say why the real network is missing or doubtful, if it is."""
    return TOO_HARD.format(width=width) if real is None else "" if real.runs_agree else DISAGREEMENT
