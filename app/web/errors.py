"""Turns every failure into a status and one sentence: as JSON for programs, a page for people."""

import json
import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from app.web.desk.tokens import Unsent
from app.web.guards.access import PUBLIC_PREFIX, details_for_log, is_desk
from app.web.guards.forgery import StaleFormError, page_before
from app.web.guards.limits import within_limit
from app.web.pages import page, see_other
from app.web.public import readers_error_page, without_trailing_slash
from gridpress.errors import GridpressError, Problem, PuzzleError, RequestError
from models import refusals
from models.failures import explain_failure
from publishing.settings.keys import problems_in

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
_MOST_PROBLEMS = 20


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
        problems = list(map(_record, failure.problems[:_MOST_PROBLEMS]))
        body = json.dumps({"code": code, "detail": reason, "problems": problems})
        return Response(body, failure.status, failure.headers, "application/json")
    if is_desk(path):
        response = await _desk_error_page(request, error, failure.status, reason)
    else:
        for_reader = await readers_error_page(request, failure.status)
        response = for_reader or _error_page(request, failure.status, reason)
    response.headers.update(failure.headers or {})
    return response


def _record(problem: Problem) -> dict[str, object]:
    """A value may repeat what was sent, so it is cut short as the reason is."""
    values = {
        name: value if isinstance(value, int | None) else str(value)[:_LONGEST_REASON]
        for name, value in problem.values.items()
    }
    record = {"code": problem.code, "path": problem.path, "values": values}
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
            return refusal(RequestError.of(*_mistakes_in(error)))
        case refusals.UnconfirmedError():
            reason = f'{error.fact}. If {error.condition}, send "{error.option}": true'
            return Failure(409, reason, code=error.family, problems=error.problems)
    for family, status in _FAMILIES:
        if isinstance(error, family):
            return Failure(status, str(error), code=error.family, problems=error.problems)
    return None


def _mistakes_in(error: RequestValidationError) -> Iterator[Problem]:
    """Pydantic's place for one begins with the part of the request, such as `body`."""
    # An option that has several forms gets an error for each. The last is of the fullest form.
    for mistake in {each["loc"][:2]: each for each in error.errors()}.values():
        part, *path = mistake["loc"]
        if mistake["type"] == "json_invalid":
            values = {"cause": mistake["ctx"]["error"].lower(), "place": path[0]}
            yield Problem("not_json", "the body is not JSON: {cause} at character {place}", values)
        elif part == "body" and not path and mistake["type"] != "value_error":
            words = "the body must be a JSON object, sent as Content-Type: application/json"
            yield Problem("not_an_object", words)
        else:
            for problem in problems_in([mistake | {"loc": path[:1]}]):
                yield replace(problem, place=str(path[0]) if path else "")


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


_HEADINGS = {
    403: "That is not allowed",
    405: "That cannot be done",
    409: "That cannot be done",
    413: "That is too large",
    422: "That cannot be done",
}


async def _desk_error_page(
    request: Request, error: Exception, status: int, reason: str
) -> Response:
    """Each has a way on, or a way back."""
    here = f"{request.scope['path']}?{request.url.query}".rstrip("?")
    if status == HTTPStatus.UNAUTHORIZED:
        unsent = None if here == "/desk/sign-out" else await Unsent.of(request)
        wanted = here if request.method == "GET" else page_before(request) or ""
        carried = unsent.model_dump_json() if unsent else ""
        return page(request, "desk/access/sign_in.html", status=status, next=wanted, unsent=carried)
    if isinstance(error, StaleFormError) and (unsent := await Unsent.of(request)):
        return unsent.offer(request, status)
    if isinstance(error, RequestValidationError):
        name = str(error.errors()[0]["loc"][-1]).replace("_", " ")
        reason = f"the {name} in this address or form is not one that the desk knows"
    before = page_before(request)
    return page(
        request,
        "desk/error.html" if hasattr(request.state, "caller") else "error.html",
        status=status,
        heading=_HEADINGS.get(status, HTTPStatus(status).phrase.capitalize()),
        reason=reason,
        back=None if (before, request.method) == (here, "GET") else before,
    )
