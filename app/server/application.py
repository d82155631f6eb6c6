"""The web page and its API as an ASGI application, closed to everyone but this machine's user."""

import mimetypes
from collections.abc import Sequence
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pincite.indexing import Index
from pincite.loader.model.errors import PinciteError
from pincite.server.api import ROUTES, error_response
from pincite.server.file_cache import FileCache

HOST = "127.0.0.1"
_STATIC = Path(__file__).resolve().parent / "static"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",  # nothing of a private PDF stays in the browser's cache
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers refuse to run


def create_app(index: Index, *, password: str | None = None, origins: Sequence[str] = ()) -> Starlette:
    """`password` opens locked PDFs. `origins` are other sites whose scripts may use the API."""
    app = Starlette(
        routes=[
            Route("/", lambda request: FileResponse(_STATIC / "index.html")),
            Mount("/api", routes=ROUTES),
            Mount("/static", StaticFiles(directory=_STATIC)),
        ],
        middleware=[Middleware(_guarded, origins), Middleware(CORSMiddleware, allow_origins=origins)],
        exception_handlers={PinciteError: error_response, HTTPException: _no_route},
    )
    app.state.file_cache = FileCache(index, password)
    return app


def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    code = "unknown" if error.status_code == 404 else "invalid"
    return JSONResponse({"error": error.detail, "code": code}, error.status_code, error.headers)


def _guarded(app: ASGIApp, /, origins: Sequence[str]) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = _objection(scope, origins) if scope["type"] == "http" else ""
        answer = JSONResponse({"error": objection, "code": "forbidden"}, 403) if objection else app
        await answer(scope, receive, send_with_headers)

    return guard


def _objection(scope: Scope, origins: Sequence[str]) -> str:
    """A site in the user's browser can reach 127.0.0.1 too: directly, or by pointing its own name there."""
    headers = Headers(scope=scope)
    name, _, port = headers.get("host", "").lower().partition(":")
    if name not in (HOST, "localhost") or (port and not port.isdecimal()):
        return f"the Host header must be {HOST} or localhost"
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if is_foreign and scope["path"] != "/" and headers.get("origin") not in origins:
        return "other sites may not use this server; allow yours with --allow-origin"
    return ""
