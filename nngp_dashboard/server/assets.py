"""Serve the dashboard's JavaScript, the installed plotly.js, and whether Numba is compiling."""

import gzip
import hashlib
import mimetypes
from functools import cache
from importlib.resources import files
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nngp_dashboard.server import compiling, hosts

_FILES = {path.name: path for path in sorted((Path(__file__).parents[1] / "static").iterdir())}
_FILES["plotly.js"] = Path(str(files("plotly") / "package_data" / "plotly.min.js"))

# The folder's name changes with its content, so a browser may keep the files for ever.
FOLDER = (
    "assets/" + hashlib.sha256(b"".join(map(Path.read_bytes, _FILES.values()))).hexdigest()[:12]
)
_PRELOAD = f"<{FOLDER}/plotly.js>; rel=preload; as=script; fetchpriority=low"


class Preload:
    """Middleware that names plotly.js with the page, or it would load only after the first run."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_link(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("Content-Type", "").startswith("text/html"):
                    headers.append("Link", _PRELOAD)
            await send(message)

        await self._app(scope, receive, with_link)


@cache
def compressed(name: str) -> bytes:
    """Return a file as it is sent."""
    return gzip.compress(_content(name), compresslevel=3)


def _content(name: str) -> bytes:
    content = _FILES[name].read_bytes()
    return hosts.unwrapped(content) if name == "plotly.js" else content


def _serve(request: Request) -> Response:
    name = request.path_params["name"]
    if name == "compiling":
        return JSONResponse(compiling.now(), headers={"Cache-Control": "no-store"})
    if name not in _FILES:
        return Response(status_code=404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    kind = mimetypes.types_map[_FILES[name].suffix]
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(_content(name), headers=headers, media_type=kind)
    return Response(
        compressed(name), headers=headers | {"Content-Encoding": "gzip"}, media_type=kind
    )


# Streamlit does not put its base path before routes of ours, so these answer under any.
BASES = ("", "/{base:path}")
ROUTES = [Route(f"{base}/{FOLDER}/{{name}}", _serve) for base in BASES]
