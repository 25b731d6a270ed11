"""Two paths through the recursion that start together and are joined again."""

from collections.abc import Callable
from typing import NamedTuple

from nngp_core._numerics.lanes import widest_vectors
from nngp_core._runtime.compilation import compiled
from nngp_core.layers.infinite import gaps
from nngp_core.layers.infinite.gaps import Adjoints, Band, Fill, Gaps, Mixing, Pointwise, Pullback
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.infinite.sums import gap_by_ratio, sum_of_two, tangent_with_term, with_term
from nngp_core.typing import Array, Indices


class Joint(NamedTuple):
    """A rule that makes one pair out of the two at the ends of the paths."""

    #: Writes the result over the second band.
    combine: Callable[[Band, Band], None]
    #: Is given the two bands, and the result's adjoints twice; leaves each band's in their place.
    pull_back: Callable[[Band, Band, Adjoints, Adjoints], None]
    log_sd: Array
    nbytes: int


def join(recursion: Recursion, first: Recursion, second: Recursion, joint: Joint) -> None:
    """Continue a recursion with the `joint` of two of its forks."""
    if first.reflected != second.reflected:
        first.unreflect()
        second.unreflect()
    # A step that held the forks themselves would close a cycle, and their tables would linger.
    paths = first.steps, second.steps

    def apply(band: Band) -> None:
        other = band.copy()
        gaps.apply(paths[0], other)
        gaps.apply(paths[1], band)
        joint.combine(other, band)

    def trace(band: Band) -> Pullback:
        other = band.copy()
        ways_back = gaps.trace(paths[0], other), gaps.trace(paths[1], band)
        own = band.copy()
        joint.combine(other, band)

        def pullback(adjoints: Adjoints) -> None:
            forked = adjoints.fork()
            joint.pull_back(other, own, forked, adjoints)
            ways_back[0](forked)
            ways_back[1](adjoints)
            for total, term in zip(adjoints[:3], forked[:3], strict=True):
                total += term

        return pullback

    def read(before: Gaps) -> Fill:
        other, own = (gaps.carry(steps, before, keep=True) for steps in paths)

        def fill(band: Band) -> None:
            gaps.copying(own.gap, own.tangent)(band)
            rows = band.rows
            joint.combine(band._replace(gap=other.gap[rows], tangent=other.tangent[rows]), band)

        return fill

    # Where neither path mixes pairs, a band goes through both while it is cached.
    mixes = any(isinstance(step, Mixing) for step in first.steps + second.steps)
    # A first path with no steps ends in the old pairs themselves, which must then be left alone.
    lag = 0 if first.steps and first.sides == recursion.sides else None
    step = Mixing(first.sides, read, lag) if mixes else Pointwise(apply, trace)
    recursion.add(step, joint.log_sd, nbytes=joint.nbytes + first.nbytes + second.nbytes)
    recursion.exact = first.exact and second.exact
    recursion.widths, recursion.reflected = first.widths, first.reflected


def independent_sum(log_first: Array, log_second: Array) -> Joint:
    """Return the joint that adds the kernels of two terms with these scales: see `sums`."""
    fractions, log_sd = sum_of_two(log_first, log_second)

    def combine(first: Band, second: Band) -> None:
        _add(fractions, *second.tile, first.gap, first.tangent, second.gap, second.tangent)

    def pull_back(first: Band, second: Band, of_first: Adjoints, of_second: Adjoints) -> None:
        record = first.gap, first.tangent, second.gap, second.tangent
        _pull_back(fractions, *second.tile, record, of_first, of_second)

    return Joint(combine, pull_back, log_sd, fractions.nbytes)


@compiled
def _add(
    fractions: Array,
    rows: Indices,
    starts: Indices,
    first_gap: Array,
    first_tangent: Array,
    gap: Array,
    tangent: Array,
) -> None:
    widest_vectors()
    for r in range(len(rows)):
        i, start, firsts, seconds = rows[r], starts[r], first_gap[r], gap[r]
        alpha, alphas = fractions[0, i], fractions[0, start:]
        beta, betas = fractions[1, i], fractions[1, start:]
        for j in range(len(seconds)):
            first = with_term(0.0, alpha, alphas[j], firsts[j])
            seconds[j] = with_term(first, beta, betas[j], seconds[j])
        if tangent.size:
            firsts, seconds = first_tangent[r], tangent[r]
            for j in range(len(seconds)):
                first = tangent_with_term(0.0, alpha, alphas[j], firsts[j])
                seconds[j] = tangent_with_term(first, beta, betas[j], seconds[j])


@compiled
def _pull_back(
    fractions: Array,
    rows: Indices,
    starts: Indices,
    record: tuple[Array, Array, Array, Array],
    first: Adjoints,
    second: Adjoints,
) -> None:
    gap, tangent, other_gap, other_tangent = record
    for r in range(len(rows)):
        i, start = rows[r], starts[r]
        alpha, alphas = fractions[0, i], fractions[0, start:]
        beta, betas = fractions[1, i], fractions[1, start:]
        for j in range(gap.shape[1]):
            turn = gap_by_ratio(alpha, alphas[j], gap[r, j], beta, betas[j], other_gap[r, j])
            of_ratio = first.gap[r, j] * turn
            first.gap[r, j] *= alpha * alphas[j]
            second.gap[r, j] *= beta * betas[j]
            if tangent.size:
                first.tangent[r, j] *= alpha * alphas[j]
                second.tangent[r, j] *= beta * betas[j]
                of_ratio += beta * beta * first.tangent[r, j] * tangent[r, j]
                of_ratio -= alpha * alpha * second.tangent[r, j] * other_tangent[r, j]
            first.log_sd[r, j] = alpha * alpha * first.log_sd[r, j] + of_ratio
            second.log_sd[r, j] = beta * beta * second.log_sd[r, j] - of_ratio
