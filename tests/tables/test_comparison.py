"""The NNGP beside its baselines, on rows that none of them saw."""

import numpy as np
import pytest

from nngp_tables.learning import verdict
from nngp_tables.learning.baselines import COMMONEST, LINEAR, RBF_PROCESS
from nngp_tables.learning.comparison import NNGP, compare
from nngp_tables.learning.problem import pose
from nngp_tables.learning.splits import split
from nngp_tables.reading import read_table
from nngp_tables.writing import to_csv


def posed(**columns):
    return pose(read_table(to_csv(columns, columns.values()).encode(), "file"), "y")


def compared(**columns):
    problem = posed(**columns)
    return compare(problem, *split(problem))


def test_a_target_that_does_not_suit_the_kernel_is_followed_and_the_loss_admitted():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 200)
    result = compared(x=x, y=np.sin(20 * x) + rng.normal(0, 0.01, 200))

    along = result.slices["x"]
    error = along.answers[NNGP][:, 0] - np.sin(20 * np.array(along.x))
    assert np.sqrt(np.mean(error**2)) < 0.15  # a flat line gives 0.7
    assert result.rmse(RBF_PROCESS) < result.rmse(NNGP) < result.rmse(LINEAR)
    assert result.verdict().startswith("The NNGP loses to the RBF GP")


def test_held_out_targets_do_not_reach_the_fit_even_through_a_gap():
    x, z, y = np.random.default_rng(1).normal(size=(3, 20))
    x[::3] = np.nan
    first = compared(x=x, z=z, y=y)
    second = compared(x=x, z=z, y=np.where(np.isin(y, first.actual), y + 100, y))
    np.testing.assert_allclose(second.actual, first.actual + 100)
    for model in first.answers:
        np.testing.assert_array_equal(second.values(model)[:4], first.values(model)[:4])


def test_a_rare_class_is_learnt_and_classes_are_in_the_order_of_their_numbers():
    x = np.linspace(-1, 1, 30)
    result = compared(x=x, y=["size 1", *np.where(x[1:] > 0, "size 10", "size 2")])
    classes, counts = result.confusion()
    assert classes == ["size 1", "size 2", "size 10"]
    assert counts.sum() == len(result.actual) == 6
    assert np.trace(counts) >= 5
    assert "Warning" not in result.verdict()


def test_a_classifier_that_learnt_nothing_is_said_to():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 150))
    result = compared(x=x, z=z, y=np.where(rng.random(150) < 0.07, "yes", "no"))
    assert result.class_scores().accuracy == result.class_scores(COMMONEST).accuracy > 0.85
    assert result.verdict().startswith("Warning: the NNGP shows no sign of having learnt anything")
    assert list(result.score_table()) == ["Model", "Accuracy", "AUC", "Log loss"]


def test_the_latest_rows_can_be_held_out_and_no_day_is_parted():
    days = np.random.default_rng(0).permutation(np.arange(30) // 4)
    problem = posed(day=np.datetime64("2024-01-01") + days, y=np.sin(range(30)))
    train, test = split(problem, latest="Day", most_rows=12)
    assert sorted(days[test]) == [6, 6, 6, 6, 7, 7]
    assert len(train) == 12
    assert days[train].max() == 5


@pytest.mark.parametrize(
    ("lead", "coverage", "words"),
    [
        (2.1, 0.95, ["beats the best rival, the RBF GP", "within chance"]),
        (1.5, 0.95, ["ahead of the RBF GP, though that may be chance"]),
        (0.9, 1.0, ["ties with the RBF GP", "wider than needed"]),
        (-0.9, 1.0, ["ties with the RBF GP"]),
        (-2.1, 0.8, ["loses to the RBF GP", "too narrow"]),
    ],
)
def test_a_difference_within_its_standard_error_is_a_tie(lead, coverage, words):
    gain = np.tile([1.0, -1.0], 100) + lead / np.sqrt(199)
    errors = {"NNGP": np.sqrt(2 - gain), "RBF GP": np.sqrt([2.0] * 200), "Line": np.full(200, 3.0)}
    said = verdict.on_values({k: 1e90 * e for k, e in errors.items()}, np.full(200, 5e90), coverage)
    assert [word for word in words if word not in said] == []
    assert "plain average" in verdict.on_values(errors, errors["NNGP"], coverage)
