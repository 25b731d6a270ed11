"""Mark the answers in a link, and describe each exercise to the browser."""

import re
from dataclasses import replace

from nngp_core import Refusal
from nngp_dashboard.course.exercises import Exercise, Mark
from nngp_dashboard.course.pages import Page
from nngp_dashboard.page import escape
from nngp_dashboard.page.controls import BadValueError
from nngp_dashboard.page.settings import ACTIVATION, KNOTS, SHARED, Settings
from nngp_dashboard.work.cache import cached

_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2},\d{3}")


def setting(page: Page, exercise: Exercise) -> Settings:
    """Return what an exercise is about. Where the visitor has left the sliders plays no part."""
    lesson = page.lesson
    shown = lesson.shown(exercise.given.get("view"))
    controls = (*SHARED, *lesson.all_controls.values(), *shown.values())
    return Settings({control.name: control.default for control in controls} | {**exercise.given})


@cached(4096)
def mark(page: Page, exercise: Exercise, answer: str) -> Mark:
    """Mark an answer, which may be any text.

    "1,318" is 1.318 to some and 1318 to others. Either may be right, and the remark says which.
    """
    numbers = [answer.replace(",", ".")]
    if is_ambiguous := _EITHER_WAY.fullmatch(answer):
        numbers.append(answer.replace(",", ""))
    marks, wanted = list[Mark](), ""
    for number in numbers:
        try:
            marked = exercise.mark(setting(page, exercise), number)
        except BadValueError as error:
            wanted = str(error)
            continue
        except Refusal as refusal:
            marked = Mark(False, escape.label(f"There, {refusal}".removesuffix(".") + "."))
        remark = f"Read as {number}. {marked.remark}" if is_ambiguous else marked.remark
        marks.append(replace(marked, remark=remark))
    return max(
        marks, key=lambda one: one.right, default=Mark(False, f"The answer must be {wanted}.")
    )


def card(page: Page, exercise: Exercise, answer: str) -> dict[str, object]:
    """Return what exercises.js shows. Only a right answer is told why it is right."""
    controls = page.lesson.all_controls
    given = {name: controls[name].format(value) for name, value in exercise.given.items()}
    # The visitor's own activation does no harm while another is chosen.
    spared = () if given.get(ACTIVATION.name) == "own" else (KNOTS.name,)
    marked = mark(page, exercise, answer) if answer else None
    return {
        "name": exercise.control.name,
        "question": exercise.question,
        "hint": exercise.hint,
        "scene": {name: None for name in controls if name not in spared} | given,
        **exercise.field(),
        "answer": answer,
        "value": marked and marked.value,
        "right": marked and marked.right,
        "remark": f"{marked.remark} {exercise.why if marked.right else ''}" if marked else "",
    }
