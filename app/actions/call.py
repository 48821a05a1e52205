"""Who calls an action, and what the action is given to work with.

A command or a route parses what it was sent, calls one action and renders what that returns:

    @action(Permission.CHANGE_ISSUES)
    def swap(call: Call, slug: str, day: str) -> Outcome: ...
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from enum import StrEnum, auto
from functools import wraps
from inspect import signature
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine

from models.log import SERVICE, never_unlogged, on_behalf_of
from models.logins import User, UserRole
from models.refusals import ForbiddenError, NotFoundError, OnHoldError
from models.settings import Settings
from models.tokens import Token

if TYPE_CHECKING:
    from publishing.settings.schedule import Slot

P = ParamSpec("P")
T = TypeVar("T")

_NOT_LOGGED = re.compile("slug|password|secret|code|key")


class Permission(StrEnum):
    READ_PAPERS = auto()
    """A paper's settings, calendar and files."""
    READ_LOG = auto()
    CHANGE_ISSUES = auto()
    """Assigning, swapping and skipping."""
    APPROVE = auto()
    """And seeing an issue that waits for it."""
    READ_STOCK = auto()
    """Whatever stores nothing but is about more than a paper: puzzles, batches, the report."""
    CHANGE_STOCK = auto()
    """Batches, targets, imports, exports and claims."""
    CHANGE_PAPERS = auto()
    """A paper's settings and delivery, and putting a chosen puzzle on a date."""
    MAKE_BOOKS = auto()
    MANAGE_PEOPLE = auto()
    ADMINISTER = auto()
    """Tokens, backups and the service itself."""


_READING = {Permission.READ_PAPERS, Permission.READ_LOG, Permission.READ_STOCK}
PERMISSIONS: dict[UserRole, set[Permission]] = {
    "viewer": _READING,
    "editor": {*Permission} - {Permission.MANAGE_PEOPLE, Permission.ADMINISTER},
    "admin": {*Permission},
}
_OF_OWN_PAPERS = {
    Permission.READ_PAPERS,
    Permission.READ_LOG,
    Permission.CHANGE_ISSUES,
    Permission.APPROVE,
    Permission.MANAGE_PEOPLE,
}
"""All that is left to one who is limited. These actions keep other papers out of sight."""


@dataclass(frozen=True, slots=True)
class Caller:
    """With no token and no user it is the operator, or the service, and may do anything."""

    token: Token | None = None
    user: User | None = None
    session: str | None = None
    """The cookie's secret, if it is a browser."""
    on_hold: bool = False
    """Whether the database was on hold as the request came. Every page of the desk says so."""
    operator: str = SERVICE
    """The name of one who has neither."""

    @property
    def name(self) -> str:
        """As the log has it."""
        name = self.user.email if self.user else self.token.name if self.token else self.operator
        return f"the token {name}" if self.token and name == SERVICE else name

    @property
    def role(self) -> UserRole:
        if self.token:
            return "viewer" if self.token.read_only else "editor" if self.papers else "admin"
        return self.user.role if self.user else "admin"

    @property
    def papers(self) -> list[str] | None:
        """The slugs that it is limited to, if it is."""
        holder = self.user or self.token
        return holder.publications if holder else None

    @property
    def from_backup(self) -> bool:
        return any(each and each.from_backup for each in (self.user, self.token))

    def sees(self, slug: str) -> bool:
        return self.papers is None or slug in self.papers

    def may(self, permission: Permission) -> bool:
        return self._obstacle(permission) is None and not self._is_held_back(permission)

    def require(self, permission: Permission, slug: str | None = None) -> None:
        noun = "login" if self.user else "token"
        if obstacle := self._obstacle(permission):
            raise ForbiddenError(f"this {noun} is {obstacle}, so it cannot do that")
        if slug is not None and not self.sees(slug):
            # The same whether there is such a paper or not.
            raise NotFoundError(f"this {noun} has no such publication")
        if self._is_held_back(permission):
            raise OnHoldError(f"a {noun} from the backup cannot do that")

    def _is_held_back(self, permission: Permission) -> bool:
        """It may have been revoked since, so it changes nothing. A client's fetches nothing."""
        return self.from_backup and (permission not in _READING or self.papers is not None)

    def _obstacle(self, permission: Permission) -> str | None:
        if self.papers is not None and permission not in _OF_OWN_PAPERS:
            return "limited to its own publications"
        if self.token and self.papers is not None and permission is Permission.APPROVE:
            return "a client's"  # Approval is what keeps an issue from that very client.
        if permission not in PERMISSIONS[self.role]:
            return "read-only" if self.role == "viewer" else "not an admin's"
        return None


@dataclass(frozen=True, slots=True)
class Call:
    caller: Caller
    engine: Engine
    settings: Settings
    restock: Callable[[Mapping["Slot", int]], None]
    """Has the missing puzzles made, and waits for them as this way in would have it."""
    now: Callable[[], datetime] = field(default=lambda: datetime.now(UTC))
    changed: Callable[[], None] = field(default=lambda: None)
    """Told of each change, so that readers of the same process see it at once."""
    within_action: bool = False

    def change(self, work: Callable[[Connection], T]) -> T:
        """Do `work` whole or not at all, making whatever puzzles the stock is short of."""
        from publishing.stock import with_stock

        result = with_stock(self.engine, work, self.restock)
        self.changed()
        return result


Action = Callable[Concatenate[Call, P], T]


def action(permission: Permission) -> Callable[[Action[P, T]], Action[P, T]]:
    """The caller must have `permission`, and must see the paper in the argument `slug`, if any.

    What the action changes goes into the log, by `models.log.record` or else by itself.
    """

    def decorate(work: Action[P, T]) -> Action[P, T]:
        parameters = signature(work)

        @wraps(work)
        def checked(call: Call, /, *args: P.args, **options: P.kwargs) -> T:
            given = parameters.bind(call, *args, **options).arguments
            call.caller.require(permission, given.get("slug"))
            return work(_logging(call, work.__name__, given), *args, **options)

        vars(checked)["permission"] = permission
        return checked

    return decorate


def _logging(call: Call, name: str, given: dict[str, Any]) -> Call:
    """The plain entry has the action's name and its short arguments. An inner action adds none."""
    if call.within_action:
        return call
    engine, slug = on_behalf_of(call.engine, call.caller.name), given.get("slug")
    plain = {
        key: value
        for key, value in given.items()
        if isinstance(value, str | int | date) and value and not _NOT_LOGGED.search(key)
    }
    if not given.get("dry_run"):
        entry = {"publication": slug, "new": plain}
        never_unlogged(engine, name.replace("_", " "), slug or "", entry)
    return replace(call, engine=engine, within_action=True)
