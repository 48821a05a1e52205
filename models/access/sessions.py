"""The desk's sessions, each opened with a token, and the link that opens the first."""

from datetime import timedelta

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from models.access.tables import sessions, tokens
from models.access.tokens import Token, all_tokens, create_token, digest_of, new_secret, use_token

SESSION_LASTS = timedelta(days=14)
LINK_LASTS = timedelta(days=1)
LINK_TOKEN = "desk"
"""The name under which a session from the sign-in link is listed and revoked."""

_c = sessions.c
_IS_LINK = _c.token_id.is_(None)


def open_session(connection: Connection, token: Token) -> str:
    """Return the secret for the browser's cookie."""
    connection.execute(delete(sessions).where(~_IS_LINK, _c.expires_at < func.now()))
    return _add(connection, token.id, SESSION_LASTS)


def close_session(connection: Connection, secret: str) -> None:
    connection.execute(delete(sessions).where(_current(secret), ~_IS_LINK))


def token_of_session(connection: Connection, secret: str) -> Token | None:
    opener = select(_c.token_id).where(_current(secret)).scalar_subquery()
    return use_token(connection, tokens.c.id == opener)


def first_link(connection: Connection) -> str | None:
    """The code of a new sign-in link: on the first start, and for as long as no token is made."""
    if connection.scalar(select(exists().where(_IS_LINK))) and all_tokens(connection):
        return None
    connection.execute(delete(sessions).where(_IS_LINK))
    return _add(connection, None, LINK_LASTS)


def follow_link(connection: Connection, code: str) -> Token | None:
    """Use the link up. Its row stays, to show that the first start is past."""
    spending = update(sessions).where(_current(code), _IS_LINK).values(expires_at="-infinity")
    if not connection.execute(spending).rowcount:
        return None
    named = tokens.c.name == LINK_TOKEN
    if use_token(connection, named) is None:
        create_token(connection, LINK_TOKEN)
    return use_token(connection, named)


def _current(secret: str) -> ColumnElement[bool]:
    return (_c.digest == digest_of(secret)) & (_c.expires_at > func.now())


def _add(connection: Connection, token_id: int | None, lasts: timedelta) -> str:
    secret = new_secret()
    row = {"digest": digest_of(secret), "token_id": token_id, "expires_at": func.now() + lasts}
    connection.execute(insert(sessions).values(row))
    return secret
