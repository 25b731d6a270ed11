"""What a page says and offers, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nngp_dashboard.page.controls import Choice, Control
from nngp_dashboard.page.terms import Term

NETWORK_NAMES = ("activation", "sigma_w", "sigma_b", "depth")


@dataclass(frozen=True)
class View:
    """A tab above the figure: its name in the URL, what to look at, and its further controls.

    A control named like one of the lesson's stands in for it, to narrow its range in this view.
    """

    name: str
    title: str
    intro: str
    controls: tuple[Control[Any], ...] = ()


@dataclass(frozen=True)
class Preset:
    """A button that sets `values`, by URL name, and opens the first view unless they name another.

    What it `resets` to the page's default is the rest of its story: by default, the network. It
    also takes back what another preset has set, and leaves alone all else that a visitor chose.
    One that reproduces a figure of a source names it in `source`, as "Figure 5".
    """

    title: str
    why: str
    values: Mapping[str, object]
    source: str = ""
    resets: tuple[str, ...] = NETWORK_NAMES


@dataclass(frozen=True)
class Lesson:
    """A page's words and controls. `intro` and `notes` are Markdown with $LaTeX$.

    On a page with views, the open view's intro follows the lesson's, which may be empty.
    """

    intro: str
    controls: tuple[Control[Any], ...]
    presets: tuple[Preset, ...]
    views: tuple[View, ...] = ()
    #: Small print under the derivation: how the figures are made, and where a source differs.
    notes: str = ""
    #: Words and symbols that the glossary lacks, or that mean something else here.
    terms: tuple[Term, ...] = ()

    @cached_property
    def all_controls(self) -> dict[str, Control[Any]]:
        """The controls of every view by name, with the choice of view among them."""
        tabs = {view.name: view.title for view in self.views}
        choice = [Choice("view", "View", self.views[0].name, tabs)] if tabs else []
        further = [control for view in self.views for control in view.controls]
        return {control.name: control for control in (*choice, *further, *self.controls)}

    def shown(self, view: object) -> dict[str, Control[Any]]:
        """Return the sidebar's controls by name in the view of this name, or else in the first."""
        candidates = [known for known in self.views if known.name == view] or self.views
        further = candidates[0].controls if candidates else ()
        return {control.name: control for control in (*self.controls, *further)}

    def opening(self, view: object) -> str:
        """Return the words above the figure in the view of this name."""
        own = [known.intro for known in self.views if known.name == view]
        return " ".join(text.strip() for text in (self.intro, *own)).strip()

    def texts(self, preset: Preset) -> dict[str, str]:
        """Return a preset's values as they stand in a URL."""
        return {name: self.all_controls[name].format(v) for name, v in preset.values.items()}

    def changes(self, preset: Preset, now: Mapping[str, object]) -> dict[str, str | None]:
        """Return what a preset does to a link whose values are `now`. None stands for a default."""
        left_over = [
            name
            for other in self.presets
            for name, value in other.values.items()
            if now[name] == value and name not in NETWORK_NAMES
        ]
        shown = {*self.shown(preset.values.get("view")), *(["view"] if self.views else [])}
        reset = [name for name in ("view", *preset.resets, *left_over) if name in shown]
        return dict.fromkeys(reset) | self.texts(preset)
