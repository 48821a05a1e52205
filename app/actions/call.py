"""Who calls an action, and what the action is given to work with.

A command or a route parses what it was sent, calls one action and renders what that returns:

    @action(Permission.CHANGE_ISSUES)
    def swap(call: Call, slug: str, day: str) -> Outcome: ...
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum, auto
from functools import wraps
from inspect import signature
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine

from models.refusals import ForbiddenError, NotFoundError, OnHoldError
from models.settings import Settings
from models.tokens import Token

if TYPE_CHECKING:
    from publishing.settings.schedule import Slot

P = ParamSpec("P")
T = TypeVar("T")


class Permission(StrEnum):
    READ_PAPERS = auto()
    """A paper's settings, calendar and files."""
    CHANGE_ISSUES = auto()
    """Assigning, swapping and skipping."""
    READ_STOCK = auto()
    """Whatever stores nothing but is about more than a paper: puzzles, batches, the report."""
    CHANGE_STOCK = auto()
    """Batches, targets, imports, exports and claims."""
    CHANGE_PAPERS = auto()
    """A paper's settings and delivery, and putting a chosen puzzle on a date."""
    MAKE_BOOKS = auto()
    ADMINISTER = auto()
    """Tokens, backups and the service itself."""


_OF_OWN_PAPERS = frozenset({Permission.READ_PAPERS, Permission.CHANGE_ISSUES})
_READING = frozenset({Permission.READ_PAPERS, Permission.READ_STOCK})


@dataclass(frozen=True, slots=True)
class Caller:
    """With no token it is the operator at the command line, or the service, and may do anything."""

    token: Token | None = None
    session: str | None = None
    """The cookie's secret, if a browser sent it in place of the token."""
    on_hold: bool = False
    """Whether the database was on hold as the request came. Every page of the desk says so."""

    @property
    def papers(self) -> list[str] | None:
        """The slugs that it is limited to, if it is."""
        return self.token.publications if self.token else None

    def sees(self, slug: str) -> bool:
        return self.papers is None or slug in self.papers

    def may(self, permission: Permission) -> bool:
        return self._obstacle(permission) is None and not self._is_held_back(permission)

    def require(self, permission: Permission, slug: str | None = None) -> None:
        if obstacle := self._obstacle(permission):
            raise ForbiddenError(f"this token is {obstacle}, so it cannot do that")
        if slug is not None and not self.sees(slug):
            # The same whether there is such a paper or not.
            raise NotFoundError("this token has no such publication")
        if self._is_held_back(permission):
            raise OnHoldError("a token from the backup cannot do that")

    def _is_held_back(self, permission: Permission) -> bool:
        """It may have been revoked since, so it changes nothing. A client's fetches nothing."""
        from_backup = self.token is not None and self.token.from_backup
        return from_backup and (permission not in _READING or self.papers is not None)

    def _obstacle(self, permission: Permission) -> str | None:
        if self.papers is not None and permission not in _OF_OWN_PAPERS:
            return "limited to its own publications"
        if self.token and self.token.read_only and permission not in _READING:
            return "read-only"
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

    def change(self, work: Callable[[Connection], T]) -> T:
        """Do `work` whole or not at all, making whatever puzzles the stock is short of."""
        from publishing.stock import with_stock

        result = with_stock(self.engine, work, self.restock)
        self.changed()
        return result


Action = Callable[Concatenate[Call, P], T]


def action(permission: Permission) -> Callable[[Action[P, T]], Action[P, T]]:
    """The caller must have `permission`, and must see the paper in the argument `slug`, if any."""

    def decorate(work: Action[P, T]) -> Action[P, T]:
        parameters = signature(work)

        @wraps(work)
        def checked(call: Call, /, *args: P.args, **options: P.kwargs) -> T:
            slug = parameters.bind(call, *args, **options).arguments.get("slug")
            call.caller.require(permission, slug)
            return work(call, *args, **options)

        return checked

    return decorate
