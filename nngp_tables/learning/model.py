"""Fit a tuned NNGP to a problem, and say what tuning chose."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, cast

import numpy as np

from nngp_core import progress
from nngp_core.estimators import NNGPRegressor
from nngp_core.solvers import Solver
from nngp_tables import limits
from nngp_tables.learning import encoding
from nngp_tables.learning.encoding import Feature
from nngp_tables.learning.gaps import Donors
from nngp_tables.learning.problem import Problem
from nngp_tables.learning.training import NNGP, Training, new_estimator, prepare
from nngp_tables.messages import listing, quote
from nngp_tables.reading import Form

# Half of the n² doubles of the kernel matrix, with room for a batch of predictions.
_BYTES_A_PAIR, _BYTES_A_ROW = 4.6, 30_000


@dataclass(frozen=True)
class TuningReport:
    """What tuning chose, and from how many rows."""

    rows: int
    tuning_rows: int
    depth_rows: int
    evidence_by_depth: dict[int, float]
    depth: int
    sigma_w: float
    sigma_b: float
    noise: float | None  # in the target's units, which classes do not have
    transform: str  # of the target, or ""

    @property
    def is_tuned_on_a_sample(self) -> bool:
        return self.tuning_rows < 0.9 * self.rows  # a few repeated rows count once

    def __str__(self) -> str:
        subset = f", tuned on {self.tuning_rows:,} of them" * self.is_tuned_on_a_sample
        noise = "" if self.noise is None else f", noise σ_n = {self.noise:.3g}"
        return (
            f"NNGP on {self.rows:,} rows{subset}: depth {self.depth}, σ_ω = {self.sigma_w:.3g}, "
            f"σ_β = {self.sigma_b:.3g}{noise}."
        )

    def on_transform(self) -> list[str]:
        """Return a sentence if the target was transformed."""
        told = (
            f"The NNGP learns {self.transform}, which fits better than the target y itself. "
            "Results are in the units of y, and the band is lopsided."
        )
        return [told] if self.transform else []


@dataclass(frozen=True, eq=False)
class Model:
    """All that it takes to predict the rows of another table."""

    target: Form
    features: Sequence[Feature]
    donors: Donors
    estimator: NNGP
    rows: int
    label_type: str = "string"  # what the labels were in the DataFrame that it was fitted to

    @classmethod
    def learn(cls, target: Form, training: Training, solver: Solver | None = None) -> Self:
        estimator = new_estimator(training, solver=solver).fit(training.x, training.y)
        return cls(target, training.features, training.donors, estimator, len(training.x))

    @property
    def names(self) -> list[str]:
        """The columns that it predicts from."""
        return [feature.form.name for feature in self.features]

    @property
    def classes(self) -> list[str]:
        """The labels in the order of their probabilities; none in a regression."""
        return [*map(str, getattr(self.estimator, "classes_", ()))]

    @property
    def fit(self) -> TuningReport:
        nngp = self.estimator
        noise, transform = None, ""
        if isinstance(nngp, NNGPRegressor):
            noise, transform = (
                float(np.sqrt(nngp.noise_variance_)),
                str(nngp.target_transform_ or ""),
            )
        network = cast(tuple[int, float, float], (nngp.depth_, nngp.sigma_w_, nngp.sigma_b_))
        return TuningReport(
            self.rows,
            nngp.tuning_rows_,
            nngp.depth_rows_,
            nngp.evidence_by_depth_,
            *network,
            noise,
            transform,
        )

    @property
    def relevance(self) -> dict[str, float]:
        """Each feature's share by name, the largest first. Measuring it costs many predictions."""
        groups, parts = np.array(encoding.groups(self.features)), self.estimator.feature_relevance_
        shares = {name: float(parts[groups == name].sum()) for name in groups.tolist()}
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def on_relevance(self) -> list[str]:
        """Return a sentence on the features that count most, if there is a choice."""
        shares = [f"{quote(name)} {share:.0%}" for name, share in self.relevance.items()]
        return [f"Relevance: {listing(shares)}."] if shares[1:] else []


def fit(problem: Problem, solver: Solver | None = None) -> Model:
    """Learn from every row of the problem that has a target."""
    share = 0.3 if problem.has_gaps else 0.0
    with progress.part(0.0, share):
        training = prepare(problem.columns, problem.target, problem.rows, problem.pilot)
    with progress.part(share, 1.0):
        return Model.learn(problem.target.form, training, solver)


def require_exact_fit(problem: Problem, advice: str) -> None:
    """Refuse at once if the Cholesky factor has no room, where iterating would take too long."""
    rows = len(problem.rows)
    size = rows * (_BYTES_A_PAIR * rows + _BYTES_A_ROW + 8 * len(problem.columns))
    limits.require_memory(size, f"{problem.table.source}: an exact fit to {rows:,} rows", advice)
