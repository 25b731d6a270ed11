"""What the server changes in Streamlit, Starlette and Plotly, which offer no setting for it.

`static/hosts.js` and `static/hosts.css` hold the browser's share. pyproject.toml caps the versions
of these hosts, and the tests named `test_hosts` fail when one of them changes.
"""

import re
import socket

import psutil
from starlette.formparsers import MultiPartParser

_WRAPPED = re.compile(
    rb"(?P<licence>.{,300}?)\(\s*function\(root, factory\).{,300}?\(\) => \{"
    rb"(?P<body>.*)return Plotly;\s*\}\)\);\s*",
    re.DOTALL,
)


def patch() -> None:
    """Apply every patch. Call it once the server listens."""
    _keep_uploads_in_memory()
    _send_without_delay()


def unwrapped(plotly_js: bytes) -> bytes:
    """Return plotly.js without the function that adapts it to module loaders, if it has that.

    A browser reads all 5 MB once more for each function around them, which takes 0.2 s.
    """
    wrapped = _WRAPPED.fullmatch(plotly_js)
    return wrapped["licence"] + wrapped["body"] if wrapped else plotly_js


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
