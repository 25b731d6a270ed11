"""Mark the answers in a link, and describe each exercise to the browser."""

from nngp_core import Refusal
from nngp_dashboard.course.exercises import Exercise, Mark
from nngp_dashboard.course.pages import Page
from nngp_dashboard.page import escape
from nngp_dashboard.page.controls import BadValueError
from nngp_dashboard.page.settings import SHARED, Settings
from nngp_dashboard.work.cache import cached


def setting(page: Page, exercise: Exercise) -> Settings:
    """Return what an exercise is about. Where the visitor has left the sliders plays no part."""
    lesson = page.lesson
    shown = lesson.shown(exercise.given.get("view"))
    controls = (*SHARED, *lesson.all_controls.values(), *shown.values())
    return Settings({control.name: control.default for control in controls} | {**exercise.given})


@cached(256)
def mark(page: Page, exercise: Exercise, answer: str) -> Mark:
    """Mark an answer, which may be any text."""
    try:
        return exercise.mark(setting(page, exercise), answer)
    except BadValueError as error:
        return Mark(False, f"The answer must be {error}.")
    except Refusal as refusal:
        return Mark(False, escape.label(f"There, {refusal}".removesuffix(".") + "."))


def card(page: Page, exercise: Exercise, answer: str) -> dict[str, object]:
    """Return what exercises.js shows. Only a right answer is told why it is right."""
    controls = page.lesson.all_controls
    given = {name: controls[name].format(value) for name, value in exercise.given.items()}
    marked = mark(page, exercise, answer) if answer else None
    return {
        "name": exercise.control.name,
        "question": exercise.question,
        "hint": exercise.hint,
        "scene": dict.fromkeys(controls) | given,
        **exercise.field(),
        "answer": answer,
        "right": marked and marked.right,
        "remark": f"{marked.remark} {exercise.why if marked.right else ''}" if marked else "",
    }
