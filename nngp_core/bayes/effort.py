"""How much sampling to do, how to cut it up, and whether it can be afforded."""

import math
from dataclasses import dataclass
from typing import Self

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core._runtime import memory, threads
from nngp_core.bayes.model import Model
from nngp_core.bayes.population import BLOCKS

# Runs share arrays up to about this many values: fewer waste NumPy's calls, more leave the cache.
_VALUES_AT_ONCE = 2**19
# Fewer networks than this are not shared out among threads.
_FEWEST_TO_SHARE = 64
# Seconds on one core, roughly, for a normal draw, a unit's value, a multiply-add in a matrix
# product, an entry of a factor in an update, and an entry in a factorisation.
_DRAW, _VALUE, _PRODUCT, _UPDATE, _FACTORISE = 2e-8, 4e-9, 1e-10, 4e-9, 2e-8


@dataclass(frozen=True)
class Effort:
    """The size of a job; `finite_posterior` describes the fields."""

    model: Model
    runs: int
    particles: int
    sweeps: int
    max_seconds: float

    @classmethod
    def checked(
        cls, model: Model, runs: int, particles: int | None, sweeps: int | None, max_seconds: float
    ) -> Self:
        """Return the effort asked for, or refuse what cannot fit in memory or in time."""
        # The wider the network, the less its hidden weights learn, and the easier they are to draw.
        if particles is None:
            particles = 32 if model.width < 32 else 16
        if sweeps is None:
            sweeps = min(math.ceil(96 / model.width), 3) + (model.network.depth > 1)
        effort = cls(
            model,
            _checks.count("runs", runs, minimum=2),
            _checks.count("particles", particles, minimum=2),
            _checks.count("sweeps", sweeps),
            _checks.non_negative("max_seconds", max_seconds),
        )
        effort.require_time(stages=1)
        at_work = min(effort.runs, 4 * threads.workers() * effort.runs_at_once)
        memory.require(
            8 * effort.particles * (2 * effort.runs + at_work) * effort._values,
            effort._name,
            "lower width, depth, runs or particles",
        )
        return effort

    @property
    def runs_at_once(self) -> int:
        """How many runs make one task. The number of cores has no say, or the draws would vary."""
        tasks = 4 if self.runs * self.particles >= _FEWEST_TO_SHARE else 1
        return max(1, min(self.runs // tasks, _VALUES_AT_ONCE // (self.particles * self._values)))

    @property
    def pilot_particles(self) -> int:
        """How many networks the pilot run carries."""
        return 2 * self.particles

    def require_time(self, stages: int) -> None:
        """Refuse if this many temperatures would take too long. More may turn out to be needed."""
        networks = self.runs * self.particles + self.pilot_particles
        seconds = stages * networks * self._stage_seconds
        if seconds > self.max_seconds:
            raise Refusal(
                f"{self._name} would take at least {seconds:,.1f} s, and the limit is "
                f"{self.max_seconds:,g} s; lower width, depth or the number of observations, or "
                "raise noise_variance or max_seconds"
            )

    @property
    def _name(self) -> str:
        model = self.model
        return (
            f"sampling {self.runs * self.particles:,} networks of width {model.width:,} and depth "
            f"{model.network.depth} on {len(model.y):,} observations"
        )

    @property
    def _values(self) -> int:
        """How many numbers one particle holds."""
        n = len(self.model.y)
        return self.model.width * (n + sum(1 + fan_in for fan_in in self.model.fan_ins)) + n * n

    @property
    def _stage_seconds(self) -> float:
        """The time that one particle takes at one temperature."""
        n, width, fan_ins = len(self.model.y), self.model.width, self.model.fan_ins
        forward = [width * n * (_VALUE + _PRODUCT * fan_in) for fan_in in fan_ins]
        factorise = n * n * (_FACTORISE + _PRODUCT * (width + n))
        sweep = width * (_DRAW * sum(2 + fan_in for fan_in in fan_ins) + _UPDATE * n * (n + 3) / 2)
        # A layer is computed again for each block of each layer below it.
        sweep += sum(cost * (2 + min(BLOCKS, width) * below) for below, cost in enumerate(forward))
        sweep += min(BLOCKS, width) * (len(fan_ins) - 1) * factorise
        return factorise + self.sweeps * sweep
