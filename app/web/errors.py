"""Turns every failure into a status and one sentence: as JSON for programs, a page for people."""

import json
import logging
from collections.abc import Iterator
from dataclasses import replace
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException

from app.web.desk.access import Unsent, ask_to_sign_in
from app.web.guards import PUBLIC_PREFIX, StaleFormError, caller_of, is_desk, page_before
from app.web.pages import page, see_other
from app.web.public import readers_error_page, without_trailing_slash
from gridpress.errors import GridpressError, Problem, PuzzleError, RequestError
from models import refusals
from models.failures import explain_failure
from publishing.settings.keys import problems_in

log = logging.getLogger(__name__)

_STATUSES = {
    refusals.ForbiddenError: 403,
    refusals.NotFoundError: 404,
    refusals.StaleError: 412,
    refusals.NameTakenError | refusals.NothingToDoError | refusals.ConflictError: 409,
    RequestError | PuzzleError: 422,
}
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


async def answer_failure(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    if isinstance(error, RequestValidationError):
        error = RequestError.of(*_mistakes_in(error, on_the_desk=is_desk(path)))
    status, reason = _refusal(error) or _fault(error, request)
    reason = reason[:_LONGEST_REASON]
    if status == HTTPStatus.NOT_FOUND and (address := without_trailing_slash(request)):
        return see_other(address)
    wants_json = "json" in request.headers.get("content-type", "") or path.endswith(".json")
    if wants_json or not (is_desk(path) or path.startswith(PUBLIC_PREFIX)):
        code, problems = _USUAL_CODES.get(status, "invalid"), []
        if isinstance(error, GridpressError) and status < 500:
            code, problems = error.family, list(map(_record, error.problems[:_MOST_PROBLEMS]))
        body = json.dumps({"code": code, "detail": reason, "problems": problems})
        response = Response(body, status, media_type="application/json")
    elif is_desk(path):
        response = await _desk_error_page(request, error, status, reason)
    else:
        for_reader = await readers_error_page(request, status)
        response = for_reader or _error_page(request, status, reason)
    response.headers.update(getattr(error, "headers", None) or {})
    return response


def _record(problem: Problem) -> dict[str, object]:
    """A value may repeat what was sent, so it is cut short as the reason is."""
    values = {
        name: value if isinstance(value, int | None) else str(value)[:_LONGEST_REASON]
        for name, value in problem.values.items()
    }
    record = {"code": problem.code, "path": problem.path, "values": values}
    return record | {"detail": problem.say()[:_LONGEST_REASON]}


def _refusal(error: Exception) -> tuple[int, str] | None:
    """The status and the reason, if the caller can mend the error."""
    match error:
        case HTTPException(status_code=status):
            is_bare = error.detail == HTTPStatus(status).phrase
            return status, _ROUTING.get(status, error.detail) if is_bare else error.detail
        case refusals.UnconfirmedError():
            return 409, f'{error.fact}. If {error.condition}, send "{error.option}": true'
    statuses = (status for family, status in _STATUSES.items() if isinstance(error, family))
    return next(((status, str(error)) for status in statuses), None)


def _mistakes_in(error: RequestValidationError, *, on_the_desk: bool) -> Iterator[Problem]:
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
        elif on_the_desk and part != "body":
            words = "the {name} in this address is not one that the desk knows"
            yield Problem(mistake["type"], words, {"name": str(path[0]).replace("_", " ")})
        else:
            for problem in problems_in([mistake | {"loc": path[:1]}]):
                yield replace(problem, place=str(path[0]) if path else "")


def _fault(error: Exception, request: Request) -> tuple[int, str]:
    """The cause may name hosts or puzzles, so only the log and unlimited tokens learn it."""
    reason = "the database is busy" if isinstance(error, PoolTimeoutError) else None
    reason = reason or explain_failure(error)
    if reason is None:
        log.error("request failed", exc_info=error, extra=details_for_log(request, 500))
        return 500, "Gridpress has a fault here; its log has the details"
    status = 500 if isinstance(error, GridpressError) else 503
    log.error("request failed", extra=details_for_log(request, status) | {"error": reason})
    trusted = (caller := caller_of(request)) and caller.papers is None
    return status, reason if trusted else "the service is not available; try again soon"


def details_for_log(request: Request, status: int) -> dict[str, object]:
    details = {"method": request.method, "path": request.scope["path"], "status": status}
    caller = caller_of(request)
    return details | ({"token": caller.name} if caller else {})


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
        return ask_to_sign_in(request, wanted, unsent)
    if isinstance(error, StaleFormError) and (unsent := await Unsent.of(request)):
        return unsent.offer(request, status)
    before = page_before(request)
    back = None if (before, request.method) == (here, "GET") else before
    return _error_page(request, status, reason, back)


def _error_page(request: Request, status: int, reason: str, back: str | None = None) -> Response:
    template = "desk/error.html" if caller_of(request) else "error.html"
    heading = _HEADINGS.get(status, HTTPStatus(status).phrase.capitalize())
    return page(request, template, status=status, heading=heading, reason=reason, back=back)
