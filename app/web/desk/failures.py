"""The pages that an editor gets when a request fails. Each has a way on, or a way back."""

from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError

from app.web.desk.tokens import Unsent
from app.web.guards.forgery import StaleFormError, page_before
from app.web.pages import page

_HEADINGS = {
    403: "That is not allowed",
    405: "That cannot be done",
    409: "That cannot be done",
    413: "That is too large",
    422: "That cannot be done",
}


async def desk_error_page(request: Request, error: Exception, status: int, reason: str) -> Response:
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
