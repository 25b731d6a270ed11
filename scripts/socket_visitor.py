"""A real Streamlit session without a browser: cheap enough to have a lecture hall of them."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlencode
from urllib.request import ProxyHandler, Request, build_opener

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

_PATIENCE = 120


@dataclass
class Screen:
    """What has arrived since the last change."""

    #: The sidebar: `controls`, the `query` that they amount to, and its `page` and `session`.
    panel: dict[str, Any] = field(default_factory=dict)
    #: The latest figures and numbers.
    scene: dict[str, Any] | None = None
    sentence: str = ""
    progress: str = ""
    #: The content of each open fold.
    unfolded: dict[str, Any] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    #: Whether Streamlit has run for it.
    redrawn: bool = False
    #: Whether the second scene, which has the first experiment, has come; or else the last.
    past_theory: bool = False
    finished: bool = False


class SocketVisitor:
    """Send what `static/live/channel.js` would, and keep what comes back in `screen`."""

    def __init__(self, streamlit: ClientConnection, moves: ClientConnection, link: str) -> None:
        self.screen = Screen(redrawn=True)
        self.theme = ""
        self._streamlit, self._moves, self._channel = streamlit, moves, ""
        # Whether Streamlit's messages are yet those of the run that was asked for.
        self._restarted = False
        self._edit: dict[str, Any] = {"id": 0}
        self._message = BackMsg()
        self._state = self._message.rerun_script
        self._state.page_name, _, self._state.query_string = link.partition("?")
        streamlit.send(self._message.SerializeToString())

    def move(self, changes: Mapping[str, str], unfolded: Sequence[str] = ()) -> None:
        """Set sliders by their names in a URL, with these folds open."""
        if self.screen.redrawn and not self._restarted:  # As a browser does, it awaits the answer.
            any(self._restarted for _ in self.updates())
        panel, self.screen = self.screen.panel, Screen()
        query = urlencode({**dict(parse_qsl(panel["query"])), **changes})
        self._edit = {"id": self._edit["id"] + 1, "page": panel["page"], "query": query}
        self._edit["unfolded"] = [*unfolded]
        self._moves.send(json.dumps(self._edit | {"session": panel["session"]}))

    def change(self, changes: Mapping[str, str], unfolded: Sequence[str] = ()) -> Screen:
        """Set sliders, and wait for the whole page."""
        self.move(changes, unfolded)
        return self.settle()

    def first_picture(self) -> Screen:
        """Wait for figures, or for the end of a run that has none."""
        any(screen.scene for screen in self.updates())
        return self.screen

    def settle(self) -> Screen:
        """Wait until the run has ended."""
        for _ in self.updates():
            pass
        return self.screen

    def updates(self, seconds: float = _PATIENCE) -> Iterator[Screen]:
        """Yield the screen after each message until the run ends, or raise TimeoutError."""
        deadline = time.monotonic() + seconds
        while not self.screen.finished:
            left = deadline - time.monotonic()
            if self.screen.redrawn:
                self._hear(ForwardMsg.FromString(self._streamlit.recv(left, decode=False)))
            else:
                self._take(json.loads(self._moves.recv(left)))
            yield self.screen

    def _hear(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        match message.WhichOneof("type"), element.WhichOneof("type"):
            case "new_session", _:
                self.theme = message.new_session.custom_theme.light.primary_color
            case "navigation", _:
                self._state.page_script_hash = message.navigation.page_script_hash
            case "page_not_found", _:
                self.screen.faults.append(f"no page {message.page_not_found.page_name}")
            case "delta", "exception":
                self.screen.faults.append(element.exception.message)
            case "delta", "bidi_component" if element.bidi_component.component_name == "nngp":
                sent = json.loads(element.bidi_component.bytes)
                if sent.get("slot") == "panel":
                    self._channel = element.bidi_component.id
                self._restarted |= sent.get("edit") == self._edit["id"]
                self._take(sent)
            case "script_finished", _ if self._restarted or self.screen.faults:
                early = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
                self.screen.finished = not early

    def _take(self, message: dict[str, Any]) -> None:
        if "rerun" in message and message["rerun"] == self._edit["id"]:
            self._rerun()
        if message.get("edit") != self._edit["id"]:
            return
        screen, pieces = self.screen, message.get("pieces", {})
        if "panel" in pieces:
            screen.panel = pieces["panel"] | {key: message[key] for key in ("page", "session")}
        if (screen.scene and pieces.get("scene")) or pieces.keys() & {"early_folds", "ending"}:
            screen.past_theory = True
        screen.scene = pieces.get("scene") or screen.scene
        if bar := message.get("progress"):
            screen.progress = bar["label"]
        if ending := pieces.get("ending"):
            screen.sentence = ending["sentence"]
            screen.faults += [screen.sentence] if ending["fault"] else []
        if folds := pieces.get("folds"):
            screen.unfolded = {fold["name"]: fold["content"] for fold in folds if fold["content"]}
            screen.finished = not screen.redrawn

    def _rerun(self) -> None:
        self.screen.redrawn, self._restarted = True, False
        del self._state.widget_states.widgets[:]
        value = json.dumps({"edit": self._edit})
        self._state.widget_states.widgets.add(id=self._channel, json_value=value)
        self._streamlit.send(self._message.SerializeToString())


def seat(address: str, cookie: str = "") -> str:
    """Return the cookie that keeps a browser with one of several processes, if there is one."""
    request = Request(f"{address}/_stcore/health", headers={"Cookie": cookie})
    with build_opener(ProxyHandler({})).open(request) as answer:
        cookies = (line.partition(";")[0] for line in answer.headers.get_all("Set-Cookie", []))
    return "; ".join(one for one in cookies if one.startswith("nngp_process"))


@contextmanager
def visiting(address: str, link: str, cookie: str = "") -> Iterator[SocketVisitor]:
    """Ask for a link such as `kernel?depth=3`, and leave at the end of the block."""

    def opened(path: str) -> ClientConnection:
        url, headers = f"ws{address.removeprefix('http')}/{path}", {"Cookie": cookie}
        # Without a bound on the queue, leaving does not wait for messages that nobody will read.
        options: dict[str, Any] = {"max_size": None, "max_queue": None, "open_timeout": _PATIENCE}
        return sockets.enter_context(
            connect(url, additional_headers=headers, proxy=None, **options)
        )

    with ExitStack() as sockets:
        yield SocketVisitor(opened("_stcore/stream"), opened("assets/moves"), link)
