"""The pieces that need no computation: controls, title, words and cards."""

import math
from functools import cache
from typing import Any

from nngp_dashboard.course.pages import Page
from nngp_dashboard.course.references import SOURCES
from nngp_dashboard.live import homework, markup, pin
from nngp_dashboard.live.address import Address, controls
from nngp_dashboard.page import terms
from nngp_dashboard.page.controls import Control, Points
from nngp_dashboard.page.lesson import Lesson, Preset
from nngp_dashboard.page.settings import (
    ACTIVATION,
    ANSWERS,
    KNOTS,
    PIN,
    SEED,
    SHARED,
    STUDENT,
    Settings,
)

# The shared controls keep their places from page to page; a button follows what it acts on.
_PLACES = {control.name: place for place, control in enumerate(SHARED)} | {SEED.name: math.inf}


def pieces(page: Page, address: Address) -> dict[str, Any]:
    """Return them by the names under which `static/main.js` draws them."""
    lesson, settings = page.lesson, address.settings
    editors = (control.editor(settings[control]) for control in lesson.controls)
    sources = sorted({preset.source.split()[0] for preset in lesson.presets if preset.source})
    return {
        "panel": _panel(page, address),
        "tools": {
            "pinnable": page.pinnable,
            "pinned": bool(settings[PIN]),
            "differences": pin.differences(page, settings),
        },
        "marks": next(homework.summaries(page, settings), None),
        "heading": {
            "title": page.title,
            "tabs": _widget(lesson.all_controls["view"], settings) if lesson.views else None,
            "notices": address.notices,
        },
        "intro": markup.prose(lesson.opening(settings.values.get("view")), page.glossary),
        "editor": next(filter(None, editors), None),
        "presets": [_card(lesson, preset, settings) for preset in lesson.presets],
        "sources": markup.prose("\n\n".join(SOURCES[source] for source in sources)),
    }


def _panel(page: Page, address: Address) -> dict[str, object]:
    settings = address.settings
    shown = page.lesson.shown(settings.values.get("view")).values()
    ordered = sorted(shown, key=lambda control: _PLACES.get(control.name, len(SHARED)))
    widgets = [_widget(control, settings) for control in ordered]
    labels = [str(widget["label"]) for widget in widgets if widget["kind"] != "hidden"]
    return {
        "controls": widgets,
        "meanings": terms.meanings([*labels, f"seed {settings[SEED]}"], page.glossary),
        "remarks": address.remarks,
        "query": address.query,
        "scripted": page.has_script,
        "keeping": _keeping(page),
    }


@cache
def _keeping(page: Page) -> dict[str, dict[str, object]]:
    """Tell `kept.js` under which key each control is remembered, and which are made by hand.

    Such work may be for one option of a choice that it `needs`, as points are for one data set.
    """
    known, shared = controls(page), {control.name for control in SHARED}
    needs = {name: "" for name, control in known.items() if isinstance(control, Points)}
    needs |= {work.name: name for name, control in known.items() for work in control.clears}
    needs |= {KNOTS.name: ACTIVATION.name}
    return {
        name: {
            "key": name if name in shared else f"{control.group or page.name}.{name}",
            "shared": name in shared,
            "work": {"needs": needs[name]} if name in needs else None,
        }
        for name, control in known.items()
        if control not in (STUDENT, ANSWERS)
    }


def _card(lesson: Lesson, preset: Preset, settings: Settings) -> dict[str, object]:
    known = lesson.all_controls | lesson.shown(preset.values.get("view"))
    values, changes = settings.values, lesson.changes(preset, settings.values)
    return {
        "title": preset.title,
        "why": preset.why,
        "source": preset.source,
        "changes": changes,
        "insists": ["view", *preset.resets, *preset.values],
        "active": all(
            values[name] == preset.values.get(name, known[name].default) for name in changes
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
