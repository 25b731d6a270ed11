"""Open a page without a browser, and read back what it sent to one."""

import base64
import io
import json
import re
from contextlib import redirect_stdout
from dataclasses import dataclass

import numpy as np
import pytest

from nngp_dashboard.live.delivery import deliver
from nngp_dashboard.live.encoding import encode
from nngp_dashboard.live.session import Run, Session
from pages import PAGES


def _array(value):
    if "bdata" not in value:
        return value
    return np.frombuffer(base64.b64decode(value["bdata"])).reshape(value["shape"])


def _numbers(text):
    return [float(w) for w in text.split() if re.fullmatch(r"-?(\d[\d.]*(e[-+]\d+)?|inf)", w)]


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
        """The unfolded snippet prints every number under the figures, and each standard error."""
        with redirect_stdout(output := io.StringIO()):
            exec(self.fold("snippet")["code"], {})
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
