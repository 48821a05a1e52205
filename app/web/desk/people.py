"""Who may use the desk and the API: people, and the tokens of programs.

A new link or token is shown once, on the page that its form leads to, and never after a reload.
"""

from fastapi import APIRouter, Response

from app.actions import people, tokens
from app.actions.call import Call
from app.actions.publications import paper_names
from app.actions.signing_in import show_once
from app.web.desk.forms import SHOWN_AND_SENT, Form, ThisForm
from app.web.site import ThisCall, own_url
from models.logins import INVITATION_LASTS, User

router = APIRouter(prefix="/desk")


@router.api_route("/people", methods=SHOWN_AND_SENT)
def people_page(call: ThisCall, form: ThisForm) -> Response:
    def invite() -> str:
        email, url = form.text("email", required=True), own_url(form.request)
        return _showing_link(call, *people.add_user(call, email, *_rights(form), url))

    everybody = people.list_users(call)
    form.suggest(role="editor")
    return form.submit(invite) or form.page(
        "desk/access/people.html",
        people=everybody,
        papers=paper_names(call),
        made=_shown(call, "people"),
        days=INVITATION_LASTS.days,
    )


@router.api_route("/people/{email}", methods=SHOWN_AND_SENT)
def person_page(call: ThisCall, form: ThisForm, email: str) -> Response:
    def change() -> str:
        if form.typed("do") == "link":
            return _showing_link(call, *people.link_for(call, email, own_url(form.request)))
        changed = people.change_user(call, email, *_rights(form))
        return "/desk/" if changed.email == call.caller.name else "/desk/people"

    person = people.get_user(call, email)
    form.suggest(role=person.role, publications=person.publications)
    values = {"person": person, "papers": paper_names(call)}
    return form.submit(change) or form.page("desk/access/person.html", **values)


@router.api_route("/people/{email}/remove", methods=SHOWN_AND_SENT)
def removing_page(call: ThisCall, form: ThisForm, email: str) -> Response:
    def remove() -> str:
        people.remove_user(call, email)
        return "/desk/people"

    return form.submit(remove) or form.page(
        "desk/access/remove.html",
        person=people.get_user(call, email),
        tokens=people.tokens_made_by(call, email),
    )


def _rights(form: Form) -> tuple[str, list[str]]:
    return form.text("role", required=True), form.chosen("publications")


def _showing_link(call: Call, person: User, link: str) -> str:
    show_once(call, "people", f"{link} The link for {person.email}")
    return "/desk/people"


def _shown(call: Call, page: str) -> list[str]:
    """The secret that was just made and its heading, if there is one."""
    return show_once(call, page).split(maxsplit=1)


@router.api_route("/tokens", methods=SHOWN_AND_SENT)
def tokens_page(call: ThisCall, form: ThisForm) -> Response:
    def make() -> str:
        name, slugs = form.text("name", required=True), form.chosen("publications")
        secret = tokens.create_token(call, name, slugs, read_only=form.ticked("read_only"))
        show_once(call, "tokens", f"{secret} The token of {name}")
        return "/desk/tokens"

    values = {"tokens": tokens.list_tokens(call), "papers": paper_names(call)}
    return form.submit(make) or form.page(
        "desk/access/tokens.html", made=_shown(call, "tokens"), **values
    )


@router.api_route("/tokens/{token_id}/revoke", methods=SHOWN_AND_SENT)
def revoking_page(call: ThisCall, form: ThisForm, token_id: int) -> Response:
    def revoke() -> str:
        tokens.revoke_token(call, token_id)
        return "/desk/tokens"

    token = tokens.get_token(call, token_id)
    return form.submit(revoke) or form.page("desk/access/revoke.html", token=token)
