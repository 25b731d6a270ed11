"""Uploads are limited in sum, and go when their tab has gone."""

import asyncio
import weakref
from types import SimpleNamespace

import pytest
from starlette.responses import Response
from streamlit.runtime import Runtime

from nngp_core import Refusal
from nngp_dashboard.hosts import private, tab_memory


@pytest.fixture
def tabs(monkeypatch):
    found = {name: tab_memory.TabMemory() for name in ("open", "closed")}
    monkeypatch.setattr(tab_memory, "_tabs", weakref.WeakValueDictionary(found))
    monkeypatch.setattr(tab_memory, "room", lambda: 100)
    return found


def keep(tab, size):
    return tab.remember("file", size, lambda: tab_memory.Upload("a", bytes(size)), lambda _: size)


def test_all_tabs_share_one_limit(tabs):
    keep(tabs["closed"], 60)
    with pytest.raises(Refusal, match="no room"):
        keep(tabs["open"], 41)
    keep(tabs["closed"], 50)
    assert len(keep(tabs["open"], 41).data) == 41


def test_uploads_that_are_still_arriving_count(tabs):
    async def slow(scope, receive, send):
        await asyncio.sleep(0)
        await Response(status_code=204)(scope, receive, send)

    async def put(limit):
        statuses = []

        async def send(message):
            statuses.append(message.get("status"))

        await limit(
            {"type": "http", "method": "PUT", "headers": [(b"content-length", b"20")]}, None, send
        )
        return statuses[0]

    async def crowd():
        limit = tab_memory.UploadLimit(slow)
        return [*await asyncio.gather(put(limit), put(limit), put(limit)), await put(limit)]

    assert asyncio.run(crowd()) == [204, 204, 503, 204]


def test_a_closed_tabs_upload_goes_without_a_further_visit(tabs, monkeypatch):
    closed = []
    runtime = SimpleNamespace(
        is_active_session="open".__eq__,
        close_session=closed.append,
        media_file_mgr=SimpleNamespace(remove_orphaned_files=lambda: closed.append("downloads")),
    )
    assert all(hasattr(Runtime, name) for name in vars(runtime))
    monkeypatch.setattr(private, "get_instance", lambda: runtime)
    monkeypatch.setattr(tab_memory, "GRACE", 0.0)
    uploads = {name: weakref.ref(keep(tab, 10)) for name, tab in tabs.items()}

    async def serve():
        sweeping = asyncio.create_task(tab_memory.sweep())
        for _ in range(3):
            await asyncio.sleep(0)
        sweeping.cancel()

    asyncio.run(serve())
    assert closed == ["closed", "downloads"]
    assert uploads["closed"]() is None
    assert uploads["open"]() is not None
