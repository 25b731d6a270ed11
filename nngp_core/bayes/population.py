"""The particles of several independent runs, and the three things that are done to them."""

import math

import numpy as np

from nngp_core import progress
from nngp_core.bayes.model import Model, log_likelihood
from nngp_core.bayes.unit_moves import replace_units
from nngp_core.typing import Array

#: A layer below the last is moved in this many blocks of units, each of which costs a forward pass.
BLOCKS = 4
# This share of the last layer's moves stretch a unit, and do not turn it.
_STRETCHED = 1 / 3


class Population:
    """`runs` × `particles` hidden networks, which follow prior × likelihood^β as β rises to 1."""

    def __init__(self, model: Model, runs: int, particles: int, rng: np.random.Generator) -> None:
        self.model, self.runs, self.rng = model, runs, rng
        self.layers = [
            rng.standard_normal((runs * particles, model.width, 1 + fan_in))
            for fan_in in model.fan_ins
        ]
        self.units = model.forward(self.layers, model.x.T)
        self.factor = model.factorise(self.units)
        self.beta, self.log_evidence = 0.0, np.zeros(runs)

    def advance(self, beta: float) -> None:
        """Weigh the particles for a higher β, and resample systematically within each run."""
        log_weights = (beta - self.beta) * log_likelihood(self.factor).reshape(self.runs, -1)
        total, particles = np.logaddexp.reduce(log_weights, axis=1), log_weights.shape[1]
        self.beta = beta
        self.log_evidence += total - math.log(particles)
        edges = np.cumsum(np.exp(log_weights - total[:, None]), axis=1)
        edges = np.floor(edges / edges[:, -1:] * particles + self.rng.random((self.runs, 1)))
        chosen = np.repeat(np.arange(edges.size), np.diff(edges, prepend=0).astype(int).ravel())
        self.layers, self.units = [draws[chosen] for draws in self.layers], self.units[chosen]
        self.factor = self.model.factorise(self.units)  # Afresh, so that no rounding builds up.

    @progress.aside
    def sweep(self, caution: Array) -> Array:
        """Offer every unit one move, and return the share that each layer accepted.

        A layer's steps lie between exp(−caution) and 1, which is a new draw from the prior.
        """
        accepted, inputs = [], self.model.x.T
        for layer in range(len(self.layers) - 1):
            accepted.append(self._move_blocks(layer, inputs, caution[layer]))
            inputs = self.model.forward(self.layers[layer : layer + 1], inputs)
        return np.array([*accepted, self._move_units(inputs, caution[-1])])

    def _move_units(self, inputs: Array, caution: float) -> float:
        draws = self.layers[-1]
        proposal = self._propose(draws, caution, draws.shape[1])
        tolerance = self.rng.standard_exponential(draws.shape[:2])
        chosen = np.nonzero(self.rng.random(draws.shape[:2]) < _STRETCHED)
        proposal[chosen], log_odds = self._stretch(draws[chosen])
        tolerance[chosen] += log_odds
        taken = replace_units(
            self.factor,
            self.units,
            self.model.forward([proposal], inputs),
            self.model.weight_variance,
            tolerance / self.beta,
        )
        np.copyto(draws, proposal, where=taken[..., None])
        return float(taken.mean())

    def _move_blocks(self, layer: int, inputs: Array, caution: float) -> float:
        model, draws, accepted = self.model, self.layers[layer], []
        outputs = model.forward([draws], inputs)
        for block in (slice(first, None, BLOCKS) for first in range(min(BLOCKS, model.width))):
            progress.report(0.0)  # A deep sweep is long: let a watcher abandon it.
            proposal, trial = self._propose(draws[:, block], caution, 1), outputs.copy()
            trial[:, block] = model.forward([proposal], inputs)
            units = model.forward(self.layers[layer + 1 :], trial)
            factor = model.factorise(units)
            loss = log_likelihood(self.factor) - log_likelihood(factor)
            taken = self.beta * loss < self.rng.standard_exponential(len(loss))
            draws[taken, block], outputs[taken] = proposal[taken], trial[taken]
            self.units[taken], self.factor[taken] = units[taken], factor[taken]
            accepted.append(taken.mean())
        return float(np.mean(accepted))

    def _stretch(self, units: Array) -> tuple[Array, Array]:
        """Return the units rescaled at random, and the log of the prior's odds on each move.

        The data may pin down where a unit bends and yet want it far larger than the prior does.
        Steps in random directions would have to creep along that ridge.
        """
        dimension = units.shape[1]
        log_scale = self.rng.normal(0, 0.5 / math.sqrt(dimension), len(units))
        log_odds = dimension * log_scale - np.expm1(2 * log_scale) * np.vecdot(units, units) / 2
        return units * np.exp(log_scale)[:, None], log_odds

    def _propose(self, draws: Array, caution: float, steps: int) -> Array:
        """Return preconditioned Crank–Nicolson proposals, which leave the prior as it is.

        The size of a step is random, because an idle unit can leap where a busy one must creep.
        """
        step = np.exp(-caution * self.rng.random((len(draws), steps, 1)))
        proposal = self.rng.standard_normal(draws.shape)
        proposal *= step
        proposal += np.sqrt(1 - step**2) * draws
        return proposal
