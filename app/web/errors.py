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

from app.web.desk.failures import desk_error_page
from app.web.guards.access import PUBLIC_PREFIX, details_for_log, is_desk
from app.web.guards.limits import within_limit
from app.web.pages import page, see_other
from app.web.public.astray import readers_error_page, without_trailing_slash
from gridpress.errors import GridpressError, Problem, PuzzleError, RequestError
from models import refusals
from models.failures import explain_failure

log = logging.getLogger(__name__)

_FAMILIES = (
    (refusals.ForbiddenError, 403),
    (refusals.NotFoundError, 404),
    (refusals.StaleError, 412),
    (refusals.NameTakenError, 409),
    (refusals.NothingToDoError, 409),
    (refusals.ConflictError, 409),
    (RequestError, 422),
    (PuzzleError, 422),
)
_USUAL_CODES = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "wrong_method",
    409: "conflict",
    413: "too_large",
    429: "busy",
    500: "fault",
    503: "unavailable",
}
_ROUTING = {404: "there is nothing at this address", 405: "this address does not take that method"}
_LONGEST_REASON = 1000


@dataclass(frozen=True, slots=True)
class Failure:
    status: int
    reason: str
    headers: Mapping[str, str] | None = None
    code: str | None = None
    """For programs, where the status alone does not say what to do."""
    problems: tuple[Problem, ...] = ()


class AnswerFailures:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            response = await answer_failure(Request(scope, within_limit(receive)), error)
            await response(scope, receive, send)


async def answer_failure(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    failure = refusal(error) or _fault(error, request)
    reason = failure.reason[:_LONGEST_REASON]
    if failure.status == HTTPStatus.NOT_FOUND and (address := without_trailing_slash(request)):
        return see_other(address)
    sends_json = "json" in request.headers.get("content-type", "")
    if (
        sends_json
        or path.endswith(".json")
        or not (is_desk(path) or path.startswith(PUBLIC_PREFIX))
    ):
        code = failure.code or _USUAL_CODES.get(failure.status, "invalid")
        problems = list(map(_record, failure.problems))
        body = json.dumps({"code": code, "detail": reason, "problems": problems}, default=str)
        return Response(body, failure.status, failure.headers, "application/json")
    if is_desk(path):
        response = await desk_error_page(request, error, failure.status, reason)
    else:
        for_reader = await readers_error_page(request, failure.status)
        response = for_reader or _error_page(request, failure.status, reason)
    response.headers.update(failure.headers or {})
    return response


def _record(problem: Problem) -> dict[str, object]:
    record = {"code": problem.code, "path": problem.path, "values": dict(problem.values)}
    return record | {"detail": problem.say()[:_LONGEST_REASON]}


def _error_page(request: Request, status: int, reason: str) -> Response:
    heading = HTTPStatus(status).phrase.capitalize()
    return page(request, "error.html", status=status, heading=heading, reason=reason)


def refusal(error: Exception) -> Failure | None:
    """The answer, if the caller can mend the error."""
    match error:
        case HTTPException(status_code=status):
            is_bare = error.detail == HTTPStatus(status).phrase
            reason = _ROUTING.get(status, error.detail) if is_bare else error.detail
            return Failure(status, reason, error.headers)
        case RequestValidationError():
            return Failure(422, _first_mistake(error))
        case refusals.UnconfirmedError():
            reason = f'{error.fact}. If {error.condition}, send "{error.option}": true'
            return Failure(409, reason, code=error.family, problems=error.problems)
    for family, status in _FAMILIES:
        if isinstance(error, family):
            return Failure(status, str(error), code=error.family, problems=error.problems)
    return None


def _first_mistake(error: RequestValidationError) -> str:
    errors = error.errors()
    # An option that has several forms gets an error for each. The last is of the fullest form.
    *_, first = (each for each in errors if each["loc"][:2] == errors[0]["loc"][:2])
    part, *names = first["loc"]
    if first["type"] == "json_invalid":
        return f"the body is not JSON: {first['ctx']['error'].lower()} at character {names[0]}"
    if part == "body" and not names and first["type"] != "value_error":
        return "the body must be a JSON object, sent as `Content-Type: application/json`"
    said = {"extra_forbidden": "there is no such option", "missing": "is required"}
    message = said.get(first["type"]) or first["msg"].removeprefix("Value error, ")
    return f"{names[0] if names else part}: {message[0].lower()}{message[1:]}"


def _fault(error: Exception, request: Request) -> Failure:
    """The cause may name hosts or puzzles, so only the log and unlimited tokens learn it."""
    reason = "the database is busy" if isinstance(error, PoolTimeoutError) else None
    reason = reason or explain_failure(error)
    if reason is None:
        log.error("request failed", exc_info=error, extra=details_for_log(request, 500))
        return Failure(500, "Gridpress has a fault here; its log has the details")
    status = 500 if isinstance(error, GridpressError) else 503
    log.error("request failed", extra=details_for_log(request, status) | {"error": reason})
    trusted = hasattr(request.state, "caller") and request.state.caller.papers is None
    return Failure(status, reason if trusted else "the service is not available; try again soon")
