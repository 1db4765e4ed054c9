"""What every request passes first: its Host, its Origin and its token."""

import hashlib
import hmac

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from xlfuncs.server import bugs
from xlfuncs.server.messages import Refused, refusal
from xlfuncs.server.settings import Settings, host_name

_REFUSAL_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 408: {"Connection": "close"}}


def json_response(body: bytes, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    always = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(body, status, always | (headers or {}), "application/json")


class Guard:
    """Middleware that checks each request. It catches every exception, whose message could put a cell in the log."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._scheme = settings.scheme
        self._names = settings.host_names
        self._token = settings.token and _digest(settings.token)
        # Behind a proxy the browser sees HTTPS and the public name, whatever reaches us.
        self._public = settings.public_host and f"https://{settings.public_host.lower().removesuffix(':443')}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            self._check(Headers(scope=scope), scope["path"])
            await self._app(scope, receive, send)
        except Refused as refused:
            headers = _REFUSAL_HEADERS.get(refused.status)
            await json_response(refusal(refused.message), refused.status, headers)(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as bug:
            await json_response(refusal(bugs.report(bug)), 500)(scope, receive, send)

    def _check(self, headers: Headers, path: str) -> None:
        host = ",".join(headers.getlist("host")).lower()
        if host_name(host) not in self._names:
            raise Refused(403, "The Host header does not name this server. Use localhost, or its --public-host.")
        # Excel on the web fetches the add-in's files from its own site. They are the same for everyone, and only read.
        if not path.startswith("/addin/") and any(
            origin.lower() not in (f"{self._scheme}://{host}", self._public) for origin in headers.getlist("origin")
        ):
            raise Refused(403, "The Origin header names another site. Only this server's own pages may call it.")
        if self._token and path.startswith("/v1/"):
            scheme, _, token = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(_digest(token.strip()), self._token):
                raise Refused(401, "The token is missing or wrong. Send the header Authorization: Bearer TOKEN.")


def _digest(token: str) -> bytes:
    """Return a token's hash. Hashes are equally long, so comparing them does not reveal the token's length."""
    return hashlib.sha256(token.encode()).digest()
