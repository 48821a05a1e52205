"""The log of who did what. An entry is written in the change's own transaction, and is kept.

    record(connection, "edition swap", "gazette 2027-03-06", old={"puzzle": 4}, new={"puzzle": 9})

An action works on an engine from `on_behalf_of`. That says who acts, and writes a plain entry if
the action changes something and records nothing itself. So no change can go unlogged, and
an entry is also what wakes the service to follow a change.
"""

import datetime
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Engine, event, func, insert, select, update
from sqlalchemy.dialects.postgresql import ARRAY

from models.tables import metadata
from models.waking import CHANGES, wake

SERVICE = "service"
"""Who it was, if nobody asked for it."""
_WHO = "gridpress_who"
_CHANGED_TABLES = re.compile(r"\b(?:INSERT INTO|UPDATE|DELETE FROM) (\w+)")

log = sa.Table(
    "log",
    metadata,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("at", sa.DateTime(timezone=True), nullable=False, server_default=func.now()),
    sa.Column("who", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("detail", sa.JSON, nullable=False),
    # The paper that it is about, and the dates of the issues.
    sa.Column("publication", sa.Text),
    sa.Column("dates", ARRAY(sa.Date), nullable=False),
    sa.Index(None, "publication", "id"),
)


@dataclass(frozen=True, slots=True)
class LogEntry:
    id: int
    at: datetime.datetime
    who: str
    """A person's address, a token's name, the system's user at the command line, or `service`."""
    action: str
    """Named as its command is."""
    subject: str
    detail: dict[str, Any]
    """What differs is under `old` and `new`."""
    publication: str | None
    dates: list[datetime.date]

    @property
    def lines(self) -> list[str]:
        """The detail in words, as in "role: viewer → editor"."""
        rest = dict(self.detail)
        old, new = rest.pop("old", None) or {}, rest.pop("new", None) or {}
        return list(_changes(old, new | rest))


def _changes(old: dict[str, Any], new: dict[str, Any], above: str = "") -> Iterator[str]:
    """Of a table that changed, such as a paper's week, only the keys that differ."""
    for key in old | new:
        name, was, is_now = above + key.replace("_", " "), old.get(key), new.get(key)
        if isinstance(was, dict) and isinstance(is_now, dict):
            yield from _changes(was, is_now, f"{name} ")
        elif was != is_now or (key in old and not above):
            yield f"{name}: {_spelled(was) + ' → ' if key in old else ''}{_spelled(is_now)}"


def _spelled(value: object, brackets: str = "{}") -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case dict() if value:
            given = (f"{k} {_spelled(x, '({})')}" for k, x in value.items() if x is not None)
            return brackets.format(", ".join(given))
        case list() if value:
            return ", ".join(_spelled(each, brackets) for each in value)
    return "none" if value in (None, "", [], {}) else str(value)


def record(
    connection: Connection,
    action: str,
    subject: str,
    *,
    publication: str | None = None,
    date: datetime.date | Collection[datetime.date] = (),
    **detail: Any,
) -> None:
    """Never with a secret. Those limited to `publication` read it, so it names no other paper."""
    entry = insert(log).values(
        who=who_works_on(connection),
        action=action,
        subject=subject,
        publication=publication,
        dates=[date] if isinstance(date, datetime.date) else list(date),
        detail=json.loads(json.dumps(detail, default=str)),
    )
    connection.execute(entry)
    wake(connection, CHANGES)


def release_slug(connection: Connection, slug: str) -> None:
    """A removed paper's entries stay, but are not those of the next paper with its slug."""
    connection.execute(update(log).where(log.c.publication == slug).values(publication=None))


def differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """The `old` and `new` of an entry. Without any `old`, the thing itself is new."""
    keys = [key for key in {**old, **new} if old.get(key) != new.get(key)]
    before = {key: old.get(key) for key in keys if old}
    return {"old": before, "new": {key: new.get(key) for key in keys}}


def who_works_on(connection: Connection) -> str:
    return str(connection.get_execution_options().get(_WHO, SERVICE))


def on_behalf_of(engine: Engine, who: str) -> Engine:
    return engine.execution_options(**{_WHO: who})


def never_unlogged(engine: Engine, action: str, subject: str, entry: Mapping[str, Any]) -> None:
    """Write this entry as the first change is committed on `engine`, unless one was recorded."""
    changed: defaultdict[object, set[str]] = defaultdict(set)
    is_logged = False

    @event.listens_for(engine, "after_cursor_execute")
    def note_tables(connection: Connection, cursor: Any, statement: str, *_: object) -> None:
        if not is_logged and cursor.rowcount and (names := _CHANGED_TABLES.findall(statement)):
            changed[connection.get_transaction()].update(filter(is_logged_table, names))

    @event.listens_for(engine, "commit")
    def write_entry(connection: Connection) -> None:
        nonlocal is_logged
        if (tables := changed.pop(connection.get_transaction(), None)) and not is_logged:
            is_logged = True
            if log.name not in tables:
                record(connection, action, subject, **entry)


def is_logged_table(name: str) -> bool:
    """All are, but for what is kept only for days, and the service's own bookkeeping."""
    table = metadata.tables.get(name)
    return bool(table is not None and table.info.get("logged", table.info.get("backed_up", True)))


def entries(
    connection: Connection,
    most: int | None,
    before: int | None = None,
    *,
    publications: Collection[str] | None = None,
    day: datetime.date | None = None,
    with_service: bool = True,
) -> list[LogEntry]:
    """Newest first."""
    c = log.c
    query = select(log).where(
        sa.true() if before is None else c.id < before,
        sa.true() if publications is None else c.publication.in_(publications),
        sa.true() if day is None else c.dates.contains([day]),
        sa.true() if with_service else c.who != SERVICE,
    )
    return [LogEntry(*row) for row in connection.execute(query.order_by(c.id.desc()).limit(most))]
