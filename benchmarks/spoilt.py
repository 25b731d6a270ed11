"""`TableModel` on real tables as they come, with some of the training cells spoilt.

CATBOOST_PYTHON=<a python with catboost and pandas> RELEASED=<a checkout of 0.2.0> \\
    python -m benchmarks.spoilt FOLDER

Predictions are kept in FOLDER, and those found there are not computed again.
A table that is refused ends the run.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import measure, real_tables

FOLDS = 3
PERCENTS = (0, 1, 3)
MODELS = ("nngp", "released", "catboost")


def spoil(table: pd.DataFrame, percent: int, rng: np.random.Generator) -> pd.DataFrame:
    """Return the table with a mistake in each cell by this chance, but for labels to predict."""
    table = table.copy()
    for name, column in table.items():
        hit = rng.random(len(column)) < percent / 100
        if column.dtype.kind in "if":
            mistakes = np.broadcast_arrays(10 * column, 100 * column, -999, 99999999)
            table[name] = np.where(hit, np.choose(rng.integers(4, size=len(hit)), mistakes), column)
        elif name != table.columns[-1] and column.dtype.kind != "b":
            table[name] = column.mask(hit, column + column.str[-1])
    return table


def write_problems(tables: dict[str, real_tables.Source], folder: Path) -> None:
    for name, source in tables.items():
        table = real_tables.frame(source).dropna(subset=source.target).head(1000)
        table[source.target] = table.pop(source.target)
        if name in real_tables.UNSEEN_CLASSES:
            table[source.target] = "class " + table[source.target].astype(str)
        for fold in range(FOLDS):
            test = np.arange(len(table)) % FOLDS == fold
            for percent in PERCENTS:
                rng = np.random.default_rng([fold, percent, *name.encode()])
                stem = folder / f"{name} {percent} {fold}"
                spoil(table[~test], percent, rng).to_csv(f"{stem}.train.csv", index=False)
                table[test].to_csv(f"{stem}.test.csv", index=False)


def run(model: str, folder: Path) -> None:
    python = os.environ["CATBOOST_PYTHON"] if model == "catboost" else sys.executable
    source = os.environ["RELEASED"] if model == "released" else str(measure.ROOT)
    one_core = {"PYTHONPATH": source, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    script = measure.ROOT / "benchmarks/peers/frames.py"
    subprocess.run([python, "-P", script, model, folder], env=os.environ | one_core, check=True)


def result(model: str, name: str, percent: int, folder: Path) -> tuple[float, float]:
    """Return the RMSE, or for classes the log loss, over all the folds, and the fits' seconds."""
    stems = [folder / f"{name} {percent} {fold}" for fold in range(FOLDS)]
    answers = [np.load(f"{stem}.{model}.npz") for stem in stems]
    found = np.concatenate([each["found"] for each in answers])
    seconds = sum(float(each["seconds"]) for each in answers)
    if name in real_tables.UNSEEN_CLASSES:
        return -np.log(found).mean(), seconds
    y = np.concatenate([pd.read_csv(f"{stem}.test.csv").iloc[:, -1] for stem in stems])
    return np.sqrt(np.mean((found - y) ** 2)), seconds


def rows(names: list[str], folder: Path) -> Iterator[list[str]]:
    """Yield for each level the geometric means of the ratios, and the worst in brackets."""
    (ours, seconds), (released, released_seconds), (catboost, _) = (
        np.transpose(
            [[result(model, name, p, folder) for name in names] for p in PERCENTS], (2, 0, 1)
        )
        for model in MODELS
    )
    for level, percent in enumerate(PERCENTS):
        others = ours[0], catboost[level], catboost[0], released[level]
        ratios = [*(ours[level] / other for other in others), (seconds / released_seconds)[level]]
        yield [f"{percent}%", *(f"{np.exp(np.log(r).mean()):.3g} ({r.max():.3g})" for r in ratios)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    write_problems(real_tables.UNSEEN | real_tables.UNSEEN_CLASSES, folder)
    for model in MODELS:
        run(model, folder)
    for score, tables in (("RMSE", real_tables.UNSEEN), ("Log loss", real_tables.UNSEEN_CLASSES)):
        ratios = ["own, clean", "CatBoost", "CatBoost, clean", "0.2.0"]
        header = ["Spoilt", *(f"{score} ÷ {name}" for name in ratios), "Time ÷ 0.2.0"]
        measure.print_table(header, rows(list(tables), folder))


if __name__ == "__main__":
    main()
