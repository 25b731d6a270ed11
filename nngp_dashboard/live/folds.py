"""What is folded away under a page. Only an open fold costs anything."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from nngp_core import Refusal
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.course.pages import Page
from nngp_dashboard.live import export, marking, markup, notebook, pin, python
from nngp_dashboard.page import escape, terms
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import Settings

_NO_CODE = "These settings have no picture, and so no Python."
_NO_FILES = "These settings have no picture to save."


class Fold(NamedTuple):
    """The `kind` of what `fill` returns names the function in `static/live/folds.js` for it."""

    name: str
    title: str
    fill: Callable[[], dict[str, object]]
    #: Whether it opens unasked.
    open: bool = False


def tables(page: Page, scene: Scene | None) -> Iterator[Fold]:
    """Yield a table for the keyboard, of the points of each figure that the pointer can edit."""
    for name, points in scene.editable().items() if scene else ():
        title = f"Edit the {page.lesson.all_controls[name].label.lower()} in a table"
        yield Fold(f"table-{name}", title, partial(dict, points, kind="points"))


def of_settings(page: Page, settings: Settings) -> Iterator[Fold]:
    """Yield the exercises and the derivation, which need no picture."""
    answered = any(settings[exercise.control] for exercise in page.exercises)
    exercises, derivation = (partial(fill, page, settings) for fill in (_exercises, _derivation))
    yield Fold("exercises", "Exercises: predict, then check", exercises, open=answered)
    yield Fold("derivation", "The derivation, with your numbers", derivation)


def of_scene(page: Page, settings: Settings, scene: Scene | None) -> Iterator[Fold]:
    """Yield the terms, the Python, and the files to take home."""
    yield Fold("terms", "Words and symbols on this page", partial(_terms, page, scene))
    code, home = "The same in Python", "Take it home: a notebook, or a figure that needs no server"
    if scene is None:
        yield Fold("snippet", code, partial(dict, kind="sentence", sentence=_NO_CODE))
        yield Fold("home", home, partial(dict, kind="sentence", sentence=_NO_FILES))
        return
    if scene.snippet:
        yield Fold("snippet", code, partial(_python, scene))
    yield Fold("home", home, partial(_home, page, settings, scene))


def _exercises(page: Page, settings: Settings) -> dict[str, object]:
    cards = [marking.card(page, one, settings[one.control]) for one in page.exercises]
    return {"kind": "exercises", "exercises": cards}


def _derivation(page: Page, settings: Settings) -> dict[str, object]:
    steps, refused, notes = list[Step](), "", page.lesson.notes
    try:
        steps.extend(page.steps(settings))
    except Refusal as refusal:
        refused = escape.label(f"The next step has no numbers here: {refusal}")
    texts = [f"### {n}. {step.title}\n\n{step.text.strip()}" for n, step in enumerate(steps, 1)]
    written = [f"{step.title} {step.written(settings.values)}" for step in steps]
    rest = ['<p class="refused"></p>', *(["### Small print", notes] if notes else [])]
    cited = [f"- {work}. {why}" for work, why in page.references.items()]
    return {
        "kind": "derivation",
        "steps": markup.prose("\n\n".join(texts + rest), page.glossary, " ".join(written + rest)),
        "refused": refused,
        "sources": markup.prose("\n".join(["### Where it comes from", *cited])),
    }


def _terms(page: Page, scene: Scene | None) -> dict[str, object]:
    lesson = page.lesson
    texts = [
        page.title,
        lesson.intro,
        *(f"{view.title}. {view.intro}" for view in lesson.views),
        *(control.label for control in lesson.all_controls.values()),
        *(scene.labels() if scene else ()),
        *(f"{preset.title}. {preset.why}" for preset in lesson.presets),
        *(exercise.question for exercise in page.exercises),
    ]
    used = dict.fromkeys(term for text in texts for term in terms.found(text, page.glossary))
    return {"kind": "glossary", "entries": [(term.name, term.meaning) for term in used]}


def _home(page: Page, settings: Settings, scene: Scene) -> dict[str, object]:
    return {
        "kind": "home",
        "about": export.about(page, settings),
        "pinned": pin.differences(page, settings),
        "notebook": notebook.text(page, settings, scene),
    }


def _python(scene: Scene) -> dict[str, object]:
    code = "\n\n".join(python.cells(scene))
    return {"kind": "python", "code": code, "paragraphs": markup.python(code)}
