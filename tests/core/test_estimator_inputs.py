"""Dates, rounding errors, weights and single rows, as the estimators meet them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from nngp_core import Refusal
from nngp_core.estimators import NNGPClassifier, NNGPRegressor, units
from nngp_core.tagi import TAGIRegressor

RNG = np.random.default_rng(0)
DAYS = np.datetime64("2024-01-01") + np.arange(20)[:, None]
Y = np.arange(20) + RNG.normal(0, 0.1, 20)
PRICE = RNG.lognormal(11, 1, 20).round(2)


def quick():
    return NNGPRegressor(fixed=["depth"])


@pytest.fixture(scope="module")
def daily():
    return quick().fit(DAYS, Y)


@pytest.mark.parametrize(
    "stored",
    [
        DAYS.astype("datetime64[ns]"),
        list(DAYS.astype("datetime64[h]")),
        [[day] for day in DAYS.astype("datetime64[ns]")[:, 0]],
        DAYS.tolist(),
        pd.DataFrame(DAYS.tolist()),
        pd.DataFrame(DAYS.astype("datetime64[us]")),
        pd.DataFrame({0: pd.to_datetime(DAYS[:, 0], utc=True).tz_convert("Asia/Tokyo")}),
    ],
)
def test_a_date_means_the_same_however_it_is_stored(daily, stored):
    assert daily.predict(stored) == pytest.approx(daily.predict(DAYS), abs=1e-8)
    assert daily.predict(stored)[10] == pytest.approx(10, abs=0.2)


@pytest.mark.parametrize("model", [quick(), TAGIRegressor(depth=1, width=20)], ids=["NNGP", "TAGI"])
def test_the_dates_of_any_dataframe_mean_the_same(model):
    days = np.datetime64("2024-01-01") + np.arange(60)
    table = pl.DataFrame(
        {"day": days, "wait": (days - days[0]).astype("m8[ms]"), "n": np.arange(60) % 2}
    )
    expected = model.fit(table, np.arange(60)).predict(table)
    assert expected[20] == pytest.approx(20, abs=0.5)
    later = table.cast({"day": pl.Datetime("ns"), "wait": pl.Duration("us")})
    zoned = later.with_columns(pl.col("day").dt.convert_time_zone("Asia/Tokyo"))
    for other in (later, zoned, pd.DataFrame(later.to_dict(as_series=False))):
        assert model.predict(other) == pytest.approx(expected)
    with pytest.raises(Refusal, match="column 'day' of X holds numbers, but held dates"):
        model.predict(table.cast({"day": pl.Int64}))
    with pytest.raises(Refusal, match="column 'day' of X is NaT in row 0"):
        model.predict(table.with_columns(pl.col("day").shift(1)))
    with pytest.raises(ValueError, match="same order"):
        model.predict(table.select("n", "wait", "day"))


def test_durations_may_stand_beside_numbers():
    table = pd.DataFrame({"price": PRICE, "wait": pd.to_timedelta(np.arange(20), unit="h")})
    model = quick().fit(table.astype({"wait": "timedelta64[s]"}), Y)
    assert model.predict(table.astype({"wait": "timedelta64[ms]"})) == pytest.approx(Y, abs=0.4)


def test_a_missing_date_or_a_number_for_a_date_is_refused(daily):
    gappy = np.where(np.arange(20)[:, None] == 3, np.datetime64("NaT"), DAYS)
    for table in (gappy, pd.DataFrame(gappy).astype(object)):
        with pytest.raises(Refusal, match="column 0 of X is NaT in row 3"):
            quick().fit(table, Y)
        with pytest.raises(Refusal, match="column 0 of X is NaT in row 3"):
            daily.predict(table)
    with pytest.raises(Refusal, match="holds numbers, but held dates"):
        daily.predict([[19_733]])
    with pytest.raises(TypeError, match="y must hold real numbers"):
        quick().fit(DAYS, gappy[:, 0])


@pytest.mark.parametrize(
    "column",
    [
        (PRICE + 0.3) - PRICE,
        (PRICE * 1.3 - PRICE) / PRICE,
        (PRICE + PRICE[::-1] + 0.3) - PRICE - PRICE[::-1],
    ],
)
def test_a_feature_that_is_constant_but_for_rounding_has_no_say(column):
    assert np.ptp(column) > 0
    model = quick().fit(np.column_stack([np.arange(20), column]), Y)
    assert model.predict([[10, 0.31]]) == pytest.approx([10], abs=0.2)
    assert model.feature_relevance_.tolist() == [1, 0]


@pytest.mark.parametrize(
    "column",
    [1 + 1e-9 * Y, 1e12 + np.arange(20), 1.7e9 + np.arange(20) / 8, 1e-30 * Y, 1e6 + 1e-7 * Y],
)
def test_a_small_but_real_variation_counts(column):
    assert units.measure(column[:, None]).scale > 0


@pytest.mark.parametrize("estimator", [NNGPRegressor, NNGPClassifier])
def test_one_row_for_a_table_gets_its_cure(estimator):
    table = pd.DataFrame({"a": Y, "b": PRICE})
    model = estimator(tune=False).fit(table, np.arange(20) % 2)
    with pytest.raises(Refusal, match=r"pass \[row\] for one row"):
        model.predict([1.0, 2.0])
    with pytest.raises(Refusal, match=r"to_frame\(\).T for one row"):
        model.predict(table.iloc[0])


def test_rows_of_little_weight_have_little_say():
    spoilt, x = Y + 30 * (np.arange(20) % 7 == 3), np.arange(20.0)[:, None]
    model = quick().fit(x, spoilt, sample_weight=np.where(spoilt == Y, 5.0, 5e-6))
    mean, sd = model.predict(x, return_std=True)
    assert mean == pytest.approx(x[:, 0], abs=0.25)
    assert sd.max() < 0.25


@pytest.mark.parametrize("weights", [np.ones(19), -np.ones(20), np.full(20, np.nan)])
def test_bad_weights_are_refused(weights):
    with pytest.raises(Refusal, match="sample_weight"):
        quick().fit(DAYS, Y, sample_weight=weights)
