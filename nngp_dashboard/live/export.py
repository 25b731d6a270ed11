"""A figure that needs no server: one HTML file, with plotly.js and our scripts inside it."""

import base64
import json
import posixpath
import re
from functools import cache
from importlib.resources import files
from typing import Any

from nngp_core import __version__
from nngp_dashboard.course.pages import Page
from nngp_dashboard.page.controls import Choice, Seed, Slider, Toggle
from nngp_dashboard.page.settings import Settings

_STATIC = files("nngp_dashboard") / "static"
_IMPORT = re.compile(r'(?<=from ")\.[^"]+')


def title(page: Page, settings: Settings) -> str:
    """Return the title of a page, with that of its open view."""
    views = [view.title for view in page.lesson.views if view.name == settings.view]
    return " · ".join([page.title, *views])


def chosen(page: Page, settings: Settings) -> dict[str, tuple[str, str]]:
    """Return by name the label and the value of each control that can be said in a few words."""
    found = {}
    for name, control in page.lesson.shown(settings.values.get("view")).items():
        value = settings[control]
        if isinstance(control, Choice):
            found[name] = control.label, control.options[value]
        elif isinstance(control, Slider | Toggle | Seed):
            label = "Seed" if isinstance(control, Seed) else control.label
            found[name] = label, control.format(value).replace("inf", "∞")
    return found


def about(page: Page, settings: Settings) -> dict[str, Any]:
    """Return what a file says of its view."""
    return {
        "title": title(page, settings),
        "name": "-".join([page.url or "start", *([settings.view] if page.lesson.views else [])]),
        "chosen": chosen(page, settings),
        "version": __version__,
    }


def html(content: dict[str, Any]) -> str:
    """Return the file that shows this content, which `static/export/main.js` describes."""
    # Inside a script, only "<" can begin something that is not text.
    return blank().replace("@content@", json.dumps(content).replace("<", r"\u003c"), 1)


@cache
def blank() -> str:
    """Return the file without its content, which the page's own button fills in too."""
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    parts = {
        "style": _read("page/style.css") + _read("export/style.css"),
        "modules": json.dumps({"imports": _modules("export/main.js")}),
        "plotly": plotly.read_text("utf-8").replace("</script", r"<\/script"),
    }
    marks = f"@({'|'.join(parts)})@"
    return re.sub(marks, lambda mark: parts[mark[1]], _read("export/blank.html"))


def _modules(path: str) -> dict[str, str]:
    """Return a script and all that it imports, by path, as data URLs for an import map."""

    def beside(relative: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))

    source = _read(path)
    linked = _IMPORT.sub(lambda relative: beside(relative[0]), source)
    found = {path: f"data:text/javascript;base64,{base64.b64encode(linked.encode()).decode()}"}
    for relative in _IMPORT.findall(source):
        found |= _modules(beside(relative))
    return found


def _read(path: str) -> str:
    return (_STATIC / path).read_text("utf-8")
