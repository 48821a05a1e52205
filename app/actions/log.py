"""Reading the log of who did what."""

from dataclasses import replace
from datetime import date

from app.actions.call import Call, Caller, Permission, action
from models.database import snapshot
from models.log import LogEntry, entries
from models.publishing.publications import require_publications


@action(Permission.READ_LOG)
def read_log(
    call: Call,
    slug: str | None = None,
    most: int | None = None,
    cursor: str | None = None,
    *,
    day: date | None = None,
    with_service: bool = True,
) -> tuple[list[LogEntry], str | None]:
    """Newest first, with the next page's cursor. With a `day`, what was done to that issue."""
    with snapshot(call.engine) as connection:
        require_publications(connection, [] if slug is None else [slug])
        found = entries(
            connection,
            most and most + 1,
            int(cursor) if cursor else None,
            publications=call.caller.papers if slug is None else [slug],
            day=day,
            with_service=with_service,
        )
    page = [_as_seen(call.caller, entry, day) for entry in found[:most]]
    return page, str(page[-1].id) if len(page) < len(found) else None


def _as_seen(caller: Caller, entry: LogEntry, day: date | None) -> LogEntry:
    """Without the name of a leader that the caller cannot see, and without other days' puzzles."""
    detail = dict(entry.detail)
    for side in detail.keys() & {"old", "new"}:
        values = dict(detail[side] or {})
        if "follows" in values and not caller.sees(values["follows"]):
            del values["follows"]
        detail[side] = {str(day): values[str(day)]} if str(day) in values else values
    return replace(entry, detail=detail)
