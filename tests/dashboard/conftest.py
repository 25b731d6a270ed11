"""Open a page without a browser, and read back what it sent to one."""

import base64
import io
import json
import re
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from unittest import mock

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from matplotlib.collections import QuadMesh
from scipy.spatial import KDTree

from nngp_dashboard.live.delivery import deliver
from nngp_dashboard.live.encoding import encode
from nngp_dashboard.live.session import Run, Session
from pages import PAGES

plt.switch_backend("agg")
_ENOUGH = ("nngp_core", "numpy", "scipy", "matplotlib")


def _array(value):
    if "bdata" not in value:
        return value
    return np.frombuffer(base64.b64decode(value["bdata"])).reshape(value["shape"])


def _numbers(text):
    return [float(w) for w in text.split() if re.fullmatch(r"-?(\d[\d.]*(e[-+]\d+)?|inf)", w)]


def _assert_drawn(figure, ax):
    """All that a figure holds within the axes is there, to a thousandth of their size."""

    def placed(points):
        with np.errstate(all="ignore"):
            places = (ax.transScale + ax.transLimits).transform(np.asarray(points, float))
        return places[np.isfinite(places).all(axis=1)]

    ax.get_xlim(), ax.get_ylim()  # Matplotlib fits its axes only when it is asked for them.
    maps = [shape.get_array() for shape in ax.collections if isinstance(shape, QuadMesh)]
    drawn = [line.get_xydata() for line in ax.lines]
    for shape in ax.collections:
        if not isinstance(shape, QuadMesh):
            drawn += [path.vertices for path in shape.get_paths()]
    for bar in ax.patches:
        (left, foot), (right, top) = bar.get_bbox().get_points()
        drawn.append([((left + right) / 2, top), (right, (foot + top) / 2)])
    for trace in figure["data"]:
        where = figure["layout"]["title"]["text"], trace["name"]
        if trace.get("meta", {}).get("export") is False or trace.get("opacity") == 0:
            continue
        if trace["type"] == "heatmap":
            ours, theirs = (np.clip(z, trace["zmin"], trace["zmax"]) for z in (*maps, trace["z"]))
            assert np.abs(ours - theirs).max() < 1e-3 * (trace["zmax"] - trace["zmin"]), where
            continue
        x, y = (
            axis.convert_units(np.asarray(trace[side]))
            for side, axis in (("x", ax.xaxis), ("y", ax.yaxis))
        )
        tops = [y, y + trace["error_y"]["array"]] if "error_y" in trace else [y]
        wanted = placed(np.vstack([np.column_stack([x, top]) for top in tops]))
        wanted = wanted[(np.abs(wanted - 0.5) < 0.501).all(axis=1)]
        if np.size(x):
            assert len(wanted) or "range" in figure["layout"]["yaxis"], where
            distances, _ = KDTree(placed(np.vstack(drawn))).query(wanted)
            assert distances.max(initial=0) < 1e-3, where


@dataclass
class Screen:
    pieces: dict

    def fold(self, name):
        return next(fold["content"] for fold in self.pieces["folds"] if fold["name"] == name)

    @property
    def scene(self):
        nothing = {"figures": [], "thumbnails": [], "numbers": [], "note": ""}
        return self.pieces.get("scene") or nothing

    @property
    def figures(self):
        texts = self.scene["figures"] + self.scene["thumbnails"]
        return [json.loads(text, object_hook=_array) for text in texts]

    @property
    def readings(self):
        return [reading for line in self.scene["numbers"] for reading in line]

    def assert_snippet_agrees(self):
        """The Python prints every number under the figures, and draws every series in them.

        If the notebook is unfolded too, it must be valid and hold the same code, and is what runs.
        """
        cells = [self.fold("snippet")["code"]]
        if home := self.fold("home"):
            nbformat.validate(notebook := nbformat.reads(home["notebook"], nbformat.NO_CONVERT))
            own = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
            assert "\n\n".join(own).startswith(cells[0])
            cells, needs = own, notebook.cells[0].source
            imported = {*re.findall(r"(?m)^(?:from|import) (\w+)", "\n".join(own))}
            further = imported - {*sys.stdlib_module_names, *_ENOUGH}
            assert further == {name for name in ("sklearn", "nngp_tables") if name in needs}
        variables = {}
        plt.close("all")
        with redirect_stdout(output := io.StringIO()), mock.patch.object(plt, "show"):
            for cell in cells:
                exec(cell, variables)
        rows = [plt.figure(number) for number in plt.get_fignums()]
        drawn = [ax for row in rows for ax in row.axes if ax.get_label() != "<colorbar>"]
        for figure, ax in zip(self.figures, drawn, strict=True):
            _assert_drawn(figure, ax)
        printed = _numbers(output.getvalue())
        for reading in self.readings:
            # A zero may stand for what is not there, such as the evidence of no data.
            for number in filter(None, _numbers(reading["exact"])):
                assert pytest.approx(number, rel=1e-6, abs=1e-12) in printed, (reading, printed)
        assert any(_numbers(reading["exact"]) for reading in self.readings)

    @property
    def notices(self):
        return self.pieces["heading"]["notices"]

    @property
    def controls(self):
        return {widget["name"]: widget["value"] for widget in self.pieces["panel"]["controls"]}

    @property
    def sentences(self):
        return [*filter(None, (self.scene["note"], self.pieces["ending"]["sentence"]))]


@pytest.fixture
def open_page(caplog):
    """Return a function of a page's URL and its query that plays the page and gives a Screen."""

    def open_(url, query=(), unfolded=(), faulty=False):
        page, pieces = next(page for page in PAGES if page.url == url), {}
        link = {name: str(text) for name, text in dict(query).items()}
        run = Run(Session(wanted=1.0), page, link, unfolded, edit=0, began=1.0)
        deliver(run, lambda message: pieces.update(json.loads(encode(message)).get("pieces", {})))
        contents = [pieces["ending"], *(fold["content"] or {} for fold in pieces["folds"])]
        assert any(content.get("fault") for content in contents) == faulty, (query, caplog.text)
        return Screen(pieces)

    return open_
