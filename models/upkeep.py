"""What the service remembers of its own upkeep: the backups that it made, and its alerts.

Neither is in a backup. So a restored database, or a new one, deletes no backup of another's.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, delete, select, update
from sqlalchemy.dialects.postgresql import JSONB, insert

from models.tables import metadata

_IN_USE_FOR = timedelta(minutes=10)
"""A recipient that no scheduler has looked at for so long is no longer in any one's settings."""

backups = sa.Table(
    "backups",
    metadata,
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    # GRIDPRESS_BACKUP_TO at the time.
    sa.Column("place", sa.Text, nullable=False),
    # Its file on the scheduler's machine. A copy on a server has the same name.
    sa.Column("file", sa.Text, nullable=False),
    sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
    # Null while it is being made, and after a kill.
    sa.Column("finished_at", sa.DateTime(timezone=True)),
    # Null unless the file is whole, though it may not have reached its server.
    sa.Column("size", sa.BigInteger),
    # False if the server's copy could not be compared, as the account may only write.
    sa.Column("read_back", sa.Boolean, nullable=False, server_default="false"),
    sa.Column("error", sa.Text),
    info={"backed_up": False},
)

alert_recipients = sa.Table(
    "alert_recipients",
    metadata,
    # A digest of its address, as a chat's webhook has its password in its path.
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    # The problems that last, and what it was told of each.
    sa.Column("problems", JSONB, nullable=False, server_default="{}"),
    sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
    # Until then nobody sends to it, as one is doing so, or has failed to.
    sa.Column("busy_until", sa.DateTime(timezone=True)),
    sa.Column("error", sa.Text),
    info={"backed_up": False},
)


@dataclass(frozen=True, slots=True)
class Backup:
    """One that the service made or tried to make. Its table says what the fields mean."""

    id: int
    place: str
    file: str
    started_at: datetime
    finished_at: datetime | None
    size: int | None
    read_back: bool
    error: str | None

    @property
    def is_good(self) -> bool:
        return self.finished_at is not None and self.error is None


@dataclass(frozen=True, slots=True)
class Recipient:
    """Of alerts. Its table says what the fields mean."""

    id: str
    name: str
    problems: dict[str, Any]
    seen_at: datetime
    busy_until: datetime | None
    error: str | None


def all_backups(connection: Connection, **equal: object) -> list[Backup]:
    """The newest first."""
    rows = connection.execute(select(backups).filter_by(**equal).order_by(backups.c.id.desc()))
    return [Backup(*row) for row in rows]


def add_backup(connection: Connection, place: str, file: str, now: datetime) -> int:
    new = insert(backups).values(place=place, file=file, started_at=now)
    backup_id: int = connection.execute(new.returning(backups.c.id)).scalar_one()
    return backup_id


def update_backup(connection: Connection, backup_id: int, **values: object) -> None:
    connection.execute(update(backups).filter_by(id=backup_id).values(values))


def forget_backup(connection: Connection, backup_id: int) -> None:
    connection.execute(delete(backups).filter_by(id=backup_id))


def all_recipients(connection: Connection, now: datetime) -> list[Recipient]:
    query = select(alert_recipients).where(alert_recipients.c.seen_at > now - _IN_USE_FOR)
    return [Recipient(*row) for row in connection.execute(query.order_by("name"))]


def lock_recipient(connection: Connection, key: str, name: str, now: datetime) -> Recipient:
    """It is added if it is new."""
    new = insert(alert_recipients).values(id=key, name=name, seen_at=now)
    seen = new.on_conflict_do_update(index_elements=["id"], set_={"seen_at": now})
    return Recipient(**connection.execute(seen.returning(alert_recipients)).one()._asdict())


def update_recipient(connection: Connection, key: str, **values: object) -> None:
    connection.execute(update(alert_recipients).filter_by(id=key).values(values))
