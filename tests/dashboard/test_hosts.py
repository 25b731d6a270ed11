"""The server's patches of its hosts. Each test also fails once its patch is idle."""

import asyncio
import socket
import tempfile

import pytest
from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from streamlit.web.server.starlette.starlette_server import _bind_socket

from nngp_dashboard.hosts import private


@pytest.fixture(autouse=True)
def unpatched(monkeypatch):
    monkeypatch.setattr(MultiPartParser, "spool_max_size", MultiPartParser.spool_max_size)


def test_a_large_upload_is_not_spooled_to_a_file(monkeypatch):
    content = b"1,2\n" * 1_000_000
    head = b'--end\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    headers = [(b"content-type", b"multipart/form-data; boundary=end")]

    async def receive():
        return {"type": "http.request", "body": head + content + b"\r\n--end--\r\n"}

    # The call that Streamlit's upload route makes.
    async def upload():
        async with Request({"type": "http", "headers": headers}, receive).form() as form:
            return await form["file"].read()

    monkeypatch.delattr(tempfile, "TemporaryFile")
    with pytest.raises(NameError, match="TemporaryFile"):
        asyncio.run(upload())
    private.patch()
    assert asyncio.run(upload()) == content


def test_connections_to_streamlits_socket_send_without_delay():
    async def delays(patch):
        accepted, listener = asyncio.Queue(), _bind_socket("127.0.0.1", 0, 1)
        async with await asyncio.start_server(lambda _, w: accepted.put_nowait(w), sock=listener):
            patch()
            with socket.create_connection(listener.getsockname()):
                writer = await accepted.get()
                connection = writer.get_extra_info("socket")
                prompt = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
                writer.close()
        return not prompt

    assert asyncio.run(delays(lambda: None))
    assert not asyncio.run(delays(private.patch))
