"""Who is asking, whether another site made their browser ask, and what a browser may trust.

An address needs a token or a login, unless it is listed here as public. What the caller may do
there is for the route's action to say.
"""

import hmac
from urllib.parse import urlsplit

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from app.actions.call import Caller
from app.actions.signing_in import caller_with

PUBLIC_PREFIX = "/p/"
PUBLIC_PATHS = frozenset({"/", "/healthz", "/openapi.json", "/desk/sign-in", "/desk/forgotten"})
"""`/` only leads to `/desk/`, as the cookie is not sent to any address above that."""
SESSION_COOKIE = "gridpress_session"


def is_desk(path: str) -> bool:
    return path in ("/", "/desk") or path.startswith("/desk/")


def is_public(path: str) -> bool:
    return path.startswith(PUBLIC_PREFIX) or path in PUBLIC_PATHS


def identify(request: Request) -> Caller:
    """The API never heeds a cookie, so no other site can call it through a browser."""
    engine = request.app.state.site.engine
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    session = request.cookies.get(SESSION_COOKIE) if is_desk(request.scope["path"]) else None
    if scheme.lower() == "bearer":
        caller, reason = caller_with(engine, token=secret), "the token is wrong or revoked"
    else:
        caller = caller_with(engine, session=session) if session else None
        reason = (
            "send a token as `Authorization: Bearer TOKEN`; `gridpress token create NAME` makes one"
        )
    if caller is None:
        raise HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})
    return caller


def caller_of(request: Request) -> Caller | None:
    """None at a public address, and for one who could not be identified."""
    return getattr(request.state, "caller", None)


# No other site may act in the name of a browser that is signed in to the desk.

TOKEN_FIELD = "form_token"
MOST_FIELDS = 30_000
"""A publication's form has 15 for each of up to 1,000 special dates. A form is first read here."""


class StaleFormError(HTTPException):
    def __init__(self) -> None:
        super().__init__(403, "the form is from an earlier session; load its page again")


def form_token(request: Request) -> str:
    """What the desk's own forms send back. Only one who knows the session can work it out."""
    session = (caller := caller_of(request)) and caller.session
    return hmac.digest(session.encode(), b"form", "sha256").hex() if session else ""


async def refuse_forgery(request: Request) -> None:
    """Two guards, either of which would do: where the browser says it is, and the form token."""
    if request.method in ("GET", "HEAD"):
        return
    if not _comes_from_here(request):
        raise HTTPException(403, "the request came from another site, so nothing was done")
    form = await request.form(max_fields=MOST_FIELDS)
    if expected := form_token(request):
        sent = request.headers.get("X-Form-Token") or str(form.get(TOKEN_FIELD, ""))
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
    return wanted if plain and not is_public(urlsplit(wanted).path) else "/desk/"


# The headers that tell a browser how little to trust a response with.

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; img-src 'self'"
)
_FOR_ALL = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": f"{_POLICY}; frame-ancestors 'none'",
}
_FOR_READERS = _FOR_ALL | {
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
WITH_INLINE_PICTURES = {"Content-Security-Policy": f"{_POLICY} data:; frame-ancestors 'none'"}
"""For a page that previews what is not stored, and so has no address."""


def protective_headers(path: str) -> dict[str, str]:
    """Any site may embed or fetch what is for readers, and none the rest."""
    return _FOR_READERS if path.startswith(PUBLIC_PREFIX) else _FOR_ALL


def preflight(request: Request) -> Response | None:
    """The answer, if a browser asks what headers another site's script may send."""
    asks = request.method == "OPTIONS" and request.scope["path"].startswith(PUBLIC_PREFIX)
    return Response(status_code=204, headers=_PREFLIGHT) if asks else None
