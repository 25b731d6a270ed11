"""All that Python needs of Streamlit and Starlette beyond their public interfaces.

`static/hosts/private.js` and `private.css` hold the browser's share. pyproject.toml caps the
versions of these hosts, and the tests named `test_hosts` fail when one of them changes.
"""

import socket
from pathlib import Path
from typing import Any

import psutil
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile
from streamlit.web.server.starlette import starlette_websocket


def run_command(words: list[str]) -> None:
    """Run the command `streamlit` in this process."""
    from streamlit.web.cli import main

    main(words, prog_name="streamlit")


def front_end() -> dict[str, Path]:
    """Return Streamlit's scripts and styles, by how their addresses end. Each name holds a hash."""
    folder = Path(st.__file__).parent / "static"
    files = (*folder.glob("static/js/*.js"), *folder.glob("static/css/*.css"))
    return {file.relative_to(folder).as_posix(): file for file in files}


def typesetter() -> str:
    """Return the file of Streamlit's KaTeX, whose styles and fonts are on the page already."""
    (script,) = Path(st.__file__).parent.glob("static/static/js/rehype-katex.*.js")
    return f"static/js/{script.name}"


def is_host_allowed(host: str | None) -> bool:
    """Return whether a Host header suits the setting `server.allowedHosts`."""
    return starlette_websocket.is_host_allowed(host)


def session_id() -> str | None:
    """Return Streamlit's name for the tab that this run is for."""
    context = get_script_run_ctx()
    return context.session_id if context else None


def release(file: UploadedFile) -> None:
    """Drop an uploaded file from Streamlit's keeping."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def is_connected(session: str) -> bool:
    """Return whether a tab is there."""
    return get_instance().is_active_session(session)


def close(session: str) -> None:
    """End a session, and drop what it offered to download, which closing only marks."""
    get_instance().close_session(session)
    get_instance().media_file_mgr.remove_orphaned_files()


def patch() -> None:
    """Apply every patch. Call it once the server listens."""
    _keep_uploads_in_memory()
    _send_without_delay()


def _keep_uploads_in_memory() -> None:
    """Starlette would write any upload over 1 MB to a temporary file; 0 means never."""
    MultiPartParser.spool_max_size = 0


def _send_without_delay() -> None:
    """Turn off Nagle's algorithm on the listening socket, whose connections inherit that.

    Streamlit opens it in a way that makes asyncio leave the algorithm on. A page is many small
    messages, of which all but the first would wait for an acknowledgement: 40 ms on Linux.
    """
    for held in psutil.Process().net_connections("tcp"):
        if held.status == psutil.CONN_LISTEN and held.fd >= 0:  # Windows gives no descriptor.
            with socket.fromfd(held.fd, held.family, held.type) as listener:
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
