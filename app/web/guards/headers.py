"""The headers that tell a browser how little to trust a response with."""

from starlette.datastructures import MutableHeaders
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
_FOR_OTHERS = _ALWAYS | {"Content-Security-Policy": f"{_POLICY}; frame-ancestors 'none'"}


class ProtectiveHeaders:
    """Any site may embed or fetch what is for readers, and none the rest. A route's own win."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        defaults = _FOR_READERS if scope["path"].startswith(PUBLIC_PREFIX) else _FOR_OTHERS

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in defaults.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, send_protected)
