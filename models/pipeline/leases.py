"""Leases: how a job or a task belongs to one process at a time, and comes back if that dies.

    queued --(a message is sent, and claimed)--> running --(the holder ends it)--> ...
       ^------------(the message is lost, or the lease runs out)------'

Both tables have the columns of `tables.leased`. The scheduler skips rows that another transaction
holds, and never waits for one: its next round sees them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Table,
    Update,
    func,
    literal_column,
    select,
    update,
)

QUEUED_AGAIN: dict[str, Any] = {"status": "queued", "sent_at": None, "lease_until": None}


@dataclass(frozen=True, slots=True)
class Lease:
    table: Table
    id: int
    """That of the job or the task."""
    token: str
    """Tells this try from any other. It is the id of the message."""
    seconds: float

    def taking(self) -> Update:
        """Changes no row if there is nothing to do, as for a second delivery of the message."""
        c = self.table.c
        queued = update(self.table).where(c.id == self.id, c.status == "queued")
        return queued.values(status="running", lease=self.token, lease_until=self._end())

    def change(self, connection: Connection, **values: Any) -> bool:
        """Change the row, unless it was cancelled or has gone back to the queue."""
        c = self.table.c
        held = c.id == self.id, c.status == "running", c.lease == self.token
        return connection.execute(update(self.table).where(*held).values(values)).rowcount == 1

    def renew(self, connection: Connection, **values: Any) -> bool:
        return self.change(connection, lease_until=self._end(), **values)

    def _end(self) -> ColumnElement[Any]:
        return func.now() + timedelta(seconds=self.seconds)


def free(table: Table, *conditions: Any, most: int | None = None) -> ColumnElement[bool]:
    """The condition for those rows that no other transaction holds."""
    chosen = select(table.c.id).where(*conditions).correlate(None).limit(most)
    return table.c.id.in_(chosen.with_for_update(of=table, skip_locked=True))


def has_status(table: Table, status: str) -> ColumnElement[bool]:
    """Spelled out in the SQL, so that a prepared statement still matches a partial index."""
    return table.c.status == literal_column(f"'{status}'")


def end_expired_leases(connection: Connection, table: Table, **values: Any) -> Sequence[int]:
    expired = free(table, has_status(table, "running"), table.c.lease_until < func.now())
    ending = update(table).where(expired).values(QUEUED_AGAIN | values)
    return connection.scalars(ending.returning(table.c.id)).all()


def forget_lost_messages(
    connection: Connection, table: Table, in_broker: int, unclaimed_for: timedelta
) -> Sequence[int]:
    """Mark for sending again the rows whose messages the broker cannot be holding.

    They are taken to be all but the last `in_broker` that were sent. A wrong guess does no harm.
    """
    c = table.c
    sent = select(c.id).where(has_status(table, "queued"), c.sent_at.is_not(None))
    earlier = sent.order_by(c.sent_at.desc(), c.id.desc()).offset(in_broker)
    lost = free(table, c.id.in_(earlier), c.sent_at < func.now() - unclaimed_for)
    return connection.scalars(update(table).where(lost).values(sent_at=None).returning(c.id)).all()
