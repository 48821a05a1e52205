"""What each client was sent of a month's issues, by the ledger."""

import calendar
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection

from gridpress.formats.spreadsheets import Value
from models.publishing.deliveries import sent_to_clients
from publishing.calendar.issues import read_month
from publishing.calendar.store import read_calendar

COLUMNS = (
    *("publication", "date", "number", "file", "destination"),
    *("revision", "sha256", "sent_at", "withdrawn_at", "stands"),
)


@dataclass(frozen=True, slots=True)
class Total:
    """Of one paper at one destination. `issues` and `files` count only what stands."""

    publication: str
    destination: str
    issues: int
    files: int
    sent_again: int
    withdrawn: int


def files_sent(connection: Connection, month: str, slug: str | None) -> list[dict[str, Any]]:
    """A record of `COLUMNS` for each revision of each file, by paper, destination and date."""
    first = read_month(month)
    last = first.replace(day=calendar.monthrange(first.year, first.month)[1])
    if slug is not None:
        read_calendar(connection, slug)  # It names the papers there are, if this is none of them.
    return sent_to_clients(connection, first, last, slug)


def totals(records: Iterable[dict[str, Any]]) -> Iterator[Total]:
    for (slug, address), group in groupby(records, itemgetter("publication", "destination")):
        sent = list(group)
        latest = {(each["date"], each["file"]): each for each in sent}.values()
        dates = [each["date"] for each in latest if each["stands"]]
        withdrawn = sum(bool(each["withdrawn_at"]) for each in latest)
        yield Total(slug, address, len(set(dates)), len(dates), len(sent) - len(latest), withdrawn)


def as_cells(record: dict[str, Any]) -> list[Value]:
    return [_cell(record[column]) for column in COLUMNS]


def _cell(value: Value | date) -> Value:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="seconds")
    return value.isoformat() if isinstance(value, date) else value
