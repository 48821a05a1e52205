"""Keeps other sites from acting in the name of a browser that is signed in to the desk."""

import hmac
from urllib.parse import urlsplit

from fastapi import Request
from starlette.exceptions import HTTPException

FIELD = "form_token"
HEADER = "X-Form-Token"
MOST_FIELDS = 30_000
"""A publication's form has 15 for each of up to 1,000 special dates. A form is first read here."""


class StaleFormError(HTTPException):
    def __init__(self) -> None:
        super().__init__(403, "the form is from an earlier session; load its page again")


def form_token(request: Request) -> str:
    """What the desk's own forms send back. Only one who knows the session can work it out."""
    caller = getattr(request.state, "caller", None)
    session = caller.session if caller else None
    return hmac.digest(session.encode(), b"form", "sha256").hex() if session else ""


async def refuse_forgery(request: Request) -> None:
    """Two guards, either of which would do: where the browser says it is, and the form token."""
    if request.method in ("GET", "HEAD"):
        return
    if not _comes_from_here(request):
        raise HTTPException(403, "the request came from another site, so nothing was done")
    form = await request.form(max_fields=MOST_FIELDS)
    if expected := form_token(request):
        sent = request.headers.get(HEADER) or str(form.get(FIELD, ""))
        if not hmac.compare_digest(sent.encode(errors="replace"), expected.encode()):
            raise StaleFormError


def _comes_from_here(request: Request) -> bool:
    if site := request.headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")


def page_before(request: Request) -> str | None:
    """The page of the desk on which a link was followed or a form was sent."""
    origin = f"://{request.headers.get('host')}"
    scheme, _, address = request.headers.get("referer", "").partition(origin)
    is_ours = scheme in ("http", "https") and _comes_from_here(request)
    return address if is_ours and local_address(address) == address else None


def local_address(wanted: str) -> str:
    """`wanted` if it is one of the desk's pages, or else its first page."""
    plain = wanted.isascii() and wanted.isprintable() and wanted.startswith("/desk/")
    return wanted if plain and urlsplit(wanted).path != "/desk/sign-in" else "/desk/"
