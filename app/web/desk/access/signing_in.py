"""Signing in, with a token or with the link of the first start, and signing out."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from sqlalchemy import Connection

from app.actions.call import Caller
from app.web.desk.access.unsent import Unsent
from app.web.guards.access import SESSION_COOKIE, ThisCaller
from app.web.guards.forgery import local_address
from app.web.pages import page, see_other
from app.web.site import ThisSite
from models.access.sessions import SESSION_LASTS, close_session, follow_link, open_session
from models.access.tokens import Token, token_with_secret

router = APIRouter(prefix="/desk")

Text = Annotated[str, Form()]


@router.get("/sign-in")
def sign_in_page(request: Request, site: ThisSite, code: str | None = None) -> Response:
    if code is None:
        return page(request, "desk/access/sign_in.html", next="", unsent="")
    with site.engine.begin() as connection:
        if token := follow_link(connection, code):
            return _let_in(request, connection, token)
    return _keep_out(request, "That link is used, over a day old, or from an earlier start.")


@router.post("/sign-in")
def sign_in(
    request: Request, site: ThisSite, token: Text = "", next: Text = "", unsent: Text = ""
) -> Response:
    with site.engine.begin() as connection:
        if known := token_with_secret(connection, token.strip()):
            return _let_in(request, connection, known, next, Unsent.read(unsent))
    return _keep_out(request, "That token is wrong or revoked.", next, unsent)


@router.post("/sign-out")
def sign_out(site: ThisSite, caller: ThisCaller) -> Response:
    if caller.session:
        with site.engine.begin() as connection:
            close_session(connection, caller.session)
    response = see_other("/desk/sign-in")
    response.delete_cookie(SESSION_COOKIE, path="/desk")
    return response


def _let_in(
    request: Request,
    connection: Connection,
    token: Token,
    wanted: str = "",
    unsent: Unsent | None = None,
) -> Response:
    session = open_session(connection, token)
    request.state.caller = Caller(token, session)
    response = unsent.offer(request, 200) if unsent else see_other(local_address(wanted))
    response.set_cookie(
        SESSION_COOKIE,
        session,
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
