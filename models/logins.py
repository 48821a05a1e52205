"""The people who use the desk: their passwords, sessions and links, and the limit on guesses.

A person gets a password only by a link, which works once. The first link belongs to nobody, and
makes whoever follows it an admin.
"""

import re
import threading
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Literal, get_args

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection, delete, func, select, update
from sqlalchemy.dialects.postgresql import ARRAY, insert

from gridpress.errors import RequestError
from models.database import take_turns
from models.log import differing, record
from models.refusals import ConflictError, NameTakenError, NotFoundError, TooManyTriesError
from models.tables import metadata
from models.tokens import Token, digest_of, new_secret, token_with_id

UserRole = Literal["admin", "editor", "viewer"]
ROLES: tuple[UserRole, ...] = get_args(UserRole)

SESSION_LASTS = timedelta(days=14)
INVITATION_LASTS = timedelta(days=7)
FIRST_LINK_LASTS = timedelta(days=1)
MAILED_LINK_LASTS = timedelta(hours=1)
SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 500
TRIES_COUNT_FOR = timedelta(minutes=15)
_USUAL_DESK = "http://127.0.0.1:8000"
_ADDRESS = re.compile(r'[^\s@/\\<>,;:"()\[\]]{1,64}@[\w.-]{1,189}')
_HASHING = threading.Semaphore(2)
"""Each hash takes 64 MB and a core, so a crowd at the sign-in must queue."""

users = sa.Table(
    "users",
    metadata,
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    sa.Column("email", sa.Text, nullable=False, unique=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("publications", ARRAY(sa.Text)),
    # Argon2's hash. Null until a link has been followed.
    sa.Column("password", sa.Text),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False, server_default=func.now()),
    sa.Column("signed_in_at", sa.DateTime(timezone=True)),
    sa.Column("desk_url", sa.Text),
    sa.Column("from_backup", sa.Boolean, nullable=False, server_default="false"),
    sa.CheckConstraint(f"role IN {ROLES}", "role"),
)

sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("digest", sa.LargeBinary, primary_key=True),
    sa.Column("token_id", sa.ForeignKey("tokens.id")),
    sa.Column("user_id", sa.ForeignKey("users.id", ondelete="CASCADE")),
    sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
    # What its next page is to show, this once. Only the browser's cookie can unseal it.
    sa.Column("sealed", sa.LargeBinary),
    info={"backed_up": False},
)

links = sa.Table(
    "links",
    metadata,
    sa.Column("digest", sa.LargeBinary, primary_key=True),
    # Null for the first link.
    sa.Column("user_id", sa.ForeignKey("users.id", ondelete="CASCADE")),
    # An admin who is removed must not come back by a link that they made for another.
    sa.Column("made_by", sa.ForeignKey("users.id", ondelete="CASCADE")),
    sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
    info={"backed_up": False},
)

tries = sa.Table(
    "tries",
    metadata,
    # A digest, as people type their password into the wrong field.
    sa.Column("digest", sa.LargeBinary, nullable=False, index=True),
    sa.Column("at", sa.DateTime(timezone=True), nullable=False, server_default=func.now()),
    info={"backed_up": False},
)

# Where the web service last listened, for the links that a command prints.
desk_urls = sa.Table(
    "desk_urls", metadata, sa.Column("url", sa.Text, primary_key=True), info={"backed_up": False}
)


@dataclass(frozen=True, slots=True)
class User:
    id: int
    email: str
    role: UserRole
    publications: list[str] | None
    """The slugs that they are limited to, if they are."""
    created_at: datetime
    signed_in_at: datetime | None
    has_password: bool
    desk_url: str | None
    """Where they last signed in. A mailed link leads there, and never where a stranger says."""
    from_backup: bool
    """Whether a restore brought them back, so that they may have been removed since."""

    @property
    def runs_everything(self) -> bool:
        return self.role == "admin" and not (self.publications or self.from_backup)

    def as_dict(self) -> dict[str, object]:
        published = ("email", "role", "publications", "has_password", "created_at", "signed_in_at")
        return {name: getattr(self, name) for name in published}


_c = users.c
_COLUMNS = [_c.get(each.name, _c.password.is_not(None)) for each in fields(User)]


def _users(connection: Connection, *which: ColumnElement[bool]) -> list[User]:
    query = select(*_COLUMNS).where(*which).order_by(_c.email)
    return [User(*row) for row in connection.execute(query)]


def all_users(connection: Connection) -> list[User]:
    return _users(connection)


def normal_address(typed: str) -> str:
    address = unicodedata.normalize("NFC", typed.strip().lower())
    if not (address.isprintable() and _ADDRESS.fullmatch(address)):
        raise RequestError("give a mail address, as in anna@example.com", at="email")
    return address


def find_user(connection: Connection, email: str) -> User | None:
    return next(iter(_users(connection, _c.email == normal_address(email))), None)


def add_user(
    connection: Connection, email: str, role: str, publications: Collection[str] = ()
) -> User:
    email, rights = normal_address(email), _rights(role, publications)
    adding = insert(users).values(email=email, **rights).on_conflict_do_nothing()
    if not (user_id := connection.scalar(adding.returning(_c.id))):
        raise NameTakenError(f"{email} has a login already", at="email")
    record(connection, "user add", email, new=_for_log(rights))
    return _users(connection, _c.id == user_id)[0]


def _rights(role: str, publications: Collection[str]) -> dict[str, object]:
    if role.strip().lower() not in ROLES:
        words = "unknown role {role!r}; choose from {roles}"
        raise RequestError(words, code="unknown", at="role", role=role, roles=", ".join(ROLES))
    return {"role": role.strip().lower(), "publications": sorted(set(publications)) or None}


def _for_log(rights: dict[str, object]) -> dict[str, object]:
    return rights | {"publications": rights["publications"] or "all"}


def change_user(
    connection: Connection, user: User, role: str, publications: Collection[str]
) -> User:
    """It holds from their next request."""
    old, new = _rights(user.role, user.publications or ()), _rights(role, publications)
    if new != old:
        _keep_an_admin(connection, user)
        connection.execute(update(users).where(_c.id == user.id).values(new))
        # No link may open more than its maker could give now.
        lesser = select(_c.id).where(_c.publications.is_not(None))
        lesser = lesser.where(
            ~_c.publications.contains(list(publications)) if publications else sa.true()
        )
        outgrown = (links.c.user_id == user.id) & links.c.made_by.in_(lesser)
        connection.execute(delete(links).where(outgrown | (links.c.made_by == user.id)))
        record(connection, "user change", user.email, **differing(_for_log(old), _for_log(new)))
    return _users(connection, _c.id == user.id)[0]


def remove_user(connection: Connection, user: User) -> None:
    """Their sessions and links end with them."""
    _keep_an_admin(connection, user)
    connection.execute(delete(users).where(_c.id == user.id))
    rights = _rights(user.role, user.publications or ())
    record(connection, "user remove", user.email, old=_for_log(rights))


def _keep_an_admin(connection: Connection, leaving: User) -> None:
    """One who is only invited cannot take over from one who can sign in."""
    others = (each for each in all_users(connection) if each.id != leaving.id)
    heirs = (x for x in others if x.runs_everything and x.has_password >= leaving.has_password)
    if leaving.runs_everything and not any(heirs):
        raise ConflictError(
            f"{leaving.email} is the last admin; make another, and let them set a password first"
        )


def lock_users(connection: Connection) -> None:
    """So that two admins cannot remove each other."""
    take_turns(connection, "users")


def mark_users(connection: Connection, *, from_backup: bool) -> None:
    connection.execute(update(users).values(from_backup=from_backup))


def revoke_logins_from_backup(connection: Connection) -> None:
    """Each keeps their role, but comes back only by a link that an admin or a command makes."""
    for user in _users(connection, _c.from_backup):
        _set_password(connection, user, None)


# Passwords.


def hash_of(password: str, email: str) -> str:
    """Of a new password, which must be fit."""
    from argon2 import PasswordHasher

    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        words = f"a password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters"
        raise RequestError(words, at="password")
    if password.strip().lower() == email or len(set(password)) < 5:
        raise RequestError("that password is too easy to guess", at="password")
    with _HASHING:
        return PasswordHasher().hash(_as_bytes(password))


def is_right(password: str, stored: str | None) -> bool:
    """It takes as long with no hash, so that nobody learns who has a login."""
    from argon2 import PasswordHasher
    from argon2.exceptions import VerifyMismatchError

    with _HASHING:
        if stored is None:
            PasswordHasher().hash(_as_bytes(password))
            return False
        try:
            return PasswordHasher().verify(stored, _as_bytes(password))
        except VerifyMismatchError:
            return False


def _as_bytes(password: str) -> bytes:
    """Keyboards differ in how they write an accent."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


def stored_hash(connection: Connection, email: str) -> str | None:
    """It cannot change until the transaction ends."""
    query = select(_c.password).where(_c.email == email).with_for_update()
    stored: str | None = connection.scalar(query)
    return stored


def set_password(connection: Connection, user: User, hashed: str) -> None:
    _set_password(connection, user, hashed)
    forget_tries(connection, user.email)
    record(connection, "user password", user.email)


def _set_password(connection: Connection, user: User, hashed: str | None) -> None:
    """All that was opened with the old one ends."""
    connection.execute(update(users).where(_c.id == user.id).values(password=hashed))
    connection.execute(delete(sessions).where(sessions.c.user_id == user.id))
    theirs = (links.c.user_id == user.id) | (links.c.made_by == user.id)
    connection.execute(delete(links).where(theirs))


def count_try(connection: Connection, limits: Mapping[str, int]) -> None:
    """Each key may try so often. A try is counted first, so that many at once gain nothing."""
    take_turns(connection, "tries")
    connection.execute(delete(tries).where(tries.c.at < func.now() - TRIES_COUNT_FOR))
    for key, most in limits.items():
        made = select(func.count()).where(tries.c.digest == digest_of(key))
        if connection.execute(made).scalar_one() >= most:
            minutes = TRIES_COUNT_FOR // timedelta(minutes=1)
            raise TooManyTriesError(f"there were too many tries; wait {minutes} minutes")
    connection.execute(insert(tries), [{"digest": digest_of(key)} for key in limits])


def forget_tries(connection: Connection, key: str, *, only_one: bool = False) -> None:
    its = tries.c.digest == digest_of(key)
    latest = tries.c.at == select(func.max(tries.c.at)).where(its).correlate(None).scalar_subquery()
    connection.execute(delete(tries).where(its, latest if only_one else sa.true()))


# Links and sessions. Each is a secret, of which only a digest is kept.


def new_link(connection: Connection, user: User, made_by: User | None) -> str:
    """The code of one that replaces any other. It vouches for a person from a backup."""
    if user.from_backup:
        _set_password(connection, user, None)
        connection.execute(update(users).where(_c.id == user.id).values(from_backup=False))
    connection.execute(delete(links).where(links.c.user_id == user.id))
    owners = {"user_id": user.id, "made_by": made_by.id if made_by else None}
    return _add_secret(connection, links, INVITATION_LASTS, **owners)


def link_to_mail(connection: Connection, user: User) -> str:
    return _add_secret(connection, links, MAILED_LINK_LASTS, user_id=user.id)


def first_link(connection: Connection, desk_url: str = _USUAL_DESK) -> str | None:
    """For each start of the web: the code that sets up the first admin, if there is none."""
    lock_users(connection)
    connection.execute(delete(desk_urls))
    connection.execute(insert(desk_urls).values(url=desk_url))
    connection.execute(delete(links).where(links.c.user_id.is_(None)))
    return None if _has_admin(connection) else _add_secret(connection, links, FIRST_LINK_LASTS)


def _has_admin(connection: Connection) -> bool:
    return any(each.runs_everything for each in all_users(connection))


def link_address(connection: Connection, code: str, desk_url: str | None = None) -> str:
    desk_url = desk_url or connection.scalar(select(desk_urls.c.url)) or _USUAL_DESK
    return f"{desk_url}/desk/sign-in?code={code}"


def owner_of_link(connection: Connection, code: str) -> User | None:
    """None for the first link."""
    link = connection.execute(select(links.c.user_id).where(_is_open(links, code))).first()
    if link is None or (link.user_id is None and _has_admin(connection)):
        words = "that link is used or too old, or a newer one has replaced it"
        raise NotFoundError(words, advice="if you have a password, sign in with it")
    return _users(connection, _c.id == link.user_id)[0] if link.user_id else None


def add_first_admin(connection: Connection, email: str) -> User:
    """After a restore, or if only editors were added by command, the address may be known."""
    connection.execute(delete(links).where(links.c.user_id.is_(None)))
    if (user := find_user(connection, email)) is None:
        return add_user(connection, email, "admin")
    connection.execute(update(users).where(_c.id == user.id).values(from_backup=False))
    return change_user(connection, user, "admin", ())


def open_session(connection: Connection, holder: Token | User, desk_url: str | None = None) -> str:
    """Return the secret for the browser's cookie."""
    if isinstance(holder, Token):
        return _add_secret(connection, sessions, SESSION_LASTS, token_id=holder.id)
    seen = {"signed_in_at": func.now(), "desk_url": desk_url or holder.desk_url}
    connection.execute(update(users).where(_c.id == holder.id).values(seen))
    return _add_secret(connection, sessions, SESSION_LASTS, user_id=holder.id)


def close_session(connection: Connection, secret: str) -> None:
    connection.execute(delete(sessions).where(_is_open(sessions, secret)))


def holder_of_session(connection: Connection, secret: str) -> Token | User | None:
    session = connection.execute(select(sessions).where(_is_open(sessions, secret))).first()
    if session and session.user_id:
        return next(iter(_users(connection, _c.id == session.user_id)), None)
    return token_with_id(connection, session.token_id) if session else None


def swap_sealed(connection: Connection, secret: str, sealed: bytes | None) -> bytes | None:
    """Give what a session kept for its next page, and keep this instead."""
    this = _is_open(sessions, secret)
    kept: bytes | None = connection.scalar(select(sessions.c.sealed).where(this).with_for_update())
    connection.execute(update(sessions).where(this).values(sealed=sealed))
    return kept


def _is_open(table: sa.Table, secret: str) -> ColumnElement[bool]:
    return (table.c.digest == digest_of(secret)) & (table.c.expires_at > func.now())


def _add_secret(connection: Connection, table: sa.Table, lasts: timedelta, **row: object) -> str:
    """Those that have run out make room."""
    secret = new_secret()
    connection.execute(delete(table).where(table.c.expires_at < func.now()))
    lasting = {"digest": digest_of(secret), "expires_at": func.now() + lasts}
    connection.execute(insert(table).values(lasting | row))
    return secret
