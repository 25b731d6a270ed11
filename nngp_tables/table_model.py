"""The model of `nngp predict` and the `/data` page, for a program."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from html import escape
from os import PathLike
from pathlib import Path
from typing import Self, TypeAlias

import pandas as pd
from narwhals.typing import IntoFrame

from nngp_tables.learning import Distrusted, model, pose, prediction, saved
from nngp_tables.reading import Form, Hints, Table, from_frame, read_file, to_pandas
from nngp_tables.writing import write_whole

Source: TypeAlias = "pd.DataFrame | IntoFrame | str | PathLike[str]"

# By the names that pandas gives them.
_LABEL_TYPES: dict[str, Callable[[str], object]] = {
    "string": str,
    "boolean": "True".__eq__,
    "integer": int,
    "floating": float,
}


class TableModel:
    """A tuned NNGP that takes a table as it is: with text, dates and gaps.

    Get one from `fit` or `load`. `notes` says what `fit` decided about the table, and `distrusted`
    lists the cells that it took for mistakes: `row`, `column`, `value` and `expected`. A DataFrame
    may be of pandas, Polars or Arrow; results are of pandas.
    """

    def __init__(
        self, fitted: model.Model, notes: Sequence[str] = (), distrusted: Sequence[Distrusted] = ()
    ) -> None:
        self._model = fitted
        self.notes = [*notes, *fitted.fit.on_transform()]
        self.distrusted = pd.DataFrame(distrusted, columns=Distrusted._fields)

    def __repr__(self) -> str:
        fitted = self._model
        sizes = f"{len(fitted.names):,} columns of {fitted.rows:,} rows"
        return f"<TableModel of {fitted.target.name!r}, from {sizes}>"

    def _repr_html_(self) -> str:
        shares = pd.Series(self.relevance, name="relevance").map("{:.0%}".format).to_frame()
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        return f"<p><b>{escape(repr(self)[1:-1])}</b></p>{shares.to_html()}<ul>{notes}</ul>"

    @classmethod
    def fit(
        cls,
        table: Source,
        target: str,
        *,
        ignore: Sequence[str] = (),
        classify: bool = False,
        hints: Hints | None = None,
    ) -> Self:
        """Learn `target` from the other columns of a DataFrame or a file, except `ignore`.

        A target of text is a classification; with `classify`, so is one of numbers.
        """
        names = [ignore] if isinstance(ignore, str) else [*map(str, ignore)]
        table = _source(table)
        read = _read(table, hints)
        problem = pose(read, str(target), names, classify)
        fitted = model.fit(problem)
        if isinstance(table, pd.DataFrame) and problem.has_classes:
            labels = table.iloc[list(read.rows), list(read.columns).index(problem.target.name)]
            found = pd.api.types.infer_dtype(labels.astype(object).dropna())
            fitted = replace(fitted, label_type=found if found in _LABEL_TYPES else "string")
        return cls(fitted, problem.notes, problem.distrusted)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a file from `save`, from `nngp predict --save` or from the `/data` page."""
        return cls(saved.load(Path(path).read_bytes(), Path(path).name))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model, which includes its training rows, as data that later releases open."""
        write_whole(saved.dump(self._model), Path(path))

    def predict(
        self, table: Source, *, interval: float | None = None, hints: Hints | None = None
    ) -> pd.DataFrame:
        """Return the columns that the command adds, with a row for each row of `table`.

        These are `mean` and `sd`, and with `interval` also `lower` and `upper`; or `prediction`,
        `probability` and one for each class. `warning` is there if some row has one. The result
        keeps a DataFrame's index, and has the notes on the table in `attrs["notes"]`.
        """
        table = _source(table)
        read = _read(table, hints, [feature.form for feature in self._model.features])
        found = prediction.predict(self._model, read, interval)
        if self._model.classes:
            typed = _LABEL_TYPES[self._model.label_type]
            found.added["prediction"] = [c and typed(c) for c in found.added["prediction"]]
        result = pd.DataFrame(found.added, table.index if isinstance(table, pd.DataFrame) else None)
        result.attrs["notes"] = found.notes
        return result

    @property
    def relevance(self) -> dict[str, float]:
        """Each feature's share, by its column's name, from the largest down. They sum to 1."""
        return self._model.relevance


def _source(table: Source) -> pd.DataFrame | Path:
    return Path(table) if isinstance(table, str | PathLike) else to_pandas(table)


def _read(table: pd.DataFrame | Path, hints: Hints | None, features: Sequence[Form] = ()) -> Table:
    if isinstance(table, Path):
        return read_file(table, hints, [form.name for form in features])
    return from_frame(table, hints or Hints(), features)
