"""Put a pinned scene into the present one: curves in grey behind it, and maps beside it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product, takewhile, zip_longest
from typing import NamedTuple

from nngp_dashboard.figures.primitives import Figure, Trace
from nngp_dashboard.figures.theme import GUIDE
from nngp_dashboard.live.encoding import encode
from nngp_dashboard.page.scene import Reading, Scene

_MOST_IN_A_ROW = 3
# Of each row, in pixels, where the pinned maps need a row of their own.
_HALF_HEIGHT = 200


def compared(now: Scene, then: Scene) -> Scene:
    """Return the scene `now`, with all that differs in `then`."""
    figures: list[Figure] = []
    apart: dict[int, Figure] = {}
    for figure, pinned in zip_longest(now.figures, then.figures[: len(now.figures)]):
        differing = [] if pinned is None or _is_diagram(figure) else _differing(pinned, figure)
        if differing and _can_lie_behind(differing, pinned, figure):
            figure = {**figure, "data": _with_ghosts(figure["data"], differing)}
        elif differing:
            figure, apart[len(figures)] = _on_one_scale(figure, _copy(pinned))
        figures.append(figure)
    scene = replace(
        now,
        compares=(then, now),
        figures=figures,
        readings=_paired(now.readings, then.readings),
        under_each=[
            _paired(line or (), pinned or ())
            for line, pinned in zip_longest(now.under_each, then.under_each[: len(now.under_each)])
        ],
    )
    if not apart:
        return scene
    if len(figures) + len(apart) > _MOST_IN_A_ROW or now.under_each:
        return replace(scene, thumbnails=[*apart.values()], height=_HALF_HEIGHT)
    pairs = ((apart.get(index), figure) for index, figure in enumerate(figures))
    return replace(scene, figures=[figure for pair in pairs for figure in pair if figure])


def _is_diagram(figure: Figure) -> bool:
    return figure["layout"]["xaxis"].get("visible") is False


def _differing(pinned: Figure, figure: Figure) -> list[Trace]:
    def numbers(trace: Trace) -> str:
        return encode([trace.get(key) for key in "xyz"])

    present = set(map(numbers, figure["data"]))
    return [trace for trace in pinned["data"] if numbers(trace) not in present]


def _can_lie_behind(traces: list[Trace], pinned: Figure, figure: Figure) -> bool:
    def meaning(of: Figure) -> list[object]:
        axes = of["layout"]["xaxis"], of["layout"]["yaxis"]
        return [(axis.get("title"), axis.get("type")) for axis in axes]

    curves = all(trace["type"] in ("scatter", "bar") for trace in traces)
    return curves and meaning(pinned) == meaning(figure)


def _with_ghosts(traces: list[Trace], pinned: list[Trace]) -> list[Trace]:
    # Twice as many samples and outer bands would hide everything else.
    bold = [trace for trace in pinned if not 0 < trace.get("line", {}).get("width", 2) < 1.5]
    ghosts = [_ghost(trace) for trace in bold or pinned if "text" not in trace.get("mode", "")]
    if ghosts:
        max(ghosts, key=lambda ghost: ghost["line"]["width"])["showlegend"] = True
    areas = sum(1 for _ in takewhile(lambda t: "fill" in t or t["type"] == "heatmap", traces))
    return [*traces[:areas], *ghosts, *traces[areas:]]


def _ghost(trace: Trace) -> Trace:
    pen = {"width": 2} | trace.get("line", {})
    # What is grey already must still differ from its ghost.
    strong = trace.get("mode") == "lines" and pen.get("color") != GUIDE.colour
    ghost = trace | {
        "name": f"{trace.get('name', '')}, pinned".removeprefix(", "),
        "showlegend": False,
        "opacity": 0.85 if strong else 0.4,
        "line": pen | {"color": GUIDE.colour},
        "marker": trace.get("marker", {}) | {"color": GUIDE.colour},
    }
    if "fill" in trace:
        ghost |= {"fillcolor": "rgba(128,128,128,0.1)", "line": {"color": GUIDE.colour, "width": 1}}
    if "error_y" in trace:
        ghost["error_y"] = trace["error_y"] | {"color": GUIDE.colour}
    return ghost


def _copy(pinned: Figure) -> Figure:
    layout = pinned["layout"]
    still = {key: value for key, value in layout["meta"].items() if key in ("square", "grow")}
    title = {"text": f"Pinned: {layout['title']['text']}"}
    return {"data": pinned["data"], "layout": layout | {"title": title, "meta": still}}


def _on_one_scale(figure: Figure, pinned: Figure) -> tuple[Figure, Figure]:
    maps = [t for f in (figure, pinned) for t in f["data"] if "zmin" in t]
    if not maps:
        return figure, pinned
    low, high = min(t["zmin"] for t in maps), max(t["zmax"] for t in maps)
    # If either map has negative values, its colours serve both, centred on zero.
    colours = min(maps, key=lambda t: t["zmin"])["colorscale"]
    scale = {"zmin": min(low, -high) if low < 0 else low, "zmax": high, "colorscale": colours}

    def rescaled(trace: Trace) -> Trace:
        free = trace.get("meta", {}) | {"hold": False}
        return trace | scale | {"meta": free} if "zmin" in trace else trace

    return (
        {**figure, "data": [*map(rescaled, figure["data"])]},
        {**pinned, "data": [*map(rescaled, pinned["data"])]},
    )


class _Named(NamedTuple):
    """A reading's full name. What stands before a colon is the `subject` of those that follow."""

    subject: str
    label: str

    @property
    def kind(self) -> tuple[str, ...]:
        """The name without its numbers: "at width 8" is of a kind with "at width 64"."""
        return tuple(re.sub(r"[−\d₀-₉.,∞]+", "", part) for part in self)


def _names(readings: Sequence[Reading]) -> Iterator[_Named]:
    subject = ""
    for reading in readings:
        lead, colon, label = reading.label.rpartition(":")
        subject = lead if colon else subject
        yield _Named(subject, label.strip())


def _paired(now: Sequence[Reading], then: Sequence[Reading]) -> list[Reading]:
    """Give each reading its pinned namesake, or else one of its kind, under that one's own name."""
    names, unmatched = [*_names(now)], [*zip(_names(then), then, strict=True)]
    pinned: dict[int, str] = {}
    for exactly, (index, name) in product((True, False), enumerate(names)):
        for place, (other, reading) in enumerate(unmatched):
            if index not in pinned and (other == name if exactly else other.kind == name.kind):
                differing = [its for its, ours in zip(other, name, strict=True) if its != ours]
                pinned[index] = ": ".join([*differing, str(reading)])
                del unmatched[place]
                break
    return [replace(reading, pinned=pinned.get(index, "")) for index, reading in enumerate(now)]
