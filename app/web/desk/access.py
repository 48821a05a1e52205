"""Who may use the desk: signing in and out, and making and revoking tokens."""

import hmac
from typing import Annotated, Self

import fastapi
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.requests import ClientDisconnect

from app.actions import tokens
from app.actions.call import Caller
from app.web.desk.forms import KEY_FIELD, SHOWN_AND_SENT, Form, ThisForm
from app.web.guards import SESSION_COOKIE, TOKEN_FIELD, local_address, page_before
from app.web.pages import page, see_other
from app.web.site import ThisCall, ThisSite
from models.tokens import SESSION_LASTS

router = APIRouter(prefix="/desk")

Typed = Annotated[str, fastapi.Form()]


class Unsent(BaseModel):
    """A form whose session ended while it was open. It is carried through the sign-in."""

    address: str
    back: str
    fields: list[tuple[str, str]]

    @classmethod
    async def of(cls, request: Request) -> Self | None:
        """Only a form that the browser says is the desk's own, and without its files."""
        if request.method != "POST" or not (back := page_before(request)):
            return None
        try:
            async with request.form() as form:
                sent = [(name, text) for name, text in form.multi_items() if isinstance(text, str)]
        except (HTTPException, MultiPartException, ClientDisconnect):
            return None
        fields = [(name, text) for name, text in sent if name not in (TOKEN_FIELD, KEY_FIELD)]
        return cls(address=request.url.path, back=back, fields=fields)

    @classmethod
    def read(cls, carried: str) -> Self | None:
        try:
            return cls.model_validate_json(carried)
        except ValidationError:
            return None

    def offer(self, request: Request, status: int) -> Response:
        local = {name: local_address(getattr(self, name)) for name in ("address", "back")}
        unsent = self.model_copy(update=local)
        return page(request, "desk/access/send_again.html", status=status, unsent=unsent)


@router.get("/sign-in")
def sign_in_page(request: Request, site: ThisSite, code: str | None = None) -> Response:
    if code is None:
        return page(request, "desk/access/sign_in.html", next="", unsent="")
    if caller := tokens.sign_in(site.engine, code, by_link=True):
        return _let_in(request, caller)
    return _keep_out(request, "That link is used, over a day old, or from an earlier start.")


@router.post("/sign-in")
def sign_in(
    request: Request, site: ThisSite, token: Typed = "", next: Typed = "", unsent: Typed = ""
) -> Response:
    if caller := tokens.sign_in(site.engine, token):
        return _let_in(request, caller, next, Unsent.read(unsent))
    return _keep_out(request, "That token is wrong or revoked.", next, unsent)


@router.post("/sign-out")
def sign_out(call: ThisCall) -> Response:
    tokens.sign_out(call)
    response = see_other("/desk/sign-in")
    response.delete_cookie(SESSION_COOKIE, path="/desk")
    return response


def _let_in(
    request: Request, caller: Caller, wanted: str = "", unsent: Unsent | None = None
) -> Response:
    request.state.caller = caller
    response = unsent.offer(request, 200) if unsent else see_other(local_address(wanted))
    response.set_cookie(
        SESSION_COOKIE,
        caller.session or "",
        max_age=int(SESSION_LASTS.total_seconds()),
        path="/desk",
        secure=request.scope["scheme"] == "https",
        httponly=True,
        samesite="lax",
    )
    return response


def _keep_out(request: Request, problem: str, wanted: str = "", unsent: str = "") -> Response:
    return page(
        request, "desk/access/sign_in.html", status=401, problem=problem, next=wanted, unsent=unsent
    )


@router.api_route("/tokens", methods=SHOWN_AND_SENT)
def tokens_page(call: ThisCall, form: ThisForm) -> Response:
    """It answers with the secret, as no page that it could lead to would know it."""
    values = {"papers": tokens.papers_to_limit_to(call), "made": ()}
    if form.request.method == "POST":
        with form.refusing():
            name, slugs = form.text("name", required=True), form.chosen("publications")
            read_only, drawn = form.ticked("read_only"), _drawn(call.caller, form)
            secret = tokens.create_token(call, name, slugs, read_only=read_only, drawn=drawn)
            values["made"] = name, secret
            for field in form.given():
                form.put(field, None)
    return form.page("desk/access/tokens.html", tokens=tokens.list_tokens(call), **values)


def _drawn(caller: Caller, form: Form) -> str | None:
    """The same secret for the same form, as a browser shows only its second click's answer.

    To work it out takes the session's secret and the page's key, and neither is stored.
    """
    if not (caller.session and (key := form.typed(KEY_FIELD))):
        return None
    sent = ascii(("token", key, form.given(), form.chosen("publications")))
    return hmac.digest(caller.session.encode(), sent.encode(), "sha256")[:24].hex()


@router.api_route("/tokens/{token_id}/revoke", methods=SHOWN_AND_SENT)
def revoking_page(call: ThisCall, form: ThisForm, token_id: int) -> Response:
    def revoke() -> str:
        tokens.revoke_token(call, token_id)
        return "/desk/tokens"

    token = tokens.get_token(call, token_id)
    return form.submit(revoke) or form.page("desk/access/revoke.html", token=token)
