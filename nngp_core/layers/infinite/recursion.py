"""The one recursion: it takes the points through the layers, and notes the steps for the pairs.

The textbook form, K′ = σ_β² + σ_ω² E[φ(u)φ(v)], overflows at depth and loses the digits of
correlations near 1. So a point carries the logarithm of its standard deviation s, and a pair its
gap, 1 − correlation. The points go first, once; each tile of pairs then replays the steps.

After pooling or attention the variance depends on how an input's positions are correlated. s is
then only an upper bound, which serves every linear layer equally well, until a layer that needs
the variance itself calls `standardise`.
"""

import copy
import math
from collections.abc import Iterable
from typing import NamedTuple, Protocol, cast

import numpy as np

from nngp_core import progress
from nngp_core._runtime import threads
from nngp_core._runtime.compilation import compiled
from nngp_core._runtime.cutting import spans
from nngp_core.activations.pairs import Mask
from nngp_core.layers.infinite.gaps import (
    Adjoints,
    Band,
    Gaps,
    Mixing,
    Pointwise,
    Pullback,
    Step,
    carry,
)
from nngp_core.layers.infinite.inputs import Inputs
from nngp_core.typing import Array, Indices

#: Pairs of points in a tile, unless one pair of inputs has more.
TILE_ENTRIES = 2**18
# A difference that is less than this fraction of its terms is rounding error.
_CANCELLED = 1e-14


class Rule(Protocol):
    """A layer, as far as the recursion is concerned."""

    @property
    def _takes_reflected(self) -> bool: ...

    def _infinite(self, recursion: "Recursion") -> None: ...


class _Applied(NamedTuple):
    """What a layer did when it was last applied."""

    #: It is kept so that no other can take its `id`.
    layer: Rule
    shape: tuple[object, ...]
    log_sd_before: Array
    steps: list[Step]
    log_sd: Array


class Recursion:
    """A set of inputs, after the layers that have been applied so far.

    Args:
        trained: whether the layers' parameters add their terms to the tangent.
        moving: the number of points, from the first, in which the steps will be differentiated.
    """

    def __init__(self, inputs: Inputs, *, trained: bool = False, moving: int = 0) -> None:
        self.numbering, self.sides = inputs.numbering, inputs.sides
        self.trained, self.moving = trained, moving
        #: The number of channels, counted in widths.
        self.widths = 1
        #: log s for each point; −inf where s = 0.
        self.log_sd = inputs.log_rms
        #: Whether s is the standard deviation, and not just a bound on it.
        self.exact = True
        #: Whether the pairs that started out reflected still are.
        self.reflected = inputs.reflect
        self.steps: list[Step] = []
        #: The memory that the steps hold.
        self.nbytes = 0
        self._applied: dict[int, _Applied] = {}
        self._origin: Inputs | Recursion = inputs
        # Each input's pairs with itself, after so many steps. They are carried only when needed.
        self._own: list[Gaps] = []
        self._own_steps = 0

    @property
    def positions(self) -> int:
        """The number of points that each input has."""
        return math.prod(self.sides)

    def by_position(self) -> Array:
        """Return `log_sd` as (positions, inputs)."""
        return self.numbering.by_position(self.log_sd)

    def apply(self, layer: Rule) -> None:
        """Take the points through a layer."""
        if not layer._takes_reflected:
            self.unreflect()
        if self.numbering.crossed:
            layer._infinite(self)
            return
        # Once the variances have settled, a layer that comes again does what it did before.
        before, shape, done = self.log_sd, self._shape, len(self.steps)
        last = self._applied.get(id(layer))
        if last is not None and last.shape == shape and np.array_equal(last.log_sd_before, before):
            self.steps += last.steps
            self.log_sd = last.log_sd
            return
        layer._infinite(self)
        if self._shape == shape:
            self._applied[id(layer)] = _Applied(
                layer, shape, before, self.steps[done:], self.log_sd
            )

    def add(self, step: Step, log_sd: Array, nbytes: int) -> None:
        """Note a step for the pairs, whose tables hold `nbytes`, and the scales that it leaves."""
        self.steps.append(step)
        self.log_sd, self.nbytes = log_sd, self.nbytes + nbytes
        if isinstance(step, Mixing):
            self.sides = step.sides

    def unreflect(self) -> None:
        """Give the pairs that are reflected their true sign."""
        if self.reflected:
            self.steps.append(Pointwise(_unreflect, _trace_unreflect))
            self.reflected = False

    def fork(self, layers: Iterable[Rule]) -> "Recursion":
        """Return a path that starts here and goes through `layers`, with only their steps."""
        path = copy.copy(self)
        path.steps, path.nbytes, path._applied = [], 0, {}
        path._origin, path._own, path._own_steps = self, [], 0
        for layer in layers:
            path.apply(layer)
        return path

    def own_gaps(self) -> Array:
        """Return the gaps among each input's own positions: (inputs, positions, positions)."""
        count = self.positions
        groups = [own.gap.reshape(count, -1, count) for own in self._with_themselves()]
        return np.concatenate(groups, axis=1).swapaxes(0, 1)

    def standardise(self) -> None:
        """Make each scale the standard deviation itself.

        A point whose gap with itself is g has the standard deviation s r, where r = √(1 − g). So

            gap′ = (gap − (g₁ + g₂) / 2 − (r₁ − r₂)² / 2) / (r₁ r₂)        τ′ = τ / (r₁ r₂)
        """
        if self.exact:
            return
        count = self.positions
        groups = [own.gap.reshape(count, -1, count) for own in self._with_themselves()]
        own = np.concatenate([np.einsum("pip->ip", group).ravel() for group in groups])
        root = np.sqrt(np.where(1 - own > _CANCELLED, 1 - own, 0.0))
        table = np.array([own, root, np.divide(1, root, out=np.zeros_like(root), where=root > 0)])

        step = Pointwise(lambda band: _standardise(table, *band.tile, band.gap, band.tangent))
        with np.errstate(divide="ignore"):
            self.add(step, self.log_sd + np.log(root), nbytes=table.nbytes + 2 * count * own.nbytes)
        self.exact = True

    @property
    def _shape(self) -> tuple[object, ...]:
        return self.sides, self.widths, self.reflected

    def _with_themselves(self) -> list[Gaps]:
        origin, steps = self._origin, self.steps[self._own_steps :]
        run = progress.aside(threads.run)
        if not self._own and isinstance(origin, Inputs):
            size = max(TILE_ENTRIES // math.prod(origin.sides) ** 2, 1)
            groups = [np.r_[group] for group in spans(self.numbering.inputs, size)]
            self._own = run(
                lambda group: carry(steps, origin.with_themselves(group, False)), groups
            )
        else:
            before = self._own or cast(Recursion, origin)._with_themselves()
            self._own = run(lambda own: carry(steps, own, keep=True), before)
        self._own_steps = len(self.steps)
        return self._own


def _unreflect(band: Band) -> None:
    if band.reflected.size:
        change_sign(band.reflected, 2.0, band.gap)
        change_sign(band.reflected, 0.0, band.tangent)


def _trace_unreflect(band: Band) -> Pullback:
    _unreflect(band)

    def pullback(adjoints: Adjoints) -> None:
        if band.reflected.size:
            change_sign(band.reflected, 0.0, adjoints.gap)
            change_sign(band.reflected, 0.0, adjoints.tangent)

    return pullback


@compiled
def change_sign(reflected: Mask, total: float, values: Array) -> None:
    """Replace each of the `reflected` values by total − value."""
    for r in range(len(values)):
        row, mask = values[r], reflected[r]
        for j in range(len(row)):
            row[j] = total - row[j] if mask[j] else row[j]


@compiled
def _standardise(table: Array, rows: Indices, starts: Indices, gap: Array, tangent: Array) -> None:
    for r in range(len(rows)):
        i, start, gaps = rows[r], starts[r], gap[r]
        own, root, inverse = table[0, i], table[1, i], table[2, i]
        owns, roots, inverses = table[0, start:], table[1, start:], table[2, start:]
        for j in range(len(gaps)):
            shared = (own + owns[j] + (root - roots[j]) ** 2) / 2
            excess = gaps[j] - shared
            scaled = min(excess * inverse * inverses[j], 2.0)
            gaps[j] = scaled if excess > 10 * _CANCELLED * shared else 0.0
        if tangent.size:
            tangents = tangent[r]
            for j in range(len(tangents)):
                tangents[j] *= inverse * inverses[j]
