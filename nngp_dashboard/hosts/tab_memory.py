"""Where a tab keeps its uploads, and what it has made of them: limited in sum, and soon emptied.

Streamlit itself keeps any number of uploads, and those of a closed tab until a garbage collection.
"""

import asyncio
import gc
import os
import threading
import time
import zlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakValueDictionary

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit.typing import UploadedFile

from nngp_dashboard.hosts import PROCESSES_VARIABLE, private

T = TypeVar("T")

#: Seconds that a tab may be away. After 120, Streamlit could no longer close its session.
GRACE = 90.0
_SHARE_OF_MEMORY = 0.25
_FULL = "the server has no room for this beside the other uploads; use a sample, or try again later"

_tabs: WeakValueDictionary[str, "TabMemory"] = WeakValueDictionary()
_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    data: bytes

    @cached_property
    def checksum(self) -> int:
        return zlib.crc32(self.data)


@dataclass(eq=False)
class TabMemory:
    """Values in named slots, each with the key that it was made for and its size in bytes."""

    slots: dict[str, tuple[object, Any, int]] = field(default_factory=dict)
    last_seen: float = field(default_factory=time.monotonic)
    identity: str = field(default_factory=lambda: uuid4().hex)

    def get(self, slot: str) -> Any:
        return self.slots.get(slot, (None, None, 0))[1]

    def remember(
        self, slot: str, key: Hashable, make: Callable[[], T], size: Callable[[T], int]
    ) -> T:
        """Return the slot's value if it was made for `key`, or else make one in its place."""
        from nngp_core import Refusal  # Not at the top: see startup.py.

        known = self.slots.get(slot)
        if known is None or known[0] != key:
            del known
            self.forget(slot)
            known = key, (made := make()), size(made)
            with _lock:
                if _held() + known[2] > room():
                    raise Refusal(_FULL)
                self.slots[slot] = known
        value: T = known[1]
        return value

    def take(self, slot: str, file: UploadedFile) -> Upload:
        """Move a file out of Streamlit's keeping. Its widget must get a new key."""
        private.release(file)
        upload = Upload(file.name, file.getvalue())
        return self.remember(slot, upload, lambda: upload, lambda _: file.size)

    def forget(self, *slots: str) -> None:
        for slot in slots:
            self.slots.pop(slot, None)


def mine() -> TabMemory:
    """Return the memory of the tab that this run is for."""
    tab: TabMemory = st.session_state.setdefault("memory", TabMemory())
    if session := private.session_id():
        with _lock:
            _tabs[session] = tab
    return tab


@cache
def room() -> float:
    """Return the bytes that all the tabs of this process may hold together."""
    from nngp_core import memory

    return _SHARE_OF_MEMORY * memory.available() / int(os.environ.get(PROCESSES_VARIABLE, "1"))


def _held() -> int:
    return sum(size for tab in _tabs.values() for *_, size in [*tab.slots.values()])


async def sweep() -> None:
    """For as long as the server runs, close the sessions of such tabs as are gone."""
    while True:
        await asyncio.sleep(GRACE / 10)
        with _lock:
            tabs = list(_tabs.items())
        for session, tab in tabs:
            if private.is_connected(session):
                tab.last_seen = time.monotonic()
            elif time.monotonic() - tab.last_seen > GRACE:
                private.close(session)
                with _lock:
                    del _tabs[session]
                if tab.slots:
                    tab.slots.clear()
                    gc.collect()  # a refusal's traceback may hold the table in a cycle


class UploadLimit:
    """Middleware that turns an upload away unread, if there is no room for it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._arriving = app, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "PUT":
            return await self._app(scope, receive, send)
        largest = st.get_option("server.maxUploadSize") * 2**20
        stated = Headers(scope=scope).get("content-length", "")
        size = 2 * (int(stated) if stated.isdecimal() else largest)  # it is copied once
        with _lock:
            is_full = _held() + self._arriving + size > room()
        if is_full:
            return await PlainTextResponse(_FULL, 503)(scope, receive, send)
        self._arriving += size
        try:
            await self._app(scope, receive, send)
        finally:
            self._arriving -= size
