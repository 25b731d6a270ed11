"""A view as a Jupyter notebook: its text, its Python, its derivation and its exercises."""

import json
import re
from collections.abc import Iterator
from typing import Any

from nngp_core import Refusal, __version__
from nngp_dashboard.course.pages import Page
from nngp_dashboard.live import export, marking, python
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import Settings

#: Stands for the link, which only whoever saves the file knows whole. `home.js` knows it too.
LINK = "@link@"

_Cell = dict[str, Any]


def text(page: Page, settings: Settings, scene: Scene) -> str:
    """Return the file, with `LINK` in the place of its link."""
    cells = [
        *_opening(page, settings, scene),
        *_derivation(page, settings),
        *_exercises(page),
        _prose("## Where it comes from", *(f"- {w}. {why}" for w, why in page.references.items())),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells, 1)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _opening(page: Page, settings: Settings, scene: Scene) -> Iterator[_Cell]:
    code = python.cells(scene)
    yield _prose(
        f"# {_literally(export.title(page, settings))}",
        f"Made by NNGP Explorer {__version__} from this link:",
        f"    {LINK}",
        _needs("\n".join(code)),
    )
    yield _prose(page.lesson.opening(settings.values.get("view")))
    if code:
        yield _prose(
            "## The numbers and the figure",
            _listed(export.chosen(page, settings)),
            "Every curve, marker and map is computed below. The limits of the axes, the rules and "
            "the labels are those of the page: adjust them if you change the settings.",
            _literally(scene.credit),
        )
        yield from map(_code, code)


def _needs(code: str) -> str:
    if not code:
        return "This picture has no code: it is incomplete, has no examples, or is of an upload."
    if "nngp_tables" in code:
        return (
            "**This notebook needs more than the library:** it reads a table and fits rival models "
            f"with `nngp_tables`, which comes only with the whole of NNGP Explorer {__version__}. "
            "In a clone of that, run `pip install . matplotlib`."
        )
    extra = "sklearn" in code
    return (
        f"It needs `nngp-core`{' with its extra `sklearn`, for the digits,' * extra} and "
        "Matplotlib. In a clone of NNGP Explorer, run "
        f'`pip install "./packaging/core{"[sklearn]" * extra}" matplotlib`.'
    ) + " Set `NNGP_IMAGES` to the folder of the images." * ("NNGP_IMAGES" in code)


def _derivation(page: Page, settings: Settings) -> Iterator[_Cell]:
    yield _prose("## The derivation, with your numbers")
    try:
        for number, step in enumerate(page.steps(settings), 1):
            # Not every reader of notebooks knows these two commands.
            written = re.sub(r"\\color\{#\w+\}|\\allowbreak", "", step.written(settings.values))
            yield _prose(f"### {number}. {step.title}", written)
    except Refusal:
        yield _prose("The next step has no numbers at these settings.")
    if page.lesson.notes:
        yield _prose("### Small print", page.lesson.notes)


def _exercises(page: Page) -> Iterator[_Cell]:
    yield _prose("## Exercises", "Predict first, and then compute. The page marks your answers.")
    for number, exercise in enumerate(page.exercises, 1):
        options: Any = exercise.field().get("options", ())
        yield _prose(
            f"### Exercise {number}",
            _literally(exercise.question),
            "\n".join(f"- {_literally(option)}" for _, option in options),
            _listed(export.chosen(page, marking.setting(page, exercise)), "Start from"),
            f"<details><summary>Hint</summary>\n\n{_literally(exercise.hint)}\n\n</details>",
        )
        yield _code(f"# Your work on exercise {number}.")


def _listed(chosen: dict[str, tuple[str, str]], lead: str = "Settings") -> str:
    pairs = "; ".join(f"{label} = {value}" for label, value in chosen.values())
    return _literally(f"{lead}: {pairs}.")


def _literally(label: str) -> str:
    """Return a label, whose few tags and entities Markdown knows too, with no other meaning."""
    return re.sub(r"[\\`*_$\[\]]", lambda mark: f"&#{ord(mark[0])};", label)


def _prose(*paragraphs: str) -> _Cell:
    source = "\n\n".join(paragraph.strip("\n") for paragraph in paragraphs if paragraph)
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}


def _code(source: str) -> _Cell:
    return _prose(source) | {"cell_type": "code", "execution_count": None, "outputs": []}
