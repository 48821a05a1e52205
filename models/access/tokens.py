"""Tokens: named secrets for the API and the desk, of which only a digest is kept."""

import hashlib
import hmac
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from sqlalchemy import ColumnElement, Connection, Engine, func, select, update
from sqlalchemy.dialects.postgresql import insert

from gridpress.errors import RequestError
from models.access.tables import signing_keys, tokens
from models.publishing.publications import require_publications
from models.refusals import NotFoundError

LONGEST_NAME = 100
_USE_NOTED_EVERY = timedelta(minutes=1)

_c = tokens.c
_COLUMNS = _c["id", "name", "created_at", "last_used_at", "revoked_at", "publications", "read_only"]
_LIVE = _c.revoked_at.is_(None)


@dataclass(frozen=True, slots=True)
class Token:
    id: int
    name: str
    created_at: datetime
    last_used_at: datetime | None
    revoked_at: datetime | None
    publications: list[str] | None
    """The slugs that it is limited to. None if it opens every paper, and all else."""
    read_only: bool

    def sees(self, slug: str) -> bool:
        return self.publications is None or slug in self.publications


def new_secret() -> str:
    return secrets.token_hex(24)


def digest_of(secret: str) -> bytes:
    """A secret is 192 random bits, so a fast hash with no salt is as good as any."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def check_name(name: str) -> None:
    if not name or name != name.strip() or not name.isprintable() or len(name) > LONGEST_NAME:
        raise RequestError(
            f"a token's name must be 1 to {LONGEST_NAME} printable characters, "
            "with no space at either end"
        )


def create_token(
    connection: Connection,
    name: str,
    publications: Collection[str] = (),
    *,
    read_only: bool = False,
    drawn: str | None = None,
) -> str:
    """Return the secret, which nobody can learn afterwards. With slugs, it is limited to those.

    `drawn` takes the place of the secret's random part, and makes the call safe to repeat.
    """
    check_name(name)
    require_publications(connection, publications)
    secret = f"gp_{drawn or new_secret()}"
    limits = {"publications": sorted(set(publications)) or None, "read_only": read_only}
    record = insert(tokens).values(name=name, digest=digest_of(secret), **limits)
    record = record.on_conflict_do_nothing()
    connection.execute(record)
    if not connection.scalar(select(_c.id).where(_c.digest == digest_of(secret), _LIVE)):
        raise RequestError(f"a token named {name!r} exists; revoke it, or choose another name")
    return secret


def all_tokens(connection: Connection) -> list[Token]:
    """Oldest first, revoked ones too."""
    return [Token(*row) for row in connection.execute(select(*_COLUMNS).order_by(_c.id))]


def revoke_token(connection: Connection, name: str) -> Token:
    """End a token, and with it the sessions that it opened. Doing so twice is no error."""
    check_name(name)
    connection.execute(update(tokens).where(_c.name == name, _LIVE).values(revoked_at=func.now()))
    if named := [token for token in all_tokens(connection) if token.name == name]:
        return named[-1]
    raise NotFoundError("there is no token {name!r}", code="no_token", name=name)


def token_with_secret(connection: Connection, secret: str) -> Token | None:
    return use_token(connection, _c.digest == digest_of(secret))


def use_token(connection: Connection, which: ColumnElement[bool]) -> Token | None:
    """The token, unless it is revoked. Its use is noted, but not so often as to slow a client."""
    stale = func.coalesce(_c.last_used_at < func.now() - _USE_NOTED_EVERY, True)
    row = connection.execute(select(stale, *_COLUMNS).where(which, _LIVE)).first()
    if row is None:
        return None
    if row[0]:
        connection.execute(update(tokens).where(_c.id == row.id).values(last_used_at=func.now()))
    return Token(*row[1:])


def signature_of(engine: Engine, text: str) -> str:
    """Only this installation can make it."""
    return hmac.digest(_signing_key(engine).encode(), text.encode(), "sha256")[:10].hex()


@lru_cache(maxsize=1)
def _signing_key(engine: Engine) -> str:
    """It is made when it is first needed, so that a backup can be restored into a new database."""
    with engine.begin() as connection:
        made = insert(signing_keys).values(id=1, secret=new_secret())
        connection.execute(made.on_conflict_do_nothing())
        return str(connection.scalar(select(signing_keys.c.secret)))
