"""One look at the whole service: servers, processes, queue, rates and failures."""

from contextlib import closing
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import Connection

from app.processes.servers import Servers
from models.database import database_name, database_size, database_time
from models.failures import explain_failure, without_passwords
from models.pipeline.batches import Batch, batches_fallen_short, unfinished_batches
from models.pipeline.dispatch import Activity, activity
from models.pipeline.presence import (
    Process,
    jobs_are_served,
    live_processes,
    live_workers,
    service_is_running,
)
from models.stock.targets import get_targets
from publishing.delivery.status import DeliveryStatus, delivery_status
from workers.broker import Broker

FAILURES_SHOWN_FOR = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Status:
    home: str | None
    """Set when the servers are embedded."""
    database: str
    postgres_version: str
    database_bytes: int
    broker: str | None
    """None when the embedded one is not running, or none is set."""
    messages_waiting: int | None
    processes: list[Process]
    activity: Activity
    unfinished: list[Batch]
    failures: list[Batch]
    deliveries: list[DeliveryStatus]
    notes: list[str]
    problems: list[str]
    """What needs somebody's attention now."""

    def as_dict(self) -> dict[str, Any]:
        record = asdict(self) | asdict(self.activity)
        del record["activity"]
        for name in ("unfinished", "failures"):
            record[name] = [batch.as_dict() for batch in getattr(self, name)]
        return record


def read_status(servers: Servers) -> Status:
    broker = servers.running_broker()
    deliveries = delivery_status(servers.engine, datetime.now(UTC), see_folders=True)
    with servers.engine.connect() as connection:
        waiting, problems = _ask_broker(broker, database_name(connection))
        unfinished = unfinished_batches(connection)
        return Status(
            home=str(servers.home.path) if servers.home else None,
            database=without_passwords(servers.settings.database_url or ""),
            postgres_version=".".join(map(str, connection.dialect.server_version_info or ())),
            database_bytes=database_size(connection),
            broker=broker and without_passwords(broker),
            messages_waiting=waiting,
            processes=live_processes(connection),
            activity=activity(connection),
            unfinished=unfinished,
            failures=batches_fallen_short(
                connection, database_time(connection) - FAILURES_SHOWN_FOR
            ),
            deliveries=deliveries,
            notes=_notes(connection, waiting_batches=bool(unfinished)),
            problems=problems + [each.describe() for each in deliveries if each.problem],
        )


def _ask_broker(url: str | None, database: str) -> tuple[int | None, list[str]]:
    if url is None:
        return None, []
    try:
        with closing(Broker(url, database)) as broker:
            return broker.waiting(), []
    except Exception as error:
        if (reason := explain_failure(error)) is None:
            raise
        return None, [reason]


def _notes(connection: Connection, *, waiting_batches: bool) -> list[str]:
    targets, now = get_targets(connection), database_time(connection)
    notes = [
        f"the target for {target.kind} {target.level} is paused until "
        f"{target.paused_until:%Y-%m-%d %H:%M} UTC, as its last refill fell short"
        for target in targets
        if target.paused_until and target.paused_until > now
    ]
    if (waiting_batches or targets) and not jobs_are_served(connection):
        missing = "scheduler" if live_workers(connection) else "worker"
        notes.append(f"no {missing} is running, so batches and targets wait for `gridpress up`")
    elif targets and not service_is_running(connection):
        notes.append("no service is running, so targets wait for `gridpress up`")
    return notes
