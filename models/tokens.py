"""Tokens, by which programs use the API. Each is a secret, of which only a digest is kept."""

import hashlib
import hmac
import secrets
from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from functools import lru_cache

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection, Engine, func, select, update
from sqlalchemy.dialects.postgresql import ARRAY, insert

from gridpress.errors import RequestError
from models.log import log, record
from models.names import check_name, name_columns, stored_name
from models.refusals import NotFoundError
from models.tables import metadata

LONGEST_NAME = 100
_USE_NOTED_EVERY = timedelta(minutes=1)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("digest", sa.LargeBinary, nullable=False, unique=True),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=func.now()),
    sa.Column("last_used_at", sa.DateTime(timezone=True)),
    sa.Column("revoked_at", sa.DateTime(timezone=True)),
    sa.Column("publications", ARRAY(sa.Text)),
    sa.Column("read_only", sa.Boolean, nullable=False, server_default="false"),
    sa.Column("from_backup", sa.Boolean, nullable=False, server_default="false"),
    sa.Index(
        "tokens_name_key", "name", unique=True, postgresql_where=sa.text("revoked_at IS NULL")
    ),
    *name_columns(postgresql_where=sa.text("revoked_at IS NULL")),
)

signing_keys = sa.Table(
    "signing_keys",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("secret", sa.Text, nullable=False),
    info={"logged": False},
)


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
    from_backup: bool
    """Whether a restore brought it back, so that it may have been revoked since."""

    @property
    def opens_everything(self) -> bool:
        return not (self.revoked_at or self.publications or self.read_only or self.from_backup)


_c = tokens.c
_COLUMNS = [_c[field.name] for field in fields(Token)]
_LIVE = _c.revoked_at.is_(None)


def create_token(
    connection: Connection,
    name: str,
    publications: Collection[str] = (),
    *,
    read_only: bool = False,
) -> str:
    """Return the secret, which nobody can learn afterwards. With slugs, it is limited to those."""
    check_name(name, "token", LONGEST_NAME)
    secret, other = f"gp_{new_secret()}", stored_name(connection, tokens, name, _LIVE)
    limits = {"publications": sorted(set(publications)) or None, "read_only": read_only}
    row = insert(tokens).values(name=name, digest=digest_of(secret), **limits)
    if other or not connection.scalar(row.on_conflict_do_nothing().returning(_c.id)):
        taken = f"a token named {other or name!r} exists; revoke it, or choose another name"
        raise RequestError(taken, at="name")
    record(connection, "token create", name, new=limits)
    return secret


def all_tokens(connection: Connection) -> list[Token]:
    """Oldest first, revoked ones too."""
    return [Token(*row) for row in connection.execute(select(*_COLUMNS).order_by(_c.id))]


def tokens_made_by(connection: Connection, who: str) -> list[str]:
    """The names of those that still work."""
    made = (
        (log.c.action == "token create") & (log.c.subject == _c.name) & (log.c.at == _c.created_at)
    )
    return list(connection.scalars(select(_c.name).where(made, log.c.who == who, _LIVE)))


def revoke_token(connection: Connection, name: str) -> Token:
    """End a token, and with it the sessions that it opened. Doing so twice is no error."""
    stored = stored_name(connection, tokens, name, _LIVE) or stored_name(connection, tokens, name)
    if stored is None:
        raise NotFoundError("there is no token {name!r}", code="no_token", name=name)
    _revoke(connection, _c.name == stored)
    return [token for token in all_tokens(connection) if token.name == stored][-1]


def mark_tokens(connection: Connection, *, from_backup: bool) -> None:
    """When the hold begins all are in doubt, and if nothing was lost none is."""
    which = sa.true() if from_backup else _LIVE
    connection.execute(update(tokens).where(which).values(from_backup=from_backup))


def revoke_tokens_from_backup(connection: Connection) -> None:
    _revoke(connection, _c.from_backup)


def _revoke(connection: Connection, which: ColumnElement[bool]) -> None:
    revoking = update(tokens).where(which, _LIVE).values(revoked_at=func.now())
    for name in connection.scalars(revoking.returning(_c.name)).all():
        record(connection, "token revoke", name)


def token_with_secret(connection: Connection, secret: str) -> Token | None:
    return _use_token(connection, _c.digest == digest_of(secret.strip()))


def token_with_id(connection: Connection, token_id: int) -> Token | None:
    return _use_token(connection, _c.id == token_id)


def _use_token(connection: Connection, which: ColumnElement[bool]) -> Token | None:
    """The token, unless it is revoked. Its use is noted, but not so often as to slow a client."""
    stale = func.coalesce(_c.last_used_at < func.now() - _USE_NOTED_EVERY, True)
    row = connection.execute(select(stale, *_COLUMNS).where(which, _LIVE)).first()
    if row is None:
        return None
    if row[0]:
        connection.execute(update(tokens).where(_c.id == row.id).values(last_used_at=func.now()))
    return Token(*row[1:])


def new_secret() -> str:
    return secrets.token_hex(24)


def digest_of(secret: str) -> bytes:
    """A secret is 192 random bits, so a fast hash with no salt is as good as any."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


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
