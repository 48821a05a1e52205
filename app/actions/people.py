"""Inviting, changing and removing the people who use the desk.

An admin who is limited to some papers sees only the people who are limited to those, and can give
nobody more.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from app.actions.call import Call, Caller, Permission, action
from gridpress.errors import RequestError, within
from models import logins, tokens
from models.log import record
from models.logins import User
from models.publishing.publications import require_publications
from models.refusals import NotFoundError


@action(Permission.MANAGE_PEOPLE)
def list_users(call: Call) -> list[User]:
    with call.engine.connect() as connection:
        return [x for x in logins.all_users(connection) if _covers(call.caller, x.publications)]


@action(Permission.MANAGE_PEOPLE)
def get_user(call: Call, email: str) -> User:
    with _holding(call, email) as (_, user):
        return user


@action(Permission.MANAGE_PEOPLE)
def add_user(
    call: Call, email: str, role: str, publications: Collection[str], desk_url: str | None = None
) -> tuple[User, str]:
    """With the link by which they set a password. By default it leads to where the web listens."""
    with call.engine.begin() as connection:
        _check_papers(connection, call.caller, publications)
        user = logins.add_user(connection, email, role, publications)
        code = logins.new_link(connection, user, call.caller.user)
        return user, logins.link_address(connection, code, desk_url)


@action(Permission.MANAGE_PEOPLE)
def link_for(call: Call, email: str, desk_url: str | None = None) -> tuple[User, str]:
    """A new link. Their password holds until it is followed."""
    with _holding(call, email) as (connection, user):
        record(connection, "user link", user.email)
        code = logins.new_link(connection, user, call.caller.user)
        return user, logins.link_address(connection, code, desk_url)


@action(Permission.MANAGE_PEOPLE)
def change_user(call: Call, email: str, role: str, publications: Collection[str] | None) -> User:
    """With None they keep their publications, and with none at all they get every one."""
    with _holding(call, email) as (connection, user):
        publications = user.publications or () if publications is None else publications
        _check_papers(connection, call.caller, publications)
        return logins.change_user(connection, user, role, publications)


@action(Permission.MANAGE_PEOPLE)
def remove_user(call: Call, email: str) -> User:
    with _holding(call, email) as (connection, user):
        logins.remove_user(connection, user)
        return user


@action(Permission.MANAGE_PEOPLE)
def tokens_made_by(call: Call, email: str) -> list[str]:
    """They outlast their maker, as programs need them. Only one who can revoke them is told."""
    with call.engine.connect() as connection:
        names = tokens.tokens_made_by(connection, logins.normal_address(email))
    return names if call.caller.may(Permission.ADMINISTER) else []


@contextmanager
def _holding(call: Call, email: str) -> Iterator[tuple[Connection, User]]:
    with call.engine.begin() as connection:
        logins.lock_users(connection)
        user = logins.find_user(connection, email)
        if user is None or not _covers(call.caller, user.publications):
            raise NotFoundError(f"there is no login {email!r}")
        yield connection, user


def _covers(caller: Caller, publications: Collection[str] | None) -> bool:
    return all(map(caller.sees, publications)) if publications else caller.papers is None


def _check_papers(connection: Connection, caller: Caller, slugs: Collection[str]) -> None:
    with within("publications", place=""):
        if not _covers(caller, slugs):
            raise RequestError("choose at least one, and only of your own publications")
        require_publications(connection, slugs)
