"""The pin: a second set of settings in the link, whose picture stays in sight for comparison."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl

from nngp_core import Refusal
from nngp_dashboard.course.pages import Page
from nngp_dashboard.live import address
from nngp_dashboard.live.comparison import compared
from nngp_dashboard.page import escape
from nngp_dashboard.page.controls import Choice, Control, Seed, Slider, Toggle
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import PIN, Settings


def scenes(page: Page, settings: Settings) -> Iterator[Scene]:
    """Yield the page's scenes, each with the pinned one in it if there is a pin."""
    if not differences(page, settings):
        yield from page.scenes(settings)
        return
    try:
        then = _picture(page, settings[PIN], settings.values.get("view"))
    except Refusal as refusal:
        why = escape.label(f"The pin has no picture here: {refusal}".removesuffix(".") + ".")
        yield from (replace(now, note=f"{now.note} {why}") for now in page.scenes(settings))
    else:
        yield from (compared(now, then) for now in page.scenes(settings))


def differences(page: Page, settings: Settings) -> list[tuple[str, str, str]]:
    """Return the label, pinned value and present value of each control that has left the pin."""
    if not (settings[PIN] and page.pinnable):
        return []
    view = settings.values.get("view")
    pinned = _settings(page, settings[PIN], view)
    return [
        (_label(control), *_told_apart(control, pinned[control], settings[control]))
        for control in page.lesson.shown(view).values()
        if pinned[control] != settings[control]
    ]


@lru_cache(32)
def _settings(page: Page, pin: str, view: str | None) -> Settings:
    # A pin holds settings, not a view, so it follows the visitor from tab to tab.
    return address.read(page, dict(parse_qsl(pin)) | ({"view": view} if view else {})).settings


@lru_cache(16)
def _picture(page: Page, pin: str, view: str | None) -> Scene:
    *_, last = page.scenes(_settings(page, pin, view))
    return last


def _label(control: Control[Any]) -> str:
    return "Seed" if isinstance(control, Seed) else control.label


def _told_apart(control: Control[Any], then: Any, now: Any) -> tuple[str, str]:
    if isinstance(control, Choice):
        return control.options[then], control.options[now]
    if isinstance(control, Slider | Seed):
        return f"{then:g}".replace("inf", "∞"), f"{now:g}".replace("inf", "∞")
    if isinstance(control, Toggle):
        return control.format(then), control.format(now)
    return "as then", "edited"
