"""`nngp predict`, from files to predictions."""

import csv
import io
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

from nngp_core._runtime import memory
from nngp_core.estimators import NNGPRegressor
from nngp_dashboard.command.cli import app
from nngp_tables.command import work
from nngp_tables.writing import to_csv

RNG = np.random.default_rng(0)
SIZE = RNG.uniform(-2, 2, 30).round(2)
IN_COLOGNE = np.arange(30) % 3 > 0
PRICE = (SIZE**2 - 3 * IN_COLOGNE + RNG.normal(0, 0.1, 30)).round(2)
TRAIN = to_csv(["Größe", "town", "price"], [SIZE, np.where(IN_COLOGNE, "Köln", "Bonn"), PRICE])
X = np.column_stack([SIZE, IN_COLOGNE])
NEW = "Größe,town\n0.5,Köln\n-1.5,Bonn\n"
USUAL = "train.csv --target price --at new.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("train.csv", TRAIN)
    write("new.csv", NEW)


@pytest.fixture(autouse=True)
def no_summary(monkeypatch):
    """The rivals take longer than the answer, so only the tests that undo this wait for them."""
    monkeypatch.setattr(work, "FEWEST_ROWS", 1_000)


@pytest.fixture(scope="module")
def estimator():
    return NNGPRegressor().fit(X, PRICE)


@pytest.fixture(scope="module")
def expected(estimator):
    return np.column_stack(estimator.predict([[0.5, 1], [-1.5, 0]], return_std=True))


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))


def run(arguments):
    return CliRunner().invoke(app, ["predict", *arguments.split()], catch_exceptions=False)


def rows(result):
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def answers(result):
    return np.array([[float(row["mean"]), float(row["sd"])] for row in rows(result)])


def test_predictions_are_the_estimators_and_near_the_truth(expected, monkeypatch):
    monkeypatch.setattr(work, "FEWEST_ROWS", 10)
    result = run(f"{USUAL} --hold-out-latest größe")
    np.testing.assert_allclose(answers(result), expected)
    np.testing.assert_allclose(answers(result)[:, 0], [0.5**2 - 3, 1.5**2], atol=0.4)
    assert re.search(r"NNGP .*\n +RBF GP .*\n +Boosted trees .*\n +Linear model ", result.stderr)


def test_a_series_is_scored_on_its_latest_rows_and_a_wild_cell_is_named(monkeypatch):
    monkeypatch.setattr(work, "FEWEST_ROWS", 10)
    days = (np.datetime64("2024-01-01") + np.arange(30)).astype(str)
    write("walk.csv", to_csv(["day", "y"], [days, np.where(np.arange(30) == 9, -999, SIZE)]))
    told = " ".join(run("walk.csv --target y").stderr.split())
    assert "distrusted “-999" in told
    assert "Scored on the latest rows by “day”" in told
    told = " ".join(run("walk.csv --target y --trust y --hold-out-random").stderr.split())
    assert "distrusted" not in told
    assert "Scored on random rows" in told


def test_a_file_saved_by_excel_on_windows_gives_the_clean_result(expected):
    for name, text in (("train.csv", TRAIN), ("new.csv", NEW)):
        write(name, text.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), "cp1252")
    result = run(USUAL)
    np.testing.assert_allclose(answers(result), expected)
    assert [row["Größe"] for row in rows(result)] == ["0,5", "-1,5"]


def test_the_file_to_predict_has_hints_of_its_own(expected):
    with pd.ExcelWriter("book.xlsx", engine="openpyxl") as book:
        for name in ("train", "new"):
            pd.read_csv(f"{name}.csv").to_excel(book, sheet_name=name, index=False)
    found = answers(run("book.xlsx --target price --at book.xlsx --at-sheet new"))
    np.testing.assert_allclose(found, expected)

    write("german.csv", TRAIN.replace(",", ";").replace(".", ","))
    found = answers(run("german.csv --target price --decimal , --at new.csv --at-decimal ."))
    np.testing.assert_allclose(found, expected)
    assert "(--at-header-row)" in run(f"{USUAL} --at-header-row 9").stderr


def test_the_help_says_that_a_saved_model_holds_the_rows():
    assert "holds the training rows" in " ".join(re.findall(r"\w+", run("--help").stdout))


def test_what_a_workbook_hides_stays_out_of_every_output(expected):
    book = openpyxl.Workbook()
    for row in [
        ["Größe", "owner", "town"],
        [0.5, "Ada", "Köln"],
        [1, "Bo", "Ulm"],
        [-1.5, "Cy", "Bonn"],
    ]:
        book.active.append(row)
    book.active.column_dimensions["B"].hidden = book.active.row_dimensions[3].hidden = True
    book.save("new.xlsx")
    result = run("train.csv --target price --at new.xlsx --save model")
    np.testing.assert_allclose(answers(result), expected)
    assert list(rows(result)[0])[:3] == ["Größe", "town", "mean"]
    assert "hides column “owner”, and row 3" in result.stderr
    for name, read in (
        ("out.csv", pd.read_csv),
        ("out.xlsx", partial(pd.read_excel, engine="openpyxl")),
    ):
        run(f"--model model --at new.xlsx --output {name}")
        assert read(name).iloc[:, :2].to_numpy().tolist() == [[0.5, "Köln"], [-1.5, "Bonn"]]
        np.testing.assert_allclose(read(name)[["mean", "sd"]], expected)


def test_columns_may_be_shuffled_and_a_category_may_be_new(expected):
    write("new.csv", "TOWN,=1+1,größe\nKöln,=2+2,0.5\nBonn,007,-1.5\nEssen,-3,0.5\n")
    result = run(USUAL)
    np.testing.assert_allclose(answers(result)[:2], expected)
    assert -2.75 < answers(result)[2, 0] < 0.25
    assert "the training table has no “Essen”" in result.stderr
    assert [row["'=1+1"] for row in rows(result)] == ["'=2+2", "007", "-3"]


def test_without_at_no_row_sees_its_own_target(estimator, expected):
    write("train.csv", TRAIN + "0.5,Köln,\n")
    found = answers(run("train.csv --target price"))
    np.testing.assert_allclose(found[:-1], np.column_stack(estimator.leave_one_out()))
    np.testing.assert_allclose(found[-1], expected[0])


def test_classes_get_a_label_and_its_probability():
    write("new.csv", "price,Größe,prediction\n-2,1,a\n1,1,b\n")
    found = rows(run("train.csv --target town --at new.csv"))
    assert [row["nngp_prediction"] for row in found] == ["Köln", "Bonn"]
    assert [row["prediction"] for row in found] == ["a", "b"]
    assert all(0.7 < float(row["probability"]) <= 1 for row in found)
    assert found[0]["probability_Köln"] == found[0]["probability"]
    assert float(found[0]["probability_Bonn"]) == pytest.approx(1 - float(found[0]["probability"]))


def test_a_saved_model_gives_the_same_numbers_for_one_row_out_for_each_row_in(estimator):
    first = run(f"{USUAL} --save model --interval")
    write("keys.csv", "key;Größe;town\n1.10;0,5;Köln\n+4922812345;-1,5;Bonn\n;;\n10.200;420;Bonn\n")
    assert run("--model model --interval 0.95 --at new.csv").stdout == first.stdout
    assert "predicts “price”, not “town”" in run("--model model --target town new.csv").stderr
    assert run("--model model --interval keys.csv --output out.csv").exit_code == 0

    assert Path("out.csv").read_bytes().startswith("\ufeffkey;Größe".encode())
    found = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines(), delimiter=";"))
    assert [row["key"] for row in found] == ["1.10", "+4922812345", "", "10.200"]
    band = [float(found[0][end].replace(",", ".")) for end in ("lower", "upper")]
    np.testing.assert_allclose(band, np.ravel(estimator.predict_interval([[0.5, 1]])))
    assert [row["warning"][:24] for row in found] == ["", "", "", "Größe 420 is far outside"]

    write("total.csv", NEW + "Total,\n")
    *_, last = found = rows(run("--model model --at total.csv"))
    assert (len(found), last["mean"]) == (3, "")
    assert last["warning"] == "not predicted: a summary of the rows above"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.csv --target price", "absent.csv: No such file"),
        ("train.csv --target cost", "no column is named “cost”; it has “Größe”, “town” and"),
        ("train.csv --target price --ignore town --ignore größe", "no column is left"),
        ("train.csv --target town --at new.csv", "“new.csv”: no column is named “price”"),
        (f"{USUAL} --output ./new.csv", "is one of the inputs"),
        (f"{USUAL} --output absent/out.csv", "the folder does not exist"),
        (f"{USUAL} --output {'long' * 99}", "too long"),
        (f"{USUAL} --save train.csv", "is one of the inputs"),
        (f"{USUAL} --interval 95", "a probability such as 0.95"),
        (f"{USUAL} --kind town=number", "“Bonn” is not a number like the other values"),
        (f"{USUAL} --kind town=words", "is “number”, “date” or “text”"),
        (f"{USUAL} --header-row 99", "cannot be the header (--header-row)"),
        ("--model train.csv --at new.csv", "is not a saved model"),
        (f"{USUAL} --output out.xls", "name it out.xlsx"),
        ("train.csv --target price --scheduler 127.0.0.1", "--scheduler needs --at"),
    ],
)
def test_bad_input_ends_with_one_line(arguments, cause):
    result = run(arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert Path("new.csv").read_text("utf-8") == NEW


def test_leaving_rows_out_is_refused_at_once_where_it_cannot_fit(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 10**6)
    write("train.csv", TRAIN + TRAIN.partition("\n")[2] * 99)
    (line,) = run("train.csv --target price").stderr.splitlines()
    assert re.search("an exact fit to 3,000 rows needs .* MB .* --at", line)


def test_a_failed_write_leaves_the_old_output_and_nothing_else(monkeypatch):
    write("out.csv", "old")

    def fill_the_disk(path, data):
        path.write_text("half")
        if len(data) > 4:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert run(f"{USUAL} --output out.csv").exit_code == 1
    assert Path("out.csv").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["new.csv", "out.csv", "train.csv"]


def test_a_cluster_does_the_solving_and_gives_the_same_answer(expected):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        result = run(f"{USUAL} --scheduler {cluster.scheduler_address}")
        assert cluster.scheduler.n_tasks > 0
    np.testing.assert_allclose(answers(result), expected, rtol=1e-3)


def test_the_manuals_example_runs_as_written():
    manual = (Path(__file__).parents[2] / "docs" / "tables.md").read_text("utf-8")
    (script,) = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)
    search = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-e"], input=script.encode(), env=os.environ | {"PATH": search}, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(b"area,town,price,prediction,probability,")
    prices = list(csv.DictReader(Path("prices.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["mean"]) for row in prices] == pytest.approx([320, 390], abs=15)
