"""Middleware that keeps out other sites in the user's browser, and other accounts on the machine."""

from collections.abc import Sequence

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pincite.server.tokens import Credentials

HOST = "127.0.0.1"
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",  # nothing of a private PDF stays in the browser's cache
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def refuse_other_sites(app: ASGIApp, /, origins: Sequence[str]) -> ASGIApp:
    """Answers 403 to sites other than `origins`, and adds the security headers to every response."""

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        reason = _reason_to_refuse(scope, origins) if scope["type"] == "http" else ""
        answer = JSONResponse({"error": reason, "code": "forbidden"}, 403) if reason else app
        await answer(scope, receive, send_with_headers)

    return middleware


def _reason_to_refuse(scope: Scope, origins: Sequence[str]) -> str:
    """A site in the user's browser can reach 127.0.0.1 too: directly, or by pointing its own name there."""
    headers = Headers(scope=scope)
    name, _, port = headers.get("host", "").lower().partition(":")
    if name not in (HOST, "localhost") or (port and not port.isdecimal()):
        return f"the Host header must be {HOST} or localhost"
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if is_foreign and scope["path"] != "/" and headers.get("origin") not in origins:
        return "other sites may not use this server; allow yours with --allow-origin"
    return ""


def require_token(app: ASGIApp, /, credentials: Credentials) -> ASGIApp:
    """Answers 401 unless the request has the token.

    It is never a cookie: a browser sends those to every port of a host, so to other accounts' servers too.
    """

    async def middleware(scope: Scope, receive: Receive, send: Send) -> None:
        if credentials.accepts(_bearer(Headers(scope=scope))):
            await app(scope, receive, send)
        else:
            await _unauthorized("send the token as `Authorization: Bearer TOKEN`")(scope, receive, send)

    return middleware


async def sign_in(request: Request) -> Response:
    """Trades the code of a sign-in link for the token. Being async, it cannot redeem one code twice."""
    if token := request.app.state.credentials.redeem(_bearer(request.headers)):
        return JSONResponse({"token": token})
    return _unauthorized("this link has been used, or is from an earlier run")


def _bearer(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _unauthorized(message: str) -> Response:
    return JSONResponse({"error": message, "code": "unauthorized"}, 401, {"WWW-Authenticate": "Bearer"})
