"""Serve the scripts and styles, the installed plotly.js, and whether Numba is compiling."""

import asyncio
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

from nngp_dashboard.hosts import SITE, compiling, private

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
_FOR_EVER = "public, max-age=31536000, immutable"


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
                    headers.setdefault("Cache-Control", _FOR_EVER)
            await send(message)

        await self._app(scope, receive, with_headers)


class Compression:
    """Middleware: compress Streamlit's own scripts and styles, which it sends as they are."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._files = app, private.front_end()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        file = self._files.get("/".join(scope.get("path", "").split("/")[-3:]))
        if file and scope.get("method") == "GET" and _takes_gzip(scope):
            await (await asyncio.to_thread(_gzipped, file))(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def compress_plotly() -> None:
    """Get the largest file ready before anybody asks for it."""
    _compressed(_PLOTLY)


@cache
def _compressed(file: Path) -> bytes:
    """Return a file as it is sent. Starlette would compress it anew for each visitor."""
    return gzip.compress(file.read_bytes(), compresslevel=5)


def _takes_gzip(scope: Scope) -> bool:
    return "gzip" in Request(scope).headers.get("Accept-Encoding", "")


def _gzipped(file: Path) -> Response:
    headers = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding", "Cache-Control": _FOR_EVER}
    kind = "text/css" if file.suffix == ".css" else "text/javascript"
    return Response(_compressed(file), headers=headers, media_type=kind)


def _plotly(request: Request) -> Response:
    return _gzipped(_PLOTLY) if _takes_gzip(request.scope) else FileResponse(_PLOTLY)


def _blank_export(_: Request) -> Response:
    from nngp_dashboard.live import export  # Not before the server listens: it loads the core.

    return Response(export.blank(), media_type="text/plain")


def _compiling(_: Request) -> Response:
    return JSONResponse(compiling.now(), headers={"Cache-Control": "no-store"})


def routes(base: str) -> list[BaseRoute]:
    """Return the routes under a base path."""
    root = f"{base}/{_ROOT}"
    return [
        Route(f"{root}/plotly.js", _plotly),
        Route(f"{root}/blank-export", _blank_export),
        Route(f"{root}/compiling", _compiling),
        *(Mount(f"{root}/{at}", StaticFiles(directory=folder)) for at, folder in _FOLDERS.items()),
    ]
