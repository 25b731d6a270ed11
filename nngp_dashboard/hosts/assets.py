"""Serve the scripts and styles, the installed plotly.js, and whether Numba is compiling."""

import gzip
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nngp_dashboard.hosts import SITE, compiling

_PLOTLY = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
# Each is served under its path in the source, so that a page's script can import ours.
_FOLDERS = {"nngp_dashboard/static": Path(__file__).parents[1] / "static"} | {
    folder.relative_to(SITE).as_posix(): folder for folder in sorted(SITE.glob("pages/*/static"))
}
_FILES = [_PLOTLY, *(file for folder in _FOLDERS.values() for file in sorted(folder.rglob("*.*")))]

# The name changes with the content, so a browser may keep the files for ever.
_ROOT = "assets/" + hashlib.sha256(b"".join(map(Path.read_bytes, _FILES))).hexdigest()[:12]
STATIC = f"{_ROOT}/nngp_dashboard/static"
_PRELOAD = f"<{_ROOT}/plotly.js>; rel=preload; as=script; fetchpriority=low"


class Headers:
    """Middleware: let browsers keep the assets, and fetch plotly.js while Streamlit starts."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("Content-Type", "").startswith("text/html"):
                    headers.append("Link", _PRELOAD)
                elif _ROOT in scope["path"] and message["status"] == 200:
                    headers.setdefault("Cache-Control", "public, max-age=31536000, immutable")
            await send(message)

        await self._app(scope, receive, with_headers)


@cache
def compressed_plotly() -> bytes:
    """Return plotly.js as it is sent. Starlette would compress it anew for each visitor."""
    return gzip.compress(_PLOTLY.read_bytes(), compresslevel=3)


def _plotly(request: Request) -> Response:
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return FileResponse(_PLOTLY)
    headers = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
    return Response(compressed_plotly(), headers=headers, media_type="text/javascript")


def _compiling(_: Request) -> Response:
    return JSONResponse(compiling.now(), headers={"Cache-Control": "no-store"})


def routes(base: str) -> list[BaseRoute]:
    """Return the routes under a base path."""
    root = f"{base}/{_ROOT}"
    return [
        Route(f"{root}/plotly.js", _plotly),
        Route(f"{root}/compiling", _compiling),
        *(Mount(f"{root}/{at}", StaticFiles(directory=folder)) for at, folder in _FOLDERS.items()),
    ]
