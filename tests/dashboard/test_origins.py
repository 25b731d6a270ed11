"""Who may open the socket for moves.

Only our routes are run, without a network: a foreign Origin makes Streamlit's own socket look up
the machine's outside address.
"""

import asyncio

import pytest
import streamlit as st
from starlette.routing import Router
from streamlit import config, net_util

from nngp_dashboard.hosts import startup

HERE, ELSEWHERE = "class.example:8501", "https://elsewhere.example"


def opens(headers, path="/assets/moves"):
    events = [{"type": "websocket.connect"}, {"type": "websocket.disconnect", "code": 1000}]
    pairs = [(name.encode(), value.encode()) for name, value in headers.items() if value]
    sent = []

    async def receive():
        return events.pop(0)

    async def send(message):
        sent.append(message["type"])

    scope = {"type": "websocket", "path": path, "headers": pairs}
    asyncio.run(Router(startup.ROUTES)(scope, receive, send))
    return sent[0] == "websocket.accept"


@pytest.mark.parametrize(
    ("origin", "options", "welcome"),
    [
        (f"http://{HERE}", {}, True),
        (None, {}, True),
        ("http://localhost:3000", {}, True),
        (ELSEWHERE, {}, False),
        ("http://class.example:9999", {}, False),
        ("null", {}, False),
        ("http://[", {}, False),
        (ELSEWHERE, {"server.corsAllowedOrigins": [ELSEWHERE]}, True),
        (ELSEWHERE, {"browser.serverAddress": "elsewhere.example"}, True),
        (ELSEWHERE, {"server.enableCORS": False}, True),
        (f"http://{HERE}", {"server.allowedHosts": ["*.example"]}, True),
        (f"http://{HERE}", {"server.allowedHosts": ["other.example"]}, False),
        (None, {"server.allowedHosts": ["other.example"], "server.enableCORS": False}, False),
    ],
)
def test_the_socket_follows_streamlits_settings(monkeypatch, origin, options, welcome):
    for lookup in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, lookup, lambda: pytest.fail("an address was looked up"))
    usual = config.get_option
    for module in (st, config):
        monkeypatch.setattr(module, "get_option", lambda name: options.get(name, usual(name)))
    for path in ("/assets/moves", "/nngp/assets/moves"):
        assert opens({"origin": origin, "host": HERE}, path) == welcome
