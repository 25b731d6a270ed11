"""The one function that plays a page. Whoever wants a page calls it, and carries the result."""

import logging
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict
from typing import Any, TypeAlias

from nngp_core import Refusal
from nngp_dashboard.course.pages import Page
from nngp_dashboard.figures import theme
from nngp_dashboard.live import address, folds, head, homework, pin
from nngp_dashboard.live.encoding import encode
from nngp_dashboard.page import escape, terms
from nngp_dashboard.page.scene import Reading, Scene
from nngp_dashboard.page.settings import Settings
from nngp_dashboard.work import turns

#: Parts of a page by name, as plain data. Each replaces the earlier one of its name.
Pieces: TypeAlias = dict[str, Any]
#: Draws a page's own form, and returns the settings with its answers: None, if it is not filled in.
Form: TypeAlias = Callable[[Settings], Settings | None]

_FAULT = "Something went wrong on our side, and has been logged. Other settings may still work."
_TOO_LONG = (
    "These settings need more than the {seconds:g} seconds that one picture may take here. "
    "Choose fewer layers, smaller sizes or ReLU, or run the page's Python yourself."
)

log = logging.getLogger(__name__)


def play(
    page: Page, link: address.Link, unfolded: Collection[str] = (), form: Form | None = None
) -> Iterator[Pieces]:
    """Yield all that follows from a link, in the order in which it is known.

    First come the controls and words; then the `marks` of homework; then each `scene`; then the
    `ending`, with a sentence if the scenes were cut short; last the `tables` and `folds`, of which
    those `unfolded` have content. Refining an experiment can take long, so the second scene is
    followed by the `tables` and the `early_folds`: those that need no picture.
    """
    read = address.read(page, link)
    yield head.pieces(page, read)

    def in_words(error: Exception, lead: str) -> dict[str, object]:
        match error:
            case turns.AbandonedError():
                raise error
            case Refusal():
                sentence = escape.label(f"{lead}: {error}".removesuffix(".") + ".")
            case turns.TooLongError():
                sentence = _TOO_LONG.format(seconds=turns.ALLOWANCES[-1])
            case _:
                log.error("/%s?%s failed", page.url, read.query, exc_info=error)
                sentence = _FAULT
        return {"sentence": sentence, "fault": sentence is _FAULT}

    summary = dict[str, Any]()
    try:
        for summary in homework.summaries(page, read.settings):
            yield {"marks": summary}
    except Exception as error:
        yield {"marks": summary | {"total": in_words(error, "Not marked")["sentence"]}}

    def piece(fold: folds.Fold) -> Pieces:
        shut = {"name": fold.name, "title": fold.title, "content": None}
        try:
            return shut | {"content": fold.fill()} if fold.name in unfolded or fold.open else shut
        except Exception as error:
            return shut | {"content": {"kind": "sentence"} | in_words(error, "Nothing to show")}

    def tables() -> Pieces:
        return {"tables": [*map(piece, folds.tables(page, shown))]}

    shown, early, ending = None, list[Pieces](), {"sentence": "", "fault": False}
    try:
        settings = form(read.settings) if form else read.settings
        for count, scene in enumerate(pin.scenes(page, settings) if settings else (), 1):
            yield {"scene": _piece(page, scene)}
            shown = scene
            if count == 2:
                early = [*map(piece, folds.of_settings(page, read.settings))]
                yield tables() | {"early_folds": early}
    except Exception as error:
        ending = in_words(error, "Nothing more to draw here" if shown else "Nothing to draw here")
    yield {"ending": ending}

    early = early or [*map(piece, folds.of_settings(page, read.settings))]
    others = {"folds": [*early, *map(piece, folds.of_scene(page, read.settings, shown))]}
    # The table in which a refused edit was made stays as it is, so that the edit can be mended.
    yield others if ending["sentence"] and not shown else tables() | others


def _piece(page: Page, scene: Scene) -> Pieces:
    words = {
        "height": scene.height,
        "numbers": [[*map(_number, line)] for line in scene.under_each or [scene.readings]],
        "aside": scene.aside and asdict(scene.aside) | {"columns": [*scene.aside.columns.items()]},
        "note": scene.note,
        "credit": scene.credit,
        "meanings": terms.meanings(scene.labels(), page.glossary),
    }
    encode(words)  # What cannot be sent must fail here, where a fault becomes a sentence.
    # As text, by which the browser tells that a figure is the one it has drawn already.
    figures, thumbnails = [*map(encode, scene.figures)], [*map(encode, scene.thumbnails)]
    return {"figures": figures, "thumbnails": thumbnails, "dark": theme.DARK, **words}


def _number(reading: Reading) -> dict[str, str]:
    exact = f"{reading.value} {reading.error}"
    return {"label": reading.label, "text": str(reading), "exact": exact, "pinned": reading.pinned}
