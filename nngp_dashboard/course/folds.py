"""What is folded away under a page: exercises, derivation, terms and Python."""

import streamlit as st

from nngp_core import Refusal
from nngp_dashboard import browser, visit
from nngp_dashboard.live import marking
from nngp_dashboard.page import escape, terms


def draw(run: visit.Run) -> None:
    """Draw the folds. Only an open one costs anything."""
    answered = any(run.settings[exercise.control] for exercise in run.page.exercises)
    folds = (
        ("exercises", "Exercises: predict, then check", True, _exercises),
        ("derivation", "The derivation, with your numbers", True, _derivation),
        ("terms", "Words and symbols on this page", True, _terms),
        ("snippet", "The same in Python", run.scene and run.scene.snippet, _snippet),
    )
    for key, title, offered, fill in folds:
        handed_in = answered and key == "exercises"
        if offered and (fold := visit.fold(title, key, expanded=handed_in)):
            with fold:
                fill(run)


def _exercises(run: visit.Run) -> None:
    page = run.page
    cards = [marking.card(page, one, run.settings[one.control]) for one in page.exercises]
    browser.mount("exercises", exercises=cards)


def _derivation(run: visit.Run) -> None:
    lesson, parts = run.page.lesson, []
    try:
        for number, step in enumerate(run.page.steps(run.settings), 1):
            parts += [f"### {number}. {step.title}", step.written(run.settings.values)]
    except Refusal as refusal:
        parts.append(escape.markdown(f"The next step has no numbers here: {refusal}"))
    if lesson.notes:
        parts += ["### Small print", lesson.notes]
    st.caption("Numbers in blue follow the controls.")
    st.markdown(
        terms.marked("\n\n".join(parts), run.page.glossary), unsafe_allow_html=True, anchors=False
    )
    cited = [f"- {work}. {why}" for work, why in run.page.references.items()]
    st.markdown("\n".join(["### Where it comes from", *cited]), anchors=False)


def _terms(run: visit.Run) -> None:
    page, lesson = run.page, run.page.lesson
    texts = [
        page.title,
        lesson.intro,
        *(f"{view.title}. {view.intro}" for view in lesson.views),
        *(control.label for control in lesson.all_controls.values()),
        *(run.scene.labels() if run.scene else ()),
        *(f"{preset.title}. {preset.why}" for preset in lesson.presets),
        *(exercise.question for exercise in page.exercises),
    ]
    used = dict.fromkeys(term for text in texts for term in terms.found(text, run.page.glossary))
    browser.mount("glossary", entries=[(term.name, term.meaning) for term in used])


def _snippet(run: visit.Run) -> None:
    st.code(run.scene.snippet.strip() if run.scene else "")
