"""A table in; tuned predictions with honest error bars out."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import streamlit as st

from nngp_core import Refusal
from nngp_dashboard import visit
from nngp_dashboard.page import escape
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.server import lockers
from nngp_tables import TableError, limits
from nngp_tables.bundled import EXAMPLES
from nngp_tables.learning import Comparison, Problem
from nngp_tables.writing import for_spreadsheet
from pages.data import figures, hints, scene, uploads
from pages.data.lesson import TABLE
from pages.data.snippet import snippet
from pages.data.study import Outcome, Question, Study, example, predict

_QUICK_ROWS = 1_000
_BYTES_A_PREDICTED_CELL = 60


def scenes(settings: Settings) -> Iterator[Scene]:
    """Offer the upload and the question, and yield the open view."""
    name, seed = settings[TABLE], settings[SEED]
    bundled = EXAMPLES.get(name)
    with _refusals():
        study = _study(name)
        key = f"{name}/{uploads.count(name)}/{hash(tuple(study.table.columns))}"
        question = _ask(study, key)
        problem = study.problem(question)

        def signed(shown: Scene, split: tuple[int, int] | None = None) -> Scene:
            if not bundled:
                return shown
            usual = question.target == bundled.target and not question.classify
            credit = f"{bundled.credit}; as bundled with scikit-learn."
            code = snippet(bundled, problem, split) if usual else ""
            return replace(shown, credit=credit, snippet=code)

        if settings.view == "predict":
            yield from map(signed, _predictions(study, question, key, is_own=not bundled))
        else:
            latest = None if bundled else _ask_for_split(problem, key)
            if _go_ahead("Fit", len(problem.rows), (key, question, seed, latest)):
                result = study.comparison(question, seed, latest)
                shown = _held_out(settings.view, result, problem.target.name)
                yield signed(shown, (seed, len(result.actual)))
        with visit.below() if bundled else st.container():
            _show_notes("How the table was read", problem.notes)


@contextmanager
def _refusals() -> Iterator[None]:
    """End the block with the reason, if a table is refused."""
    try:
        yield
    except Refusal as error:
        sentence = f"{error}".removesuffix(".") + "."
        if isinstance(error, TableError) and error.hint:
            sentence += f" See “{hints.TITLE}” in the sidebar."
        st.warning(escape.markdown(sentence[0].upper() + sentence[1:]))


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


def _held_out(view: str, result: Comparison, target: str) -> Scene:
    fit = result.fit
    if view == "scores":
        return scene.scores(result, target)
    if view == "relevance":
        return scene.held_out(result, figures.relevance(result.relevance))
    if view == "feature":
        features = scene.features_by_effect(result)
        feature = st.selectbox("Feature, by size of effect", features, width=320)
        return scene.held_out(result, scene.slice_figure(result, feature, target))
    return scene.held_out(
        result, figures.evidence(fit.evidence_by_depth, fit.depth, fit.depth_rows)
    )


def _predictions(study: Study, question: Question, key: str, is_own: bool) -> Iterator[Scene]:
    """Offer the second upload, then show and offer its predictions and the model."""
    problem, locker = study.problem(question), lockers.mine()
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
        return
    # Never in the study, which all visitors share if its table is a bundled one.
    earlier = locker.get("outcome")
    outcome = locker.remember(
        "outcome",
        (problem, at),
        lambda: predict(problem, at, earlier) if at else study.left_out(question),
        _size,
    )
    result = outcome.predictions
    with buttons:
        label = f"Download {len(result.answers):,} predictions as CSV"
        name = "predictions.csv" if at else "leave-one-out.csv"
        file = for_spreadsheet(result.table, result.columns)
        st.download_button(
            label, file.data, name.removesuffix(".csv") + file.suffix, file.mime, on_click="ignore"
        )
        st.download_button(
            "Download the model",
            outcome.model_file,
            "model.nngp",
            help="For `nngp predict --model` and `TableModel.load`. It holds the training rows.",
            on_click="ignore",
        )
    yield scene.predicted(outcome)
    _show_notes("About the rows to predict", result.notes)
    if is_own:
        st.caption("The same from a shell:")
        st.code(_command(problem, question, at.filename if at else None), "bash", wrap_lines=True)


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
