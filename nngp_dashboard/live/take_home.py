"""From a link to a file: a notebook, or a figure with its frames. `nngp export` does this."""

import json
import operator
import re
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import numpy as np

from nngp_core import progress
from nngp_dashboard.course.pages import Page
from nngp_dashboard.live import address, export, notebook
from nngp_dashboard.live.play import Pieces, play
from nngp_dashboard.page import escape
from nngp_dashboard.page.controls import Slider

# A file is for passing on, so it tells nothing of a student's work. `files.js` agrees.
_LEFT_OUT = re.compile(r"name|answers|answer_.*|embed|embed_options")


class View(NamedTuple):
    """What a link names: a page, where it is served, and its parameters."""

    page: Page
    place: str
    parameters: dict[str, str]

    @classmethod
    def of(cls, link: str, pages: Sequence[Page]) -> Self:
        """Read a whole link, or its path and query. Whatever is wrong in it is a ValueError."""
        link = link.strip()
        parts = urlsplit(f"http://{link}" if re.match(r"[\w.-]+:\d+", link) else link)
        if not link or parts.scheme not in ("", "http", "https"):
            raise ValueError("a link starts with http://, https:// or /, as in /kernel?depth=3")
        name, by_url = parts.path.rstrip("/").rpartition("/")[2], {p.url: p for p in pages}
        # The first page of a server behind a proxy has a path of its own, with a final slash.
        if name not in by_url and not (parts.netloc and parts.path.endswith("/")):
            known = ", ".join(f"/{url}" for url in by_url)
            raise ValueError(f"there is no page {parts.path[:60]!r}; the pages are {known}")
        page = by_url.get(name, by_url[""])
        given = parse_qsl(parts.query, keep_blank_values=True)
        parameters = {name: text for name, text in given if not _LEFT_OUT.fullmatch(name)}
        if notices := address.read(page, parameters).notices:
            raise ValueError(re.sub(r"; it is ignored\.$| Showing .*?$", "", notices[0]))
        host = parts.netloc.rpartition("@")[2]  # without a password
        place = f"{parts.scheme or 'http'}://{host}{parts.path}" if host else f"/{page.url}"
        return cls(page, quote(place, safe="/:%[]"), parameters)

    @property
    def link(self) -> str:
        """The link, written so that it is harmless wherever it stands."""
        return f"{self.place}?{urlencode(self.parameters, safe=':,')}".removesuffix("?")

    def played(self, *unfolded: str) -> Pieces:
        """Return the pieces that the page ends with."""
        return reduce(operator.or_, play(self.page, self.parameters, unfolded))


def as_notebook(view: View) -> str:
    """Return the notebook of a view."""
    pieces = _drawn(view.played("home"))
    (home,) = (fold["content"] for fold in pieces["folds"] if fold["name"] == "home")
    if "sentence" in home:
        raise ValueError(escape.plain(home["sentence"]))
    return str(home["notebook"]).replace(notebook.LINK, json.dumps(view.link)[1:-1])


def as_figure(view: View, sweep: str | None = None, frames: int = 21) -> str:
    """Return the HTML of a view, with up to so many frames along the slider named `sweep`."""
    settings = address.read(view.page, view.parameters).settings
    shown = view.page.lesson.shown(settings.values.get("view"))
    sliders = {name: control for name, control in shown.items() if isinstance(control, Slider)}
    content = export.about(view.page, settings) | {"sweep": sweep, "start": 0}
    if sweep is None:
        return export.html(content | {"frames": [_frame(view, _drawn(view.played()))]})
    if sweep not in sliders:
        raise ValueError(f"this view has no slider {sweep[:40]!r}; it has {', '.join(sliders)}")
    slider = sliders[sweep]
    own = settings[slider]
    stops = [slider.stops[round(at)] for at in np.linspace(0, len(slider.stops) - 1, frames)]
    # The link's own value takes the place of the stop that is nearest to it.
    nearest = own if own in stops else min(stops, key=lambda stop: abs(stop - own))
    values = sorted({*stops} - {nearest} | {own})
    first, found = _drawn(view.played()), []
    for value in progress.steps(values):
        moved = view._replace(parameters=view.parameters | {sweep: slider.format(value)})
        frame = _frame(moved, first if value == own else moved.played())
        found.append(frame | {"value": slider.format(value).replace("inf", "∞")})
    return export.html(content | {"frames": found, "start": values.index(own)})


def _frame(view: View, pieces: Pieces) -> Pieces:
    if pieces["ending"]["fault"]:
        raise ValueError(f"{view.link} could not be computed")
    return {
        "scene": pieces.get("scene"),
        "sentence": pieces["ending"]["sentence"],
        "link": view.link,
        "pinned": pieces["tools"]["differences"],
    }


def _drawn(pieces: Pieces) -> Pieces:
    if "scene" not in pieces or pieces["ending"]["fault"]:
        raise ValueError(escape.plain(pieces["ending"]["sentence"]))
    return pieces
