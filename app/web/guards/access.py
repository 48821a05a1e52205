"""Who may ask for what. A route needs a token unless it is listed here as public."""

import logging
from typing import Annotated

from fastapi import Depends, Request
from sqlalchemy import Engine
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.actions.call import Caller, Permission
from app.actions.tokens import caller_with_session, caller_with_token
from app.web.guards.permissions import check_permission

log = logging.getLogger(__name__)

PUBLIC_PREFIX = "/p/"
PUBLIC_PATHS = frozenset({"/", "/healthz", "/openapi.json", "/desk/sign-in"})
"""`/` only leads to `/desk/`, as the cookie is not sent to any address above that."""
SESSION_COOKIE = "gridpress_session"


def is_desk(path: str) -> bool:
    return path in ("/", "/desk") or path.startswith("/desk/")


class RequireToken:
    """Runs before routing, so a new route is closed until somebody opens it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"]
        if not path.startswith(PUBLIC_PREFIX) and path not in PUBLIC_PATHS:
            request = Request(scope)
            engine = request.app.state.site.engine
            request.state.caller = caller = await run_in_threadpool(_identify, request, engine)
            if (scope["method"], path) == ("GET", "/desk/") and not caller.may(
                Permission.READ_STOCK
            ):
                return await RedirectResponse("/desk/publications", 303)(scope, receive, send)
            check_permission(caller, scope)
        return await self._app(scope, receive, send)


class LogChanges:
    """Logs who changed what, and who was refused. A fault is logged where its cause is known."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_noting(message: Message) -> None:
            if (status := message.get("status")) and status < 500:
                details = details_for_log(Request(scope), status)
                if "token" in details:
                    log.info("request done" if status < 400 else "request refused", extra=details)
            await send(message)

        await self._app(scope, receive, send if scope["method"] in ("GET", "HEAD") else send_noting)


def details_for_log(request: Request, status: int) -> dict[str, object]:
    details = {"method": request.method, "path": request.scope["path"], "status": status}
    caller = getattr(request.state, "caller", None)
    return details | ({"token": caller.token.name} if caller else {})


def _identify(request: Request, engine: Engine) -> Caller:
    """The API never heeds a cookie, so no other site can call it through a browser."""
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    session = request.cookies.get(SESSION_COOKIE) if is_desk(request.scope["path"]) else None
    if scheme.lower() == "bearer":
        if caller := caller_with_token(engine, secret):
            return caller
        raise _unauthorized("the token is wrong or revoked")
    if session and (caller := caller_with_session(engine, session)):
        return caller
    raise _unauthorized(
        "send a token as `Authorization: Bearer TOKEN`; `gridpress token create NAME` makes one"
    )


def _unauthorized(reason: str) -> HTTPException:
    return HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})


async def _caller_of(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


ThisCaller = Annotated[Caller, Depends(_caller_of)]
