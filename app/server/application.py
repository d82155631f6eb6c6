"""Puts the web page, the API and the middleware together as an ASGI application."""

import mimetypes
from collections.abc import Sequence
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pincite.agents.tools import Tools
from pincite.indexing import Index
from pincite.loader.model.errors import PinciteError
from pincite.server.advice import Advice
from pincite.server.api import ROUTES, error_response
from pincite.server.assistants import McpEndpoint
from pincite.server.file_cache import FileCache
from pincite.server.security import refuse_other_sites, require_token, sign_in
from pincite.server.tokens import Credentials, index_token

_STATIC = Path(__file__).resolve().parent / "static"

mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers refuse to run


def create_app(
    index: Index, *, password: str | None = None, origins: Sequence[str] = (), token: str | None = None
) -> Starlette:
    """An ASGI application that serves the web page, the JSON API and MCP over `index`.

    The last two require `token`, by default `index_token(index)`. `password` opens locked PDFs. `origins` are
    other sites whose scripts may use the API.
    """
    credentials = Credentials(token or index_token(index))
    behind_token = [Middleware(require_token, credentials)]
    tools = Tools(index, password=password, state=lambda: app.state.sync_state())
    app: Starlette = Starlette(
        routes=[
            Route("/", lambda request: FileResponse(_STATIC / "index.html")),
            Route("/sign-in", sign_in, methods=["POST"]),
            Mount("/api", routes=ROUTES, middleware=behind_token),
            Route("/mcp", McpEndpoint(tools), methods=["POST"], middleware=behind_token),
            Mount("/static", StaticFiles(directory=_STATIC)),
        ],
        middleware=[
            Middleware(refuse_other_sites, origins),
            Middleware(
                CORSMiddleware,
                allow_origins=origins,
                allow_methods=["GET", "POST"],
                allow_headers=["Authorization"],
            ),
        ],
        exception_handlers={PinciteError: error_response, HTTPException: _no_route},
    )
    app.state.credentials = credentials
    app.state.file_cache = FileCache(index, password)
    app.state.origins = origins
    app.state.advice = Advice(app.state.file_cache.location)
    app.state.sync_file = index.sync  # indexes a locked file, once its password is given
    app.state.is_embedding = False  # whether the vectors that the index lacks are being made
    app.state.sync_state = str  # gives what completes "The index is ...", while a sync is under way
    app.state.sync_problems = list  # gives a line for each file that is lacking, with the cause
    return app


def sign_in_link(app: Starlette, url: str) -> str:
    """A link that lets one browser in to `app`, which is served at `url`. It works once."""
    return f"{url.rstrip('/')}/#sign-in={app.state.credentials.new_code()}"


def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    code = "unknown" if error.status_code == 404 else "invalid"
    return JSONResponse({"error": error.detail, "code": code}, error.status_code, error.headers)
