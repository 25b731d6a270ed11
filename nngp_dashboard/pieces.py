"""The pieces around a scene that follow the controls, as `static/main.js` wants them."""

import math
from typing import Any

from nngp_dashboard.browser import Piece
from nngp_dashboard.live import pin
from nngp_dashboard.page import terms
from nngp_dashboard.page.controls import Control
from nngp_dashboard.page.lesson import Preset
from nngp_dashboard.page.settings import PIN, SEED, SHARED, Settings
from nngp_dashboard.visit import Run

# The shared controls keep their places from page to page; a button follows what it acts on.
_PLACES = {control.name: place for place, control in enumerate(SHARED)} | {SEED.name: math.inf}


def panel(run: Run) -> Piece:
    """Return the sidebar's controls, and the link that they amount to."""
    lesson = run.page.lesson
    shown = lesson.shown(run.settings.values.get("view")).values()
    controls = sorted(shown, key=lambda control: _PLACES.get(control.name, len(SHARED)))
    widgets = [_widget(control, run.settings) for control in controls]
    labels = [str(widget["label"]) for widget in widgets if widget["kind"] != "hidden"]
    labels.append(f"seed {run.settings[SEED]}")
    return {
        "kind": "panel",
        "run": run.began,
        "controls": widgets,
        "meanings": terms.meanings(labels, run.page.glossary),
        "remarks": run.remarks,
        "page": run.page.name,
        "query": run.query,
        "visit": run.visit.identity,
        "edit": run.edit,
    }


def tools(run: Run) -> Piece:
    """Return the pin and the projector."""
    return {
        "kind": "tools",
        "run": run.began,
        "pinnable": run.page.pinnable,
        "pinned": bool(run.settings[PIN]),
        "differences": pin.differences(run.page, run.settings),
    }


def heading(run: Run) -> Piece:
    """Return the title, the tabs of the views, and what was wrong with the link."""
    lesson = run.page.lesson
    return {
        "kind": "heading",
        "run": run.began,
        "title": run.page.title,
        "tabs": _widget(lesson.all_controls["view"], run.settings) if lesson.views else None,
        "notices": run.notices,
    }


def presets(run: Run) -> Piece:
    """Return the cards. They come after every scene, and so mark the end of a run."""
    cards = [_card(preset, run) for preset in run.page.lesson.presets]
    return {"kind": "presets", "run": run.began, "presets": cards}


def _card(preset: Preset, run: Run) -> dict[str, object]:
    lesson, values = run.page.lesson, run.settings.values
    controls = lesson.all_controls | lesson.shown(preset.values.get("view"))
    changes = lesson.changes(preset, values)
    return {
        "title": preset.title,
        "why": preset.why,
        "source": preset.source,
        "changes": changes,
        "active": all(
            values[name] == preset.values.get(name, controls[name].default) for name in changes
        ),
    }


def _widget(control: Control[Any], settings: Settings) -> dict[str, object]:
    return {
        "name": control.name,
        "label": control.label,
        "value": control.format(settings[control]),
        "default": control.format(control.default),
        "clears": [other.name for other in control.clears],
        **control.widget(),
    }
