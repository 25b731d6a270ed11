"""A row with a gap gets the average over what the gap could be, and an honest band."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nngp_tables import Hints, TableModel
from nngp_tables.learning import model, prediction
from nngp_tables.learning.answers import Values, summarise
from nngp_tables.learning.baselines import Normal
from nngp_tables.learning.gaps import Donors
from nngp_tables.learning.problem import pose
from nngp_tables.reading.frames import from_frame


def flats(count, seed):
    rng = np.random.default_rng(seed)
    area, town = rng.uniform(30, 180, count), rng.integers(3, size=count)
    rooms = np.round(area / 30 + rng.normal(0, 1, count))
    price = 3_000 * area + 40_000 * town + rng.normal(0, 10_000, count)
    return pd.DataFrame(
        {"area": area, "rooms": rooms, "town": np.array([*"abc"])[town], "y": price}
    )


def judge(found, y):
    """Return the RMSE, and the share inside the band."""
    return np.sqrt(np.mean((found["mean"] - y) ** 2)), y.between(found.lower, found.upper).mean()


@pytest.fixture(scope="module", params=[0, 12], ids="{} gaps in training".format)
def fitted(request):
    known = flats(120, 0)
    known.loc[: request.param - 1, "area"] = np.nan
    return TableModel.fit(known, "y")


@pytest.mark.parametrize(
    ("change", "best"),
    [({"area": np.nan}, 75_000), ({"town": "new"}, 34_000), ({}, 10_000)],
    ids=["no area", "a new town", "whole"],
)
def test_rows_with_a_gap_are_covered_and_the_others_stay_sharp(fitted, change, best):
    new = flats(150, 1).assign(**change)
    rmse, coverage = judge(fitted.predict(new, interval=0.95), new.y)
    assert rmse < 1.2 * best  # the plain average gives 134,000
    # These towns are the known ones, but the band must allow for one that is not.
    assert 0.9 <= coverage <= (1 if "town" in change else 0.985)


def test_a_gap_that_means_something_is_learnt():
    known = flats(80, 0)
    known.loc[:19, "y"] += 400_000
    known.loc[:19, "rooms"] = np.nan
    new = flats(20, 1).assign(rooms=np.nan)
    assert (
        judge(TableModel.fit(known, "y").predict(new, interval=0.95), new.y + 400_000)[0] < 25_000
    )


def test_an_own_row_with_a_gap_does_not_see_its_target():
    known = flats(40, 0).drop(columns=["rooms", "town"]).assign(z=np.cos(range(40)))
    known.loc[:7, "area"] = np.nan
    problem = pose(from_frame(known, Hints()), "y")
    found = Values(*prediction.predict_own(model.fit(problem), problem).answers.T)
    assert found.sd[:8].min() > 2 * found.sd[8:].max()


def test_completions_follow_the_conditional_distribution():
    rows = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 1000)
    ((_, completions),) = Donors(rows, np.array([True, True])).complete(np.array([[1, np.nan]]))
    assert completions[0].mean(axis=0) == pytest.approx([1, 0.8], abs=0.08)
    assert completions[0].std(axis=0) == pytest.approx([0, 0.6], abs=0.06)


def test_a_mixture_has_its_own_moments_and_band():
    parts = Normal(np.array([0.0, 10.0]), np.array([1.0, 2.0]))
    found = Values(*summarise(parts, 0.9, np.array([9.0]), count=2)[0])
    ends = stats.norm.ppf([0.1, 0.9], parts.mean, parts.sd)
    at_nine = (1 + stats.norm.cdf(-0.5)) / 2, np.log(stats.norm.pdf(9, 10, 2) / 2)
    assert found == pytest.approx((5, np.sqrt(27.5), *ends, *at_nine), abs=1e-4)
