"""Find the cells that are mistakes: a code for "missing", a lost decimal point, a slipped key.

A number far outside its column's bulk is a *suspect*. If the target is a number, a pilot fit to the
other rows hears each one. Whatever that or another column bears out is kept. The rest are
*distrusted*: a feature becomes a gap, and a target's row is not learnt from.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from nngp_core import progress
from nngp_core.estimators import NNGPRegressor
from nngp_core.estimators.tails import WILD_SCORE, Bulk
from nngp_core.typing import Array, Indices
from nngp_tables.learning import encoding
from nngp_tables.learning.answers import expectation
from nngp_tables.learning.training import Pilot, Training, with_draws
from nngp_tables.reading import Column, Table, show

Mask = NDArray[np.bool_]

_CODE = re.compile(r"-?99+(\.9+)?")
_MOST_SOUND_ROWS = 1000
_COMPLETIONS = 20
# A feature with this normal score is as likely a mistake as not; the odds go with the score cubed.
_EVEN_SCORE, _ODDS_POWER = 12.0, 3.0
# In a table with many glaring mistakes, any suspect is likelier one than not.
_GLARING_SCORE, _MANY_MISTAKES = 120.0, 3
_LONG_ODDS = 5.0  # in nats
# A target is a mistake if it is so many sd from the pilot's answer: a code, a wild one, any other.
_CODE_ERROR, _WILD_ERROR, _TAIL_ERROR = 3.0, 5.0, 8.0
# It is none if the pilot's answer goes at least this part of the way out to it.
_PART_OF_THE_WAY = 0.2
# Among positive targets, one that is under this part of the bulk's lower end is a suspect too.
_DWARF = 0.2
_BY_CHANCE = 0.01


class Distrusted(NamedTuple):
    """A cell that is not learnt from: its row in the file, its text, and what was expected."""

    row: int
    column: str
    value: str
    expected: str


class Screened(NamedTuple):
    """The columns with a gap for each distrusted cell."""

    target: Column
    columns: list[Column]
    distrusted: list[Distrusted]
    pilot: Pilot | None  # if one was needed


def screen(table: Table, target: Column, columns: Sequence[Column], rows: Indices) -> Screened:
    """Judge the cells of `rows`, but for those of the columns that the hints say to trust."""
    trusted = set(map(table.find, table.hints.trust))
    doubts = np.column_stack([_doubts(c, rows, c.name in trusted) for c in columns])
    far = _far_targets(target, rows, target.name in trusted)
    if not (far.any() or doubts.any()):
        return Screened(target, [*columns], [], None)

    features = encoding.learn(columns, target, rows)
    owners = np.repeat(np.arange(len(features)), [len(f.groups) for f in features])
    typed, y = encoding.encode(features, columns, rows), target.values[rows]
    numbers = y[:, None] == np.unique(y) if target.is_text else y[:, None]
    for index in np.flatnonzero(doubts.any(axis=0)).tolist():
        others = np.column_stack([typed[:, owners != index], numbers])
        doubts[_borne_out(doubts[:, index] > 0, columns[index].values[rows], others), index] = 0
    if not (far.any() or doubts.any()):
        return Screened(target, [*columns], [], None)

    is_careless = bool(np.sum(doubts >= _GLARING_SCORE) >= _MANY_MISTAKES)
    doubts /= WILD_SCORE if is_careless else _EVEN_SCORE
    x = np.where(doubts[:, owners] > 0, np.nan, typed)
    sound = np.random.default_rng(0).permutation(np.flatnonzero(~far))[:_MOST_SOUND_ROWS]
    with progress.part(0.0, 0.8, "Checking far values"):
        training = progress.aside(with_draws)(features, x[sound], y[sound])
        pilot = None if target.is_text else Pilot(training, x[sound])

    found: list[tuple[int, Column, str]] = []
    with progress.part(0.8, 1.0, "Checking far values"):
        suspects = np.flatnonzero(doubts.any(axis=1))
        for some, drafts in training.donors.complete(x[suspects], _COMPLETIONS):
            at = suspects[some]
            kept = (doubts[at] > 0) & (doubts[at] < 1)  # a class would hardly shift the odds
            if pilot:
                kept = _hear_features(pilot, training, drafts, typed[at], doubts[at], owners, y[at])
            x[at] = np.where(kept[:, owners], typed[at], x[at])
            bands = np.quantile(drafts, [0.5, 0, 1], axis=1)
            for place, index in np.argwhere((doubts[at] > 0) & ~kept).tolist():
                band = bands[:, place, np.argmax(owners == index)]
                found.append((at[place], columns[index], expectation(band, columns[index].form)))
    if pilot and far.any():
        wrong, expected = progress.aside(_hear_targets)(pilot, training, x, y, far, is_careless)
        wrong &= ~_borne_out(wrong, y, typed)
        found += [
            (i, target, expectation(expected[i], target.form))
            for i in np.flatnonzero(wrong).tolist()
        ]

    target, *kept_columns = (
        _without(column, rows[[row for row, owner, _ in found if owner is column]])
        for column in (target, *columns)
    )
    distrusted = [
        Distrusted(table.rows[rows[row]], c.name, show(table.columns[c.name][rows[row]]), expected)
        for row, c, expected in found
    ]
    return Screened(target, kept_columns, sorted(distrusted), pilot)


def _doubts(column: Column, rows: Indices, is_trusted: bool) -> Array:
    """Return the normal score of each suspect of a feature, and 0 for any other cell."""
    doubts, known = np.zeros(len(rows)), column.known[rows]
    values = column.values[rows][known]
    if not (column.is_text or is_trusted) and (bulk := Bulk.of(values)):
        wild = bulk.wild(values)
        scores = np.where(wild, bulk.scores(values), 0.0)
        doubts[known] = np.where(_are_codes(values, wild), scores + _GLARING_SCORE, scores)
    return doubts


def _far_targets(target: Column, rows: Indices, is_trusted: bool) -> Mask:
    y = target.values[rows]
    if target.is_text or is_trusted or not (bulk := Bulk.of(y)):
        return np.zeros(len(rows), bool)
    far = (bulk.beyond(y) > 1) | ((bulk.low > 0) & (y != 0) & (y < _DWARF * bulk.low))
    return np.asarray(far | _are_codes(y, far))


def _are_codes(values: Array, far: Mask) -> Mask:
    """Return which values are all nines, and either `far` or below 0 where nothing else is."""
    alone = (values < 0) & (len(np.unique(values[values < 0])) <= 2) & (np.mean(values < 0) < 0.5)
    return np.isin(values, _codes(values[far | alone]))


def _codes(values: Iterable[float]) -> list[float]:
    return [value for value in set(values) if _CODE.fullmatch(show(value))]


def _borne_out(suspects: Mask, values: Array, others: Array) -> Mask:
    """Return the suspects that stand together at one end of another column, as mistakes do not.

    Such are the rows of a rare category, or the few giants among firms. A code is never borne out.
    """
    rows = np.flatnonzero(suspects & ~np.isin(values, _codes(values[suspects])))
    found, counts = np.zeros(len(values), bool), np.arange(1, len(rows) + 1)
    if len(rows) > 1:
        # For each end of each column, how many rows lie at least as near it as each suspect.
        ranks = np.array(
            [np.sort(c).searchsorted(c[rows], "right") for c in (*others.T, *-others.T)]
        )
        nearest = np.sort(ranks, axis=1)
        # The chance that so many lie so near the end, had they fallen at random.
        chances = special.bdtrc(counts - 1, len(rows), nearest / len(values))
        chances[(nearest > 4 * counts) | (counts == 1)] = 1.0
        end, last = np.unravel_index(chances.argmin(), chances.shape)
        found[rows] = (ranks[end] <= nearest[end, last]) & (chances.min() < _BY_CHANCE / len(ranks))
    return found


@progress.aside
def _hear_features(
    pilot: Pilot,
    training: Training,
    drafts: Array,
    typed: Array,
    doubts: Array,
    owners: Indices,
    y: Array,
) -> Mask:
    """Return the suspects that explain their row's target well enough to outweigh the doubt.

    A row's are tried each alone, and all together, against its `drafts`, in which all are gaps.
    """
    suspects = doubts > 0
    log_odds = _ODDS_POWER * np.log(np.where(suspects, doubts, 1.0))
    # Only a target that is out of the ordinary can outweigh long odds.
    bulk = Bulk.of(training.y)
    is_usual = bulk.beyond(y) < 0.25 if bulk else np.zeros(len(y), bool)
    heard = suspects & ~(is_usual[:, None] & (log_odds > _LONG_ODDS))
    cases = [
        (row, case)
        for row in np.flatnonzero(heard.any(axis=1))
        for case in np.unique([heard[row] & False, *np.diag(heard[row]), heard[row]], axis=0)
    ]
    kept = np.zeros_like(suspects)
    if not cases:
        return kept
    rows, as_typed = map(np.array, zip(*cases, strict=True))
    candidates = np.where(as_typed[:, None, owners], typed[rows, None], drafts[rows])
    fits = special.logsumexp(pilot.log_likelihood(candidates, y[rows]), axis=1, b=1 / _COMPLETIONS)
    # The target may be the mistake, and then it says nothing.
    reach = np.maximum(y[rows] - training.y.min(), training.y.max() - y[rows])
    fits = np.logaddexp(fits, np.log(_BY_CHANCE / 10) - np.log(reach))
    for case in np.argsort(fits - np.sum(as_typed * log_odds[rows], axis=1)):
        kept[rows[case]] = as_typed[case]  # the best comes last
    return kept


def _hear_targets(
    pilot: Pilot, training: Training, x: Array, y: Array, far: Mask, is_careless: bool
) -> tuple[Mask, Array]:
    """Return which of the `far` targets are mistakes, and the pilot's answer and band for them."""
    wrong, expected, bulk = far.copy(), np.zeros((len(y), 3)), Bulk.of(y)
    if not (bulk and isinstance(pilot.estimator, NNGPRegressor)):
        return far & False, expected
    drafts = x[far, None].repeat(_COMPLETIONS, axis=1)
    for some, completions in training.donors.complete(x[far], _COMPLETIONS):
        drafts[some] = completions
    expected[far] = pilot.expected(drafts)
    errors = np.abs(pilot.errors(drafts, y[far])[0]).min(axis=1)
    is_code, is_wild = _are_codes(y, far)[far], bulk.scores(y[far]) > WILD_SCORE
    limit = np.select([is_code, is_wild], [_CODE_ERROR, _WILD_ERROR], _TAIL_ERROR)
    followed = (expected[far, 0] - bulk.median) / (y[far] - bulk.median) > _PART_OF_THE_WAY
    kept = (errors <= limit) | (~is_code & followed & (bulk.beyond(y[far]) > 1))
    if not is_careless:
        # Noise with a long tail, as that of profits, has errors of every size with no gap between.
        usual = np.abs(pilot.errors(training.x[:, None], training.y)[0][:, 0])
        for row in np.argsort(errors):
            nearly_as_far = np.append(usual, errors[kept]) > errors[row] / 3
            kept[row] |= not is_code[row] and nearly_as_far.sum() >= 3
    wrong[far] = ~kept
    return wrong, expected


def _without(column: Column, rows: Indices) -> Column:
    """Return the column with gaps in these rows. A code among them is a gap in later files too."""
    if not len(rows):
        return column
    values, words = column.values.copy(), sorted(map(show, _codes(column.values[rows])))
    values[rows] = np.nan
    form = replace(column.form, gap_words=(*column.form.gap_words, *words))
    return replace(column, form=form, values=values)
