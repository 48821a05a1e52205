"""Turns every failure into a status and one sentence: as JSON for programs, a page for people."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from app.web.access import PUBLIC_PREFIX, is_desk
from app.web.pages import page
from gridpress.errors import GridpressError, PuzzleError, RequestError
from models.failures import explain_failure
from models.refusals import ConflictError, NotFoundError, UnconfirmedError

log = logging.getLogger(__name__)

_STATUSES = ((NotFoundError, 404), (ConflictError, 409), (RequestError, 422), (PuzzleError, 422))
_ROUTING = {404: "there is nothing at this address", 405: "this address does not take that method"}
_LONGEST_REASON = 1000


@dataclass(frozen=True, slots=True)
class Failure:
    status: int
    reason: str
    headers: Mapping[str, str] | None = None


class AnswerFailures:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            response = await answer_failure(Request(scope), error)
            await response(scope, receive, send)


async def answer_failure(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    failure = refusal(error) or _fault(error, path, trusted=hasattr(request.state, "caller"))
    reason = failure.reason[:_LONGEST_REASON]
    sends_json = "json" in request.headers.get("content-type", "")
    if (
        sends_json
        or path.endswith(".json")
        or not (is_desk(path) or path.startswith(PUBLIC_PREFIX))
    ):
        body = json.dumps({"detail": reason})
        return Response(body, failure.status, failure.headers, "application/json")
    if failure.status == HTTPStatus.UNAUTHORIZED:
        wanted = f"{path}?{request.url.query}".rstrip("?") if request.method == "GET" else ""
        response = page(request, "desk/sign_in.html", status=failure.status, next=wanted)
    else:
        template = "desk/error.html" if hasattr(request.state, "caller") else "player/error.html"
        heading = HTTPStatus(failure.status).phrase.capitalize()
        heading = "That cannot be done" if failure.status in (409, 422) else heading
        response = page(request, template, status=failure.status, heading=heading, reason=reason)
    response.headers.update(failure.headers or {})
    return response


def refusal(error: Exception) -> Failure | None:
    """The answer, if the caller can mend the error."""
    match error:
        case HTTPException(status_code=status):
            is_bare = error.detail == HTTPStatus(status).phrase
            reason = _ROUTING.get(status, error.detail) if is_bare else error.detail
            return Failure(status, reason, error.headers)
        case RequestValidationError():
            return Failure(422, _first_mistake(error))
        case UnconfirmedError():
            return Failure(409, f'{error.fact}. If {error.condition}, send "{error.option}": true')
    status = next((status for family, status in _STATUSES if isinstance(error, family)), 0)
    return Failure(status, str(error)) if status else None


def _first_mistake(error: RequestValidationError) -> str:
    first = error.errors()[0]
    part, *names = first["loc"]
    if first["type"] == "json_invalid":
        return f"the body is not JSON: {first['ctx']['error'].lower()} at character {names[0]}"
    if part == "body" and not names and first["type"] != "value_error":
        return "the body must be a JSON object, sent as `Content-Type: application/json`"
    said = {"extra_forbidden": "there is no such option", "missing": "is required"}
    message = said.get(first["type"]) or first["msg"].removeprefix("Value error, ")
    return f"{names[0] if names else part}: {message[0].lower()}{message[1:]}"


def _fault(error: Exception, path: str, *, trusted: bool) -> Failure:
    """The cause may name hosts or puzzles, so only the log and those with a token learn it."""
    reason = "the database is busy" if isinstance(error, PoolTimeoutError) else None
    reason = reason or explain_failure(error)
    if reason is None:
        log.error("request failed", exc_info=error, extra={"path": path})
        return Failure(500, "Gridpress has a fault here; its log has the details")
    log.error("request failed", extra={"path": path, "error": reason})
    status = 500 if isinstance(error, GridpressError) else 503
    return Failure(status, reason if trusted else "the service is not available; try again soon")
