"""The headers that tell a browser how little to trust a response with."""

from starlette.datastructures import MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.web.guards.access import PUBLIC_PREFIX

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'"
)
_ALWAYS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_FOR_READERS = _ALWAYS | {
    "Content-Security-Policy": _POLICY,
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": "ETag",
}
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, HEAD",
    # Without Content-Type, no other site can spend its visitors' checks and hints.
    "Access-Control-Allow-Headers": "If-None-Match, If-Modified-Since, Cache-Control, Pragma",
    "Access-Control-Max-Age": "86400",
}
_FOR_OTHERS = _ALWAYS | {"Content-Security-Policy": f"{_POLICY}; frame-ancestors 'none'"}
WITH_INLINE_PICTURES = {
    "Content-Security-Policy": _FOR_OTHERS["Content-Security-Policy"].replace(
        "img-src 'self'", "img-src 'self' data:"
    )
}
"""For a page that previews what is not stored, and so has no address."""


class ProtectiveHeaders:
    """Any site may embed or fetch what is for readers, and none the rest. A route's own win."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for_readers = scope["path"].startswith(PUBLIC_PREFIX)
        defaults = _FOR_READERS if for_readers else _FOR_OTHERS

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in defaults.items():
                    headers.setdefault(name, value)
            await send(message)

        # A browser asks first, before it lets another site's script send such a header.
        asks_first = for_readers and scope["method"] == "OPTIONS"
        answer = Response(status_code=204, headers=_PREFLIGHT) if asks_first else self._app
        await answer(scope, receive, send_protected)
