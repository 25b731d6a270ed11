"""NNGPRegressor's accuracy, bands and speed.

python -m benchmarks.regression uci FOLDER      the six UCI tables, as FOLDER/<name>.npz
python -m benchmarks.regression clutter FOLDER  concrete and energy, with columns of noise added
python -m benchmarks.regression bands
python -m benchmarks.regression long
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import measure, real_tables
from nngp_core import scores
from nngp_core.estimators import NNGPRegressor
from nngp_core.typing import Array

#: How many of the standard splits are run, and the RMSE and log density of MC dropout as published
#: in Gal and Ghahramani's repository.
UCI = {
    "yacht": (20, 0.67, -1.25),
    "energy": (20, 0.54, -1.21),
    "concrete": (20, 4.82, -2.93),
    "wine": (20, 0.62, -0.93),
    "kin8nm": (5, 0.08, 1.14),
    "power": (5, 4.01, -2.80),
}
#: For each number of training rows, how many samples of each table are fitted.
SAMPLES = {20: 10, 50: 5, 500: 1}
PRICES = ("Computers", "Diamonds", "Sacramento")


def on_splits(x: Array, y: Array, tests: Array) -> Array:
    """Return the RMSE, the log density and the 95% band's coverage on each split: (3, splits)."""
    found = []
    for test in tests.astype(int):
        model = NNGPRegressor().fit(np.delete(x, test, axis=0), np.delete(y, test))
        predictive = model.predictive(x[test])
        inside = np.abs(predictive.cdf(y[test]) - 0.5) < 0.475
        density = predictive.log_density(y[test]).mean()
        found.append([scores.rmse(y[test], predictive.mean), density, inside.mean()])
    return np.transpose(found)


def with_error(values: Array, digits: int) -> str:
    return f"{values.mean():.{digits}f} ± {values.std(ddof=1) / np.sqrt(len(values)):.{digits}f}"


def uci(folder: Path) -> Iterator[list[object]]:
    yield ["Table", "Splits", "RMSE", "Log density", "95% band covers", "MC dropout"]
    for name, (splits, *published) in UCI.items():
        table = np.load(folder / f"{name}.npz")
        rmse, density, inside = on_splits(table["x"], table["y"], table["test"][:splits])
        ours = with_error(rmse, 4 if rmse.mean() < 0.1 else 3), with_error(density, 3)
        yield [name, splits, *ours, f"{inside.mean():.1%}", "{:.2f} / {:.2f}".format(*published)]


def clutter(folder: Path) -> Iterator[list[object]]:
    yield ["Table", "Columns of noise", "RMSE without", "RMSE with", "Ratio"]
    for name, columns in (("concrete", 20), ("energy", 15)):
        table = np.load(folder / f"{name}.npz")
        noise = np.random.default_rng(0).normal(size=(len(table["x"]), columns))
        plain, cluttered = (
            on_splits(x, table["y"], table["test"][:5])[0]
            for x in (table["x"], np.hstack([table["x"], noise]))
        )
        means = f"{plain.mean():.3f}", f"{cluttered.mean():.3f}"
        yield [name, columns, *means, with_error(cluttered / plain, 3)]


def covered(table: real_tables.Table, rows: int, seed: int) -> list[float]:
    """Return the band's coverage of up to 1,000 other rows: all, and two kinds of dearest fifth."""
    train, test = np.split(
        np.random.default_rng(seed).permutation(len(table.y))[: rows + 1000], [rows]
    )
    model = NNGPRegressor(feature_groups=table.groups.tolist()).fit(table.x[train], table.y[train])
    predictive, y = model.predictive(table.x[test]), table.y[test].astype(float)
    inside = np.abs(predictive.cdf(y) - 0.5) < 0.475
    fifths = (inside[np.argsort(by)[-len(y) // 5 :]] for by in (predictive.mean, y))
    return [inside.mean(), *(fifth.mean() for fifth in fifths)]


def bands(_: Path) -> Iterator[list[object]]:
    sizes = [f"{rows} rows" for rows in SAMPLES]
    yield ["Table", *sizes, "Dearest fifth, as predicted", "Dearest fifth, as sold"]
    everything = []
    for name, source in real_tables.DEVELOPMENT.items():
        table = real_tables.load(source)
        found = [
            np.mean([covered(table, rows, seed) for seed in range(samples)], axis=0)
            if rows < len(table.y)
            else np.full(3, np.nan)
            for rows, samples in SAMPLES.items()
        ]
        everything.append([each[0] for each in found])
        dearest = found[-1][1:] if name in PRICES else [np.nan] * 2
        yield [name, *("" if np.isnan(p) else f"{p:.1%}" for p in (*everything[-1], *dearest))]
    yield ["Mean", *(f"{p:.1%}" for p in np.nanmean(everything, axis=0)), "", ""]


def long(_: Path) -> Iterator[list[object]]:
    yield ["Function of 20,000 rows", "Noise sd found (true: 0.1)", "95% band covers"]
    rng = np.random.default_rng(0)
    x = rng.normal(size=(21_000, 8))
    for name, f in {
        "sin 3x₁ · cos 3x₂ + x₃ x₄": np.sin(3 * x[:, 0]) * np.cos(3 * x[:, 1]) + x[:, 2] * x[:, 3],
        "Σ sin 2xᵢ over 8 features": np.sin(2 * x).sum(axis=1),
    }.items():
        y = f + rng.normal(0, 0.1, len(x))
        model = NNGPRegressor().fit(x[1000:], y[1000:])
        lower, upper = model.predict_interval(x[:1000])
        inside = (lower < y[:1000]) & (y[:1000] < upper)
        yield [name, f"{np.sqrt(model.noise_variance_):.3f}", f"{inside.mean():.1%}"]


def main() -> None:
    parts = {part.__name__: part for part in (uci, clutter, bands, long)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    arguments = parser.parse_args()
    rows = parts[arguments.part](arguments.folder)
    measure.print_table([str(title) for title in next(rows)], rows)


if __name__ == "__main__":
    main()
