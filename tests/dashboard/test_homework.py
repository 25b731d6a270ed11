"""Homework in one link: its summary on a page, and `nngp mark`."""

import csv
import io
from urllib.parse import quote, urlencode

import pytest
from typer.testing import CliRunner

from nngp_dashboard.command.cli import app
from nngp_dashboard.live import homework, marking

SITE = "https://example.org/nngp"
TASKS = homework.tasks()
KERNEL = ["kernel.by_hand", "kernel.double", "kernel.forget"]


def link(name, answers="kernel.by_hand:1.32/kernel.double:falls/end"):
    return f"{SITE}/?{urlencode({'name': name, 'answers': answers}, safe=':/')}"


@pytest.fixture
def mark(tmp_path):
    def mark_(text, filename="class.txt", encoding="utf-8"):
        (file := tmp_path / filename).write_bytes(text.encode(encoding))
        result = CliRunner().invoke(app, ["mark", str(file)])
        assert result.exit_code == 0, result.output
        return list(csv.DictReader(io.StringIO(result.stdout)))

    return mark_


@pytest.mark.parametrize(
    ("name", "answer", "right", "read"),
    [
        ("kernel.by_hand", "1,318", True, "Read as 1.318."),
        ("depth.fade", "1,024", True, "Read as 1024."),
        ("kernel.by_hand", "2,318", False, "Read as 2.318."),
        ("kernel.by_hand", "1,32", True, "The computation"),
    ],
)
def test_a_comma_is_read_either_way_and_the_mark_says_which(name, answer, right, read):
    marked = marking.mark(*TASKS[name], answer)
    assert (marked.right, marked.remark[: len(read)]) == (right, read)


def test_a_link_opens_on_its_marks_and_leads_to_each_page(open_page):
    answers = "kernel.by_hand:1.32/kernel.double:<sub>x/regression.four:0.1/end"
    screen = open_page("", {"name": "<b>Zoë</b>", "answers": answers})
    summary = screen.pieces["marks"]
    assert (summary["name"], summary["problems"], screen.notices) == ("<b>Zoë</b>", [], [])
    assert summary["total"].startswith("2 of 6 right")
    kernel, regression = summary["pages"]
    assert [one["right"] for one in kernel["marks"]] == [True, False, None]
    assert kernel["marks"][1]["answer"] == "&lt;sub&gt;x"
    assert regression["link"].endswith("&answer_four=0.1")
    assert open_page("").pieces["marks"] is None


def test_a_link_that_is_cut_anywhere_in_its_answers_says_so():
    whole = "kernel.by_hand:1.32/regression.four:0.15/end"
    for length in range(1, len(whole)):
        sheet = homework.read(homework.course()[0], {"answers": whole[:length]})
        assert "cut short" in sheet.problems[0]
        assert set(sheet.answers.values()) <= {"1.32", "0.15"}


def test_the_longest_link_that_a_browser_makes_passes_a_proxy():
    answers = "/".join(f"{name}:{'%25' * 20}" for name in TASKS)
    assert len(f"GET /nngp/?name={quote('語' * 80)}&answers={answers}/end HTTP/1.1") < 8000


def test_a_text_file_gives_a_row_for_each_student(mark):
    rows = mark(
        f"""Homework 1

        Here is mine: <{link("Ada Lovelace")}>, thanks.
        Noether, Emmy: {SITE}/kernel?slice=1&answer_by_hand=1,318&answer_forget=13.
        Noether, Emmy: {SITE}/regression?points=0:1,1:2&answer_four=0.1
        [mine]({SITE}/kernel?name=Carl&answer_double=same)
        localhost:8501/?answer_lift=same
        """
    )
    assert [(row["name"], row["total"]) for row in rows] == [
        ("Ada Lovelace", "1"),
        ("Noether, Emmy", "3"),
        ("Carl", "1"),
        ("", "1"),
    ]
    assert [rows[0][name] for name in KERNEL] == ["1", "0", ""]
    assert [row["note"] for row in rows] == ["", "", "", "No name is given."]
    assert rows[1]["source"] == "lines 4, 5"


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_a_course_systems_export_is_marked_by_its_rows(mark, separator, encoding):
    html = link("Zoë").replace("&", "&amp;")
    one_page = f"{SITE}/regression?points=0:1,1:2&answer_four=0.1"
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(
        [
            ["First name", "Surname", "Email address", "Online text", "Grade"],
            ["Zoë", "Müller", "z@example.org", f'<p>Hi,\n<a href="{html}">{html}</a></p>', "5"],
            ["Jürgen", "Groß", "j@example.org", f"{one_page}\n{SITE}/kernel?answer_forget=13", ""],
            ["Max", "Copy", "m@example.org", link("Zoë"), ""],
            ["No", "Show", "n@example.org", "", ""],
        ]
    )
    rows = mark(text.getvalue(), "export.csv", encoding)
    assert [(row["name"], row["total"], row["note"]) for row in rows] == [
        ("Zoë", "1", "2 rows have this name."),
        ("Jürgen Groß", "2", ""),
        ("Zoë", "1", "2 rows have this name."),
        ("No Show", "0", "No link was handed in."),
    ]
    assert rows[2]["source"].endswith("Max Copy m@example.org")


def test_a_table_typed_by_hand_may_leave_a_links_commas_unquoted(mark):
    text = f"name,link,week\nAda,{SITE}/regression?points=0:1,1:2,2:0&answer_four=0.1,3\n"
    assert [(row["name"], row["total"]) for row in mark(text, "a.csv")] == [("Ada", "1")]


def test_a_broken_or_hostile_link_gets_a_row_that_says_why_and_stops_nothing(mark):
    cases = {
        link("Cut")[:-9]: "cut short",
        "http://[bad/?answer_x=1": "cannot be read",
        f"{SITE}/kernl?answer_by_hand=1.32": "not a link to a page",
        f"{SITE}/kernel?depth=3": "no answers",
        f"{SITE}/kernel?answer_nothing=1": "no exercise",
        link("Long", f"kernel.by_hand:{'1' * 200_000}/end"): "too long",
        link("Many", "kernel.double:falls/kernel.double:same/end"): "several answers",
        f"{SITE}/kernel?{'answer_a=1&' * 5000}": "cannot be read",
        link("Odd", "kernel.by_hand:nan/kernel.forget:1e999/kernel.double:__import__/end"): "",
        f"{SITE}/kernel?name=Tuned&sigma_b=0&answer_by_hand=0&total=9": "",
    }
    *broken, sound = mark("\n".join([*cases, link("Ada")]))
    for row, why in zip(broken, cases.values(), strict=True):
        assert why in row["note"]
        assert row["total"] == ("1" if row["name"] == "Cut" else "0")
    assert (sound["total"], sound["note"]) == ("1", "")


def test_a_name_stays_text_and_cannot_spoil_anothers_marks(mark):
    names = ['=HYPERLINK("x")', "@a,b", "two\nlines\x1b[2J", "Ada"]
    rows = mark("\n".join([*map(link, names), link("ada", "kernel.by_hand:9/end")]))
    wanted = ['\'=HYPERLINK("x")', "'@a,b", "two lines [2J", "Ada", "ada"]
    assert [row["name"] for row in rows] == wanted
    assert [row["total"] for row in rows] == ["1", "1", "1", "1", "0"]


def test_a_class_costs_one_computation_of_each_prediction(mark, monkeypatch):
    exercise, calls = TASKS["kernel.by_hand"].exercise, []
    measure = exercise.measure
    monkeypatch.setitem(vars(exercise), "measure", lambda scene: calls.append(1) or measure(scene))
    rows = mark("\n".join(link(f"S{n}", f"kernel.by_hand:{1 + n / 300}/end") for n in range(300)))
    truth = measure(marking.setting(*TASKS["kernel.by_hand"]))
    wanted = [str(int(abs(1 + n / 300 - truth) <= exercise.within)) for n in range(300)]
    assert ([row["total"] for row in rows], len(calls)) == (wanted, 1)


@pytest.mark.parametrize(
    "words",
    [
        "",
        "missing.txt",
        ".",
        "empty.txt",
        "picture.png",
        "class.csv class.csv",
        "class.csv --fast",
        "class.csv --output",
        "class.csv --output class.csv",
        "class.csv --output marks.xlsx",
        "class.csv --output nowhere/marks.csv",
    ],
)
def test_bad_arguments_end_in_one_line_and_change_no_file(tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    files = {"class.csv": link("Ada").encode(), "empty.txt": b"", "marks.csv": b"old"}
    files["picture.png"] = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    result = CliRunner().invoke(app, ["mark", "--output", "marks.csv", *words.split()])
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == files
