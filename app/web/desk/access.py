"""Getting in to the desk: by a password, a link or a token. And getting out."""

from typing import Self

from fastapi import APIRouter, BackgroundTasks, Request, Response
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.requests import ClientDisconnect

from app.actions import signing_in
from app.actions.call import Caller
from app.actions.signing_in import Browser
from app.web.desk.forms import KEY_FIELD, SHOWN_AND_SENT, Form, ThisForm
from app.web.guards import SESSION_COOKIE, TOKEN_FIELD, local_address, page_before
from app.web.limits import subscriber_at
from app.web.pages import page, see_other
from app.web.site import ThisCall, ThisSite, own_url
from models.logins import SESSION_LASTS, SHORTEST_PASSWORD

router = APIRouter(prefix="/desk")

_NOT_CARRIED = (TOKEN_FIELD, KEY_FIELD, "password", "current")


class Unsent(BaseModel):
    """A form whose session ended while it was open. It is carried through the sign-in."""

    address: str
    back: str
    fields: list[tuple[str, str]]

    @classmethod
    async def of(cls, request: Request) -> Self | None:
        """Only a form that the browser says is the desk's own, and without files or passwords."""
        if request.method != "POST" or not (back := page_before(request)):
            return None
        try:
            async with request.form() as form:
                sent = [(name, text) for name, text in form.multi_items() if isinstance(text, str)]
        except (HTTPException, MultiPartException, ClientDisconnect):
            return None
        fields = [(name, text) for name, text in sent if name not in _NOT_CARRIED]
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


@router.api_route("/sign-in", methods=SHOWN_AND_SENT)
def sign_in_page(site: ThisSite, form: ThisForm) -> Response:
    engine, is_sent = site.engine, form.request.method == "POST"
    with form.refusing():
        if form.typed("code"):
            return _password_by_link(site, form)
        if is_sent and form.chosen("token"):
            return _let_in(form, signing_in.sign_in_with_token(engine, form.typed("token")))
        if is_sent:
            typed = form.typed("email"), form.typed("password")
            return _let_in(form, signing_in.sign_in(engine, _browser(form), *typed))
    return form.page("desk/access/sign_in.html")


def ask_to_sign_in(request: Request, wanted: str, unsent: Unsent | None) -> Response:
    """In place of the page that was wanted."""
    form = Form()
    form.put("next", wanted)
    form.put("unsent", unsent and unsent.model_dump_json())
    return page(request, "desk/access/sign_in.html", status=401, form=form)


def _password_by_link(site: ThisSite, form: Form) -> Response:
    """A link that has run out is refused on the page for signing in."""
    code, typed = form.typed("code"), (form.typed("email"), form.typed("password"))
    owner = signing_in.owner_of_link(site.engine, code)
    if form.request.method == "POST":
        with form.refusing():
            return _let_in(form, signing_in.follow_link(site.engine, _browser(form), code, *typed))
    return form.page("desk/access/link.html", owner=owner, shortest=SHORTEST_PASSWORD)


@router.api_route("/forgotten", methods=SHOWN_AND_SENT)
def forgotten_page(site: ThisSite, form: ThisForm, afterwards: BackgroundTasks) -> Response:
    """Neither its words nor its speed tell whether an address has a login."""
    if form.request.method == "POST" and site.settings.has_mail:
        with form.refusing():
            signing_in.ask_for_link(site.engine, _browser(form), email := form.typed("email"))
            afterwards.add_task(signing_in.mail_link, site.engine, site.settings, email)
            return see_other("/desk/forgotten?sent=1")
    return form.page("desk/access/forgotten.html", has_mail=site.settings.has_mail)


@router.api_route("/password", methods=SHOWN_AND_SENT)
def password_page(call: ThisCall, form: ThisForm) -> Response:
    if form.request.method == "POST":
        with form.refusing():
            typed = form.typed("current"), form.typed("password")
            form.put("next", "/desk/password?saved=1")
            return _let_in(form, signing_in.change_password(call, _browser(form), *typed))
    return form.page("desk/access/password.html", shortest=SHORTEST_PASSWORD)


@router.post("/sign-out")
def sign_out(call: ThisCall) -> Response:
    signing_in.sign_out(call)
    response = see_other("/desk/sign-in")
    response.delete_cookie(SESSION_COOKIE, path="/desk")
    return response


def _browser(form: Form) -> Browser:
    assert form.request.client
    return Browser(subscriber_at(form.request.client.host), own_url(form.request))


def _let_in(form: Form, caller: Caller) -> Response:
    request, unsent = form.request, Unsent.read(form.typed("unsent"))
    request.state.caller = caller
    response = (
        unsent.offer(request, 200) if unsent else see_other(local_address(form.typed("next")))
    )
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
