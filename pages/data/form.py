"""The form of /data: the upload, the question, and what can be downloaded."""

import shlex
from collections.abc import Sequence

import streamlit as st

from nngp_core import Refusal
from nngp_dashboard.hosts import tab_memory
from nngp_dashboard.hosts.forms import Places
from nngp_dashboard.page import escape
from nngp_dashboard.page.settings import SEED, Settings
from nngp_tables import TableError, limits
from nngp_tables.bundled import EXAMPLES
from nngp_tables.learning import Problem
from nngp_tables.writing import for_spreadsheet
from pages.data import hints, scene, uploads
from pages.data.lesson import TABLE
from pages.data.study import Findings, Outcome, Question, Study, example, predict

_QUICK_ROWS = 1_000
_BYTES_A_PREDICTED_CELL = 60


def draw(settings: Settings, places: Places) -> Findings | None:
    """Offer the upload and the question. Return the answer, or say here why there is none."""
    try:
        with places.above:
            return _answer(settings, places)
    except Refusal as error:
        sentence = f"{error}".removesuffix(".") + "."
        if isinstance(error, TableError) and error.hint:
            sentence += f" See “{hints.TITLE}” in the sidebar."
        places.above.warning(escape.markdown(sentence[0].upper() + sentence[1:]))
        return None


def _answer(settings: Settings, places: Places) -> Findings | None:
    name, seed, found = settings[TABLE], settings[SEED], None
    study, is_own = _study(name), name not in EXAMPLES
    key = f"{name}/{uploads.count(name)}/{hash(tuple(study.table.columns))}"
    question = _ask(study, key)
    problem = study.problem(question)
    if settings.view == "predict":
        found = _predictions(study, question, key, places, is_own)
    else:
        latest = _ask_for_split(problem, key) if is_own else None
        if _go_ahead("Fit", len(problem.rows), (key, question, seed, latest)):
            result, feature = study.comparison(question, seed, latest), ""
            if settings.view == "feature":
                features = scene.features_by_effect(result)
                feature = st.selectbox("Feature, by size of effect", features, width=320)
            found = Findings(question, problem, result, feature)
    with places.under if is_own else places.below:
        _show_notes("How the table was read", problem.notes)
    return found


def _study(name: str) -> Study:
    with st.sidebar:
        if upload := uploads.offer(uploads.OWN, "Your CSV or Excel file"):
            uploads.offer_to_forget(uploads.OWN, upload)
    if name in EXAMPLES:
        return example(name)
    if not upload:
        raise TableError("Upload a CSV or Excel file in the sidebar, or choose a bundled table")
    return uploads.own_study(upload)


def _ask(study: Study, key: str) -> Question:
    """Offer the choice of target and features."""
    columns = list(study.table.columns)
    likely = columns.index(study.likely_target)
    with st.sidebar:
        target = st.selectbox(
            "Target", columns, likely, key=f"target/{key}", persist_state="session"
        )
        classify = st.checkbox(
            "Its numbers are classes", key=f"classify/{key}/{target}", persist_state="session"
        )
        others = [column for column in columns if column != target]
        features = st.multiselect(
            "Features", others, others, key=f"features/{key}/{target}", persist_state="session"
        )
    if others and not features:
        raise TableError("No feature is chosen. Choose at least one in the sidebar")
    return Question(target, tuple(c for c in others if c not in features), classify)


def _ask_for_split(problem: Problem, key: str) -> str | None:
    """Offer to hold out the latest rows, by any date or number: dates first."""
    ordered = sorted(problem.columns, key=lambda column: column.form.kind != "date")
    options: dict[str, str | None] = {"a random fifth": None}
    options |= {f"the latest by {c.name}": c.name for c in ordered if not c.is_text}
    chosen = st.sidebar.selectbox("Hold out", options, key=f"split/{key}", persist_state="session")
    return options[chosen]


def _go_ahead(label: str, rows: int, job: object) -> bool:
    """Return whether to start a job: at once if it is small, or else once a button is pressed."""
    if rows > limits.ROWS_ON_THE_PAGE:
        raise TableError(
            f"This page learns from at most {limits.ROWS_ON_THE_PAGE:,} rows, and the table has "
            f"{rows:,}; upload a sample, or use the command nngp predict"
        )
    agreed = st.session_state.setdefault("agreed", {})
    if rows <= _QUICK_ROWS or agreed.get(label) == job:
        return True
    st.info(f"Ready to learn from {rows:,} rows. Check the target and the features first.")
    st.button(label, on_click=agreed.__setitem__, args=(label, job))
    return False


def _predictions(
    study: Study, question: Question, key: str, places: Places, is_own: bool
) -> Findings | None:
    """Offer the second upload, and then its predictions and the model."""
    problem, memory = study.problem(question), tab_memory.mine()
    left, right = st.columns([2, 3], vertical_alignment="bottom")
    with left:
        upload = uploads.offer(uploads.TO_PREDICT, "Rows to predict")
    buttons = right.container(horizontal=True)
    if upload:
        with buttons:
            uploads.offer_to_forget(uploads.TO_PREDICT, upload)
    at = uploads.to_predict(upload, study, [c.name for c in problem.columns]) if upload else None
    label = "Predict these rows" if at else "Predict its own rows"
    if not _go_ahead(label, len(problem.rows), (key, question, uploads.count(uploads.TO_PREDICT))):
        return None
    # Never in the study, which all visitors share if its table is a bundled one.
    earlier = memory.get("outcome")
    outcome = memory.remember(
        "outcome",
        (problem, at),
        lambda: predict(problem, at, earlier) if at else study.left_out(question),
        _size,
    )
    result = outcome.predictions
    with buttons:
        label = f"Download {len(result.answers):,} predictions as CSV"
        name = "predictions" if at else "leave-one-out"
        file = for_spreadsheet(result.table, result.columns)
        st.download_button(label, file.data, name + file.suffix, file.mime, on_click="ignore")
        st.download_button(
            "Download the model",
            outcome.model_file,
            "model.nngp",
            help="For `nngp predict --model` and `TableModel.load`. It holds the training rows.",
            on_click="ignore",
        )
    with places.under:
        _show_notes("About the rows to predict", result.notes)
        if is_own:
            st.caption("The same from a shell:")
            command = _command(problem, question, at.filename if at else None)
            st.code(command, "bash", wrap_lines=True)
    return Findings(question, problem, outcome)


def _size(outcome: Outcome) -> int:
    cells = sum(map(len, outcome.predictions.added.values()))
    return 2 * len(outcome.model_file) + _BYTES_A_PREDICTED_CELL * cells


def _show_notes(title: str, notes: Sequence[str]) -> None:
    if notes:
        with st.container(border=True):
            st.markdown("\n".join([f"**{title}**\n", *(f"- {escape.markdown(n)}" for n in notes)]))


def _command(problem: Problem, question: Question, at: str | None) -> str:
    """Return the shell command that writes the same predictions."""
    words = ["nngp", "predict", problem.table.filename, f"--target={question.target}"]
    words += [f"--ignore={name}" for name in question.ignore] + ["--classify"] * question.classify
    words += [*hints.flags(problem.table.hints), *["--interval"] * (not problem.has_classes)]
    return shlex.join([*words, *([f"--at={at}"] if at else [])])
