"""Making and revoking tokens."""

import hmac

from fastapi import APIRouter, Request, Response
from sqlalchemy import Connection

from app.actions.call import Caller
from app.web.desk.forms import Form, ThisForm
from app.web.desk.repeats import KEY_FIELD
from app.web.guards.access import ThisCaller
from app.web.pages import page
from app.web.site import Site, ThisSite
from models.access.tokens import Token, all_tokens, create_token, revoke_token
from models.database import take_turns
from models.publishing.publications import all_publications, require_publications
from models.refusals import ConflictError, NotFoundError

router = APIRouter(prefix="/desk/tokens")


@router.get("")
def tokens_page(request: Request, site: ThisSite) -> Response:
    return _tokens_page(request, site, Form())


@router.post("")
def make_token(request: Request, site: ThisSite, caller: ThisCaller, form: ThisForm) -> Response:
    """It answers with the secret, as no page that it could lead to would know it."""
    with form.refusing():
        name, slugs = form.text("name", required=True), form.chosen("publications")
        with site.engine.begin() as connection:
            with form.about("publications"):
                require_publications(connection, slugs)
            with form.about("name"):
                read_only, drawn = form.ticked("read_only"), _drawn(caller, form)
                secret = create_token(connection, name, slugs, read_only=read_only, drawn=drawn)
        return _tokens_page(request, site, Form(), made=(name, secret))
    return _tokens_page(request, site, form)


def _drawn(caller: Caller, form: Form) -> str | None:
    """The same secret for the same form, as a browser shows only its second click's answer.

    To work it out takes the session's secret and the page's key, and neither is stored.
    """
    if not (caller.session and (key := form.typed(KEY_FIELD))):
        return None
    sent = ascii(("token", key, form.given(), form.chosen("publications")))
    return hmac.digest(caller.session.encode(), sent.encode(), "sha256")[:24].hex()


def _tokens_page(
    request: Request, site: Site, form: Form, made: tuple[str, str] | None = None
) -> Response:
    with site.engine.connect() as connection:
        tokens = all_tokens(connection)
        papers = {row.slug: row.settings["name"] for row in all_publications(connection)}
    values = {"tokens": tokens, "papers": papers, "form": form, "made": made}
    return page(request, "desk/access/tokens.html", status=form.status, **values)


@router.get("/{token_id}/revoke")
def revoking_page(request: Request, site: ThisSite, token_id: int) -> Response:
    return _revoking_page(request, site, token_id, Form())


@router.post("/{token_id}/revoke")
def revoke(request: Request, site: ThisSite, form: ThisForm, token_id: int) -> Response:
    def end_it() -> str:
        with site.engine.begin() as connection:
            take_turns(connection, "revoking")
            token, is_last = _token_with_id(connection, token_id)
            if is_last:
                raise ConflictError(
                    "this is the last token that opens the whole desk; make another one first"
                )
            if not token.revoked_at:
                revoke_token(connection, token.name)
        return "/desk/tokens"

    return form.submit(request, end_it, lambda: _revoking_page(request, site, token_id, form))


def _revoking_page(request: Request, site: Site, token_id: int, form: Form) -> Response:
    with site.engine.connect() as connection:
        token, _ = _token_with_id(connection, token_id)
    return page(request, "desk/access/revoke.html", token=token, form=form)


def _token_with_id(connection: Connection, token_id: int) -> tuple[Token, bool]:
    """With whether only it could make others. A name would not do, as it can be taken again."""
    tokens = {token.id: token for token in all_tokens(connection)}
    if token_id not in tokens:
        raise NotFoundError(f"there is no token {token_id}")
    full = [t.id for t in tokens.values() if not (t.revoked_at or t.read_only or t.publications)]
    return tokens[token_id], full == [token_id]
