"""Turn typed columns into a matrix, in the same way for training and new rows. A gap is NaN."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from nngp_core.typing import Array, Indices
from nngp_tables import limits
from nngp_tables.learning import cycles
from nngp_tables.messages import TableError, amount, listing, named, quote
from nngp_tables.reading import Column, Form, dates, fold, gap_words, numerals, readings

MOST_LEVELS = 50
_FAR = 0.5  # of the training range, beyond either end of it
_FEWEST_TELLING_GAPS = 5
_BY_CHANCE = 0.002
_OWN_CATEGORY = "which counts as a category of its own"
_AVERAGED = "so the prediction is averaged over what it could be"


@dataclass(frozen=True)
class Measured:
    """A column of values; then a date's place in each of `cycles`; then perhaps a flag for gaps."""

    form: Form
    low: float
    median: float
    high: float
    cycles: Sequence[str]
    flags_gaps: bool

    @property
    def groups(self) -> list[str]:
        """A name for each column of the matrix. Those of one name share a scale."""
        name = self.form.name
        seasonal = [f"{name}: {c}" for c in self.cycles for _ in range(cycles.WIDTHS[c])]
        return [name, *seasonal] + [f"{name}: is missing"] * self.flags_gaps

    def encode(self, values: NDArray[Any]) -> Array:
        gaps = np.isnan(values)
        if self.low == self.high:  # as in a column of ones and blanks
            values = np.where(gaps, self.low, values)
        seasonal = [cycles.encode(cycle, values) for cycle in self.cycles]
        return np.column_stack([values, *seasonal] + [gaps] * self.flags_gaps)

    def remarks(self, values: NDArray[Any], rows: Sequence[int]) -> list[str]:
        gaps = [rows[index] for index in np.flatnonzero(np.isnan(values)).tolist()]
        role = _OWN_CATEGORY if self.low == self.high else _AVERAGED
        return [f"no value in {named('row', gaps)}, {role}"] if gaps else []

    def far(self, values: NDArray[Any]) -> dict[int, str]:
        """Return a warning for each value that lies far from all that training saw."""
        reach = _FAR * (self.high - self.low)
        outside = np.flatnonzero((values < self.low - reach) | (values > self.high + reach))
        low, high = (written(end, self.form) for end in (self.low, self.high))
        known = f"is far outside the training range, {low} to {high}"
        name = self.form.name
        return {i: f"{name} {written(values[i], self.form)} {known}" for i in outside.tolist()}


@dataclass(frozen=True)
class Categorical:
    """One 0/1 column for each level. A value that training has not `seen` is a gap."""

    form: Form
    levels: Sequence[str]
    seen: Sequence[str]  # with "" if a gap is a category of its own
    allows_for_new: bool = True  # whether the band of a value that it has not seen is widened

    @property
    def groups(self) -> list[str]:
        return [self.form.name] * len(self.levels)

    def encode(self, values: NDArray[Any]) -> Array:
        codes = {
            value: [np.nan if known is None else known == level for level in self.levels]
            for value, known in self._recognise(values).items()
        }
        return np.array([codes[value] for value in values], float).reshape(-1, len(self.levels))

    def remarks(self, values: NDArray[Any], rows: Sequence[int]) -> list[str]:
        known = self._recognise(values)
        remarks = []
        if gaps := [row for row, value in zip(rows, values, strict=True) if not value]:
            role = _OWN_CATEGORY if "" in self.seen else _AVERAGED
            remarks.append(f"no value in {named('row', gaps)}, {role}")
        if new := [quote(value) for value, match in known.items() if value and match is None]:
            remarks.append(
                f"the training table has no {listing(new)}, so the prediction is averaged over "
                "the categories that it has"
                + ", with a band that allows for one unlike them"
                * self.allows_for_new
            )
        if other := {v: match for v, match in known.items() if match and match != v}:
            remarks.append(readings(other))
        return remarks

    def is_new(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        """Return which values are a category that training has not seen, as opposed to a gap."""
        known = self._recognise(values)
        gaps = gap_words.among_labels(known) | {""}
        return np.array([known[value] is None and value not in gaps for value in values], bool)

    def _recognise(self, values: NDArray[Any]) -> dict[str, str | None]:
        """Map each distinct value to its spelling in training, or to None if it has none."""
        seen, alike = set(self.seen), Counter(map(_essence, self.seen))
        spellings = {_essence(value): value for value in seen if alike[_essence(value)] == 1}
        distinct = dict.fromkeys(values)
        gaps = gap_words.among_labels(distinct)
        return {
            v: v
            if v in seen
            else spellings.get(_essence(v), spellings.get("") if v in gaps else None)
            for v in distinct
        }


Feature = Measured | Categorical


class Unseen(NamedTuple):
    """Which `rows` have a new category in some `columns` of the matrix, and the known `codes`."""

    rows: NDArray[np.bool_]
    columns: slice
    codes: Array


def learn(columns: Sequence[Column], target: Column, rows: Indices) -> list[Feature]:
    """Return how to encode each column, from its training `rows` alone."""
    features = [_learn(column, target, rows) for column in columns]
    if len(groups(features)) > limits.ENCODED_COLUMNS:
        raise TableError(
            f"the categories make more than {limits.ENCODED_COLUMNS:,} columns, which is the "
            "limit; leave some text columns out"
        )
    return features


def encode(features: Sequence[Feature], columns: Sequence[Column], rows: Indices) -> Array:
    """Return the matrix of `rows`, where `columns` correspond to `features` in order."""
    pairs = zip(features, columns, strict=True)
    return np.hstack([feature.encode(column.values[rows]) for feature, column in pairs])


def unseen(features: Sequence[Feature], columns: Sequence[Column], rows: Indices) -> list[Unseen]:
    """Return where that matrix has a gap because a category is new."""
    found, start = [], 0
    for feature, column in zip(features, columns, strict=True):
        place = slice(start, start := start + len(feature.groups))
        if isinstance(feature, Categorical) and feature.allows_for_new:
            levels = feature.seen if len(feature.seen) == 2 else feature.levels
            codes = feature.encode(np.array(levels, object))
            found.append(Unseen(feature.is_new(column.values[rows]), place, codes))
    return found


def groups(features: Sequence[Feature]) -> list[str]:
    return [group for feature in features for group in feature.groups]


def continuous(features: Sequence[Feature]) -> NDArray[np.bool_]:
    """Return which columns of the matrix may take a value between those that were seen."""
    return np.array(
        [
            isinstance(feature, Measured) and not feature.cycles and place == 0
            for feature in features
            for place in range(len(feature.groups))
        ]
    )


def _learn(column: Column, target: Column, rows: Indices) -> Feature:
    values, known = column.values[rows], column.known[rows]
    keeps_gaps = not known.all() and (
        2 * known.sum() <= len(rows)
        or len(set(values[known])) == 1
        or _gaps_tell(known, target.values[rows])
    )
    if column.is_text:
        counts = Counter(values if keeps_gaps else values[known])
        levels = sorted(counts, key=lambda level: (-counts[level], fold(level), level))
        # Of two levels, the second column would only repeat the first.
        del levels[1 if len(levels) == 2 else MOST_LEVELS :]
        return Categorical(column.form, tuple(levels), tuple(sorted(counts)))
    values = values[known] if known.any() else np.zeros(1)
    low, median, high = np.quantile(values, [0, 0.5, 1], method="lower").tolist()
    seasonal = cycles.covered(values) if column.form.kind == "date" else ()
    return Measured(column.form, low, median, high, seasonal, bool(keeps_gaps))


def _gaps_tell(known: NDArray[np.bool_], y: NDArray[Any]) -> bool:
    """Return whether the rows with a gap differ in their target, as when it means "no garage"."""
    if min(known.sum(), (~known).sum()) < _FEWEST_TELLING_GAPS:
        return False
    if y.dtype == object:
        return bool(
            stats.chi2_contingency(stats.contingency.crosstab(known, y).count).pvalue < _BY_CHANCE
        )
    return bool(stats.mannwhitneyu(y[known], y[~known]).pvalue < _BY_CHANCE)


def _essence(label: str) -> str | float:
    """A spreadsheet, or pandas, turns the code 01067 into 1067."""
    return float(label) if len(label) < 16 and numerals.PLAIN.fullmatch(label) else fold(label)


def written(value: float, form: Form) -> str:
    """Return a value of a column of this form as a note shows it."""
    if form.kind in ("date", "time"):
        return dates.iso(value) if form.kind == "date" else dates.clock(value)
    return amount(value) if abs(value) >= 1e3 else f"{value:.4g}"
