"""The form of /data: the upload, the question, and what can be downloaded."""

import shlex
import zlib
from collections.abc import Sequence

import streamlit as st

from nngp_core import Refusal
from nngp_dashboard.hosts import forms, tab_memory
from nngp_dashboard.hosts.forms import Places
from nngp_dashboard.hosts.uploads import key as key_of
from nngp_dashboard.page import escape
from nngp_dashboard.page.settings import SEED, Settings
from nngp_tables import TableError, limits
from nngp_tables.bundled import EXAMPLES
from nngp_tables.learning import Comparison, Problem, likely_time
from nngp_tables.messages import quote
from nngp_tables.reading import Table
from nngp_tables.writing import MEDIA, decimal_mark, for_spreadsheet, usual_suffix
from pages.data import hints, scene, uploads
from pages.data.lesson import FEATURE, TABLE
from pages.data.study import Findings, Outcome, Question, Study, example, predict

_QUICK_ROWS = 1_000
_MOST_LISTED_CELLS = 100
_BYTES_A_PREDICTED_CELL = 60


def draw(settings: Settings, places: Places) -> Findings | None:
    """Offer the upload and the question. Return the answer, or say here why there is none."""
    try:
        with places.above:
            return _answer(settings, places)
    except Refusal as error:
        sentence = f"{error}".removesuffix(".") + "."
        if isinstance(error, TableError) and error.hint:
            title = hints.TITLE_TO_PREDICT if error.hint.startswith("at_") else hints.TITLE
            sentence += f" See “{title}” in the sidebar."
        places.above.warning(escape.markdown(sentence[0].upper() + sentence[1:]))
        return None


def _answer(settings: Settings, places: Places) -> Findings | None:
    (study, file), seed, found = _study(settings[TABLE]), settings[SEED], None
    is_own = settings[TABLE] not in EXAMPLES
    key = f"{file}/{zlib.crc32(repr([*study.table.columns]).encode())}"
    question = _ask(study, key)
    problem = study.problem(question)
    if settings.view == "predict":
        found = _predictions(study, question, key, places, is_own)
    elif settings.view == "doubts":
        if _go_ahead("Check the rows", len(problem.rows), (key, question)):
            found = Findings(question, problem, study.doubts(question))
        with places.under:
            _show_distrusted(problem, file if is_own else None)
    else:
        latest = _ask_for_split(problem, f"{key}/{question.target}") if is_own else None
        if _go_ahead("Fit", len(problem.rows), (key, question, seed, latest)):
            result = study.comparison(question, seed, latest)
            if settings.view == "feature":
                _ask_for_feature(result, settings[FEATURE])
            found = Findings(question, problem, result, latest)
    with places.under if is_own else places.below:
        _show_notes("How the table was read", problem.notes)
    return found


def _study(name: str) -> tuple[Study, str]:
    """Offer the upload. Return the chosen table's study, and how its widgets' keys begin."""
    with st.sidebar:
        if upload := uploads.offer(uploads.OWN, "Your CSV or Excel file", name not in EXAMPLES):
            uploads.offer_to_forget(uploads.OWN, upload)
    if name in EXAMPLES:
        return example(name), name
    if not upload:
        raise TableError("Upload a CSV or Excel file in the sidebar, or choose a bundled table")
    return uploads.own_study(upload), key_of(upload)


def _ask(study: Study, key: str) -> Question:
    """Offer the choice of target and features."""
    columns = list(study.table.columns)
    likely = columns.index(study.likely_target)
    with st.sidebar:
        target = st.selectbox(
            "Target", columns, likely, key=f"{key}/target", persist_state="session"
        )
        for sentence in study.passed_over if target == study.likely_target else ():
            st.caption(escape.markdown(sentence))
        classify = st.checkbox(
            "Its numbers are classes", key=f"{key}/classify/{target}", persist_state="session"
        )
        others = [column for column in columns if column != target]
        features = st.multiselect(
            "Features", others, others, key=f"{key}/features/{target}", persist_state="session"
        )
    if others and not features:
        raise TableError("No feature is chosen. Choose at least one in the sidebar")
    return Question(target, tuple(c for c in others if c not in features), classify)


def _ask_for_split(problem: Problem, key: str) -> str | None:
    """Offer to hold out the latest rows, by any date or number: dates first."""
    ordered = sorted(problem.columns, key=lambda column: column.form.kind != "date")
    options: dict[str, str | None] = {"a random fifth": None}
    options |= {f"the latest by {c.name}": c.name for c in ordered if not c.is_text}
    likely = [*options.values()].index(likely_time(problem))
    chosen = st.sidebar.selectbox(
        "Hold out", options, likely, key=f"{key}/split", persist_state="session"
    )
    return options[chosen]


def _ask_for_feature(result: Comparison, named: str) -> None:
    """Offer the feature to follow. The link holds the choice."""
    features, followed = scene.features_by_effect(result), scene.followed(result, named)
    chosen = st.selectbox(
        "Feature, by size of effect", features, features.index(followed), width=320
    )
    if chosen != followed:
        forms.change(FEATURE, chosen)


def _show_distrusted(problem: Problem, file: str | None) -> None:
    """List the cells that were taken for mistakes, and offer to trust their columns after all."""
    table = problem.table
    cells = [
        cell
        for cell in problem.distrusted
        if cell.row not in table.hidden_rows and cell.column not in table.hidden_columns
    ]
    if not cells:
        return
    more = f", the first {_MOST_LISTED_CELLS}" * (len(cells) > _MOST_LISTED_CELLS)
    lines = [f"**Cells that are not learnt from: {len(cells):,}{more}**\n"]
    lines += ["Row | Column | Holds | The others expect", "--: | :-- | --: | --:"]
    for row, column, value, expected in cells[:_MOST_LISTED_CELLS]:
        parts = [str(row), column, value, expected.replace(".", decimal_mark(table))]
        lines.append(" | ".join(map(escape.markdown, parts)))
    with st.container(border=True):
        st.markdown("\n".join(lines))
        with st.container(horizontal=True):
            for name in dict.fromkeys(cell.column for cell in cells) if file else ():
                label = escape.markdown(f"Trust every cell of {quote(name)}")
                st.button(label, key=f"trust/{name}", on_click=hints.trust, args=(name, file))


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
    at = uploads.to_predict(upload, problem) if upload else None
    label = "Predict these rows" if at else "Predict its own rows"
    if not _go_ahead(label, len(problem.rows), (key, question, upload and key_of(upload))):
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
        table, suffix = result.table, usual_suffix(result.table)
        count = len(set(table.rows) - table.hidden_rows)
        st.download_button(
            f"Download {count:,} prediction{'s' * (count != 1)} as {suffix[1:].upper()}",
            lambda: for_spreadsheet(table, result.columns).data,
            ("predictions" if at else "leave-one-out") + suffix,
            MEDIA[suffix],
            on_click="ignore",
        )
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
            command = _command(problem, question, at)
            st.code(command, "bash", wrap_lines=True)
    return Findings(question, problem, outcome)


def _size(outcome: Outcome) -> int:
    cells = sum(map(len, outcome.predictions.added.values()))
    return 2 * len(outcome.model_file) + _BYTES_A_PREDICTED_CELL * cells


def _show_notes(title: str, notes: Sequence[str]) -> None:
    if notes:
        with st.container(border=True):
            st.markdown("\n".join([f"**{title}**\n", *(f"- {escape.markdown(n)}" for n in notes)]))


def _command(problem: Problem, question: Question, at: Table | None) -> str:
    """Return the shell command that writes the same predictions."""
    words = ["nngp", "predict", problem.table.filename, f"--target={question.target}"]
    words += [f"--ignore={name}" for name in question.ignore] + ["--classify"] * question.classify
    words += [
        *hints.flags(problem.table.hints, at.hints if at else None),
        *["--interval"] * (not problem.has_classes),
    ]
    return shlex.join([*words, *([f"--at={at.filename}"] if at else [])])
