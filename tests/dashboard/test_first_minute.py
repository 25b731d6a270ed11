"""What spares a first visitor some waiting: compiling ahead, and compressed scripts."""

import asyncio
import gzip
import threading
from unittest.mock import Mock

import pytest
from starlette.responses import Response

from nngp_dashboard.hosts import assets, private, warm_up


@pytest.mark.parametrize(
    ("compiled", "follower", "helped"), [(True, "", True), (False, "", False), (True, "1", False)]
)
def test_one_helper_compiles_after_an_install_and_ends_with_the_server(
    monkeypatch, compiled, follower, helped
):
    monkeypatch.setattr(warm_up.psutil, "Popen", started := Mock())
    monkeypatch.setattr(warm_up.compiling, "ever", lambda: compiled)
    monkeypatch.setattr(warm_up, "_helpers", [])
    monkeypatch.setattr(warm_up, "_stopping", threading.Event())
    monkeypatch.setenv(warm_up.FOLLOWER_VARIABLE, follower)
    warm_up.start()
    warm_up.stop()
    assert started.call_count == started.return_value.kill.call_count == helped


def test_the_helpers_calls_suit_the_core(monkeypatch):
    monkeypatch.setattr("nngp_core.ACTIVATIONS", ("step",))
    monkeypatch.setattr("nngp_core.activation", named := Mock())
    warm_up._other_pages()
    assert [*dict.fromkeys(c.args[0] for c in named.call_args_list)] == [
        "relu",
        "sin",
        "tanh",
        "step",
    ]


def test_streamlits_scripts_are_compressed_for_browsers_that_ask():
    def get(path, encodings):
        sent, headers = [], [(b"accept-encoding", encodings)]

        async def send(message):
            sent.append(message)

        scope = {"type": "http", "method": "GET", "path": path, "headers": headers}
        asyncio.run(assets.Compression(Response("Streamlit's"))(scope, None, send))
        return sent[1]["body"]

    name, file = max(private.front_end().items(), key=lambda pair: "/index." in pair[0])
    assert gzip.decompress(get(f"/nngp/{name}", b"gzip, br")) == file.read_bytes()
    assert get(f"/{name}", b"") == get("/static/js/other.js", b"gzip") == b"Streamlit's"
