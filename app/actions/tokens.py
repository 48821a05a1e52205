"""Making, listing and revoking tokens, and signing in and out with them."""

from collections.abc import Collection

from sqlalchemy import Connection, Engine

from app.actions.call import Call, Caller, Permission, action
from gridpress.errors import within
from models import tokens
from models.database import take_turns
from models.hold import current_hold
from models.publishing.publications import all_publications, require_publications
from models.refusals import ConflictError, NotFoundError
from models.tokens import Token


@action(Permission.ADMINISTER)
def create_token(
    call: Call,
    name: str,
    publications: Collection[str] = (),
    *,
    read_only: bool = False,
    drawn: str | None = None,
) -> str:
    """Return its secret."""
    with call.engine.begin() as connection:
        with within("publications", place=""):
            require_publications(connection, publications)
        return tokens.create_token(connection, name, publications, read_only=read_only, drawn=drawn)


@action(Permission.ADMINISTER)
def list_tokens(call: Call) -> list[Token]:
    with call.engine.connect() as connection:
        return tokens.all_tokens(connection)


@action(Permission.ADMINISTER)
def papers_to_limit_to(call: Call) -> dict[str, str]:
    """Their names, by slug."""
    with call.engine.connect() as connection:
        return {row.slug: row.settings["name"] for row in all_publications(connection)}


@action(Permission.ADMINISTER)
def get_token(call: Call, token_id: int) -> Token:
    if found := [token for token in list_tokens(call) if token.id == token_id]:
        return found[0]
    raise NotFoundError(f"there is no token {token_id}")


@action(Permission.ADMINISTER)
def revoke_token(call: Call, which: str | int) -> Token:
    """By name, or by id for a page that may have stood open while the name was taken again."""
    with call.engine.begin() as connection:
        take_turns(connection, "revoking")
        if isinstance(which, int):
            if (token := get_token(call, which)).revoked_at:
                return token
            which = token.name
        revoked = tokens.revoke_token(connection, which)
        # At the command line one can always make another.
        if call.caller.token and not any(t.opens_everything for t in tokens.all_tokens(connection)):
            raise ConflictError(
                "this is the last token that opens the whole desk; make another one first"
            )
        return revoked


def caller_with(engine: Engine, *, token: str = "", session: str | None = None) -> Caller | None:
    """None if the secret is wrong or revoked."""
    with engine.begin() as connection:
        if session:
            return _caller(connection, tokens.token_of_session(connection, session), session)
        return _caller(connection, tokens.token_with_secret(connection, token), None)


def sign_in(engine: Engine, secret: str, *, by_link: bool = False) -> Caller | None:
    with engine.begin() as connection:
        token = (tokens.follow_link if by_link else tokens.token_with_secret)(connection, secret)
        return _caller(connection, token, tokens.open_session(connection, token)) if token else None


def sign_out(call: Call) -> None:
    if call.caller.session:
        with call.engine.begin() as connection:
            tokens.close_session(connection, call.caller.session)


def _caller(connection: Connection, token: Token | None, session: str | None) -> Caller | None:
    return Caller(token, session, on_hold=bool(current_hold(connection))) if token else None
