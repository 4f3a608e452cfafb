"""Keeps other web sites and other machines out, before any route sees a request."""

import re
import secrets
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 200_000_000
MAX_BODY_BYTES = 1_000_000
UPLOAD_PATH = "/api/uploads"
DOCS_PATH = "/docs"
ICON_PATH = "/static/icon.svg"

_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
# Swagger UI starts from an inline script. It shows none of the user's text.
_DOCS_POLICY = _POLICY + "; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"
_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Without a token, only requests addressed to loopback pass: a rebound DNS name gives itself away in Host."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = _DOCS_POLICY if scope["path"] == DOCS_PATH else _POLICY
                # Browsers ask for the icon again whenever the URL changes, which is at every keystroke.
                caching = "max-age=86400" if scope["path"] == ICON_PATH and message["status"] < 400 else "no-cache"
                added = {**_HEADERS, "Content-Security-Policy": policy, "Cache-Control": caching}
                MutableHeaders(scope=message).update(added)
            await send(message)

        request = Request(scope)
        answer = self._stranger(request) or _other_site(request) or _too_large(request) or self._app
        await answer(scope, receive, send_guarded)

    def _stranger(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        if self._token is None:
            return None if _LOOPBACK_HOST.fullmatch(host) else _refusal(403, "open eargrep at localhost or 127.0.0.1")
        # Cookies ignore ports, and two libraries may be served from one machine.
        cookie = f"eargrep-{(request.scope.get('server') or ('', 0))[1]}"
        if _is_visit(request) and self._is_token(request.query_params.get("token")):
            rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
            welcome = RedirectResponse(request.scope["path"] + (f"?{rest}" if rest else ""), 303)
            welcome.set_cookie(cookie, self._token, httponly=True, samesite="lax")
            return welcome
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(request.cookies.get(cookie)) or self._is_token(bearer):
            return None
        return _refusal(401, "this server needs its token: open the link that `eargrep serve` printed")

    def _is_token(self, given: str | None) -> bool:
        return bool(given and self._token and secrets.compare_digest(given.encode(), self._token.encode()))


def _is_visit(request: Request) -> bool:
    return request.method == "GET" and request.scope["path"] in ("/", DOCS_PATH)


def _other_site(request: Request) -> Response | None:
    """A link from anywhere may open the page. Everything else must come from the page itself, or from no browser."""
    origin, host = request.headers.get("origin"), request.headers.get("host")
    own_origin = origin in (None, f"http://{host}", f"https://{host}")
    own_site = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    if own_origin and (own_site or (_is_visit(request) and request.headers.get("sec-fetch-dest") == "document")):
        return None
    return _refusal(403, "requests from other web sites are refused")


def _too_large(request: Request) -> Response | None:
    if "transfer-encoding" in request.headers:
        return _refusal(411, "a request with a body needs a Content-Length")
    limit = MAX_UPLOAD_BYTES if request.scope["path"] == UPLOAD_PATH else MAX_BODY_BYTES
    if int(request.headers.get("content-length", 0)) > limit:
        return _refusal(413, f"that is too large: the limit is {limit // 1_000_000} MB")
    return None


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)
