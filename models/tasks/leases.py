"""Tasks as the scheduler and a worker see them. As with a job, a lease brings a lost one back."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, any_, delete, exists, func, select, update

from models.pipeline.presence import wake_scheduler
from models.tables import batches
from models.tasks.tables import tasks
from models.tasks.tasks import COLUMNS, KEPT_FOR, UNFINISHED, StoredTask, store_files

MOST_INTERRUPTIONS = 3

_c = tasks.c
_QUEUED_AGAIN = {"status": "queued", "sent_at": None, "lease_until": None, "done": 0}


def _free(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    """A row that another transaction holds is left for the next round."""
    chosen = select(_c.id).where(*conditions).correlate(None)
    return _c.id.in_(chosen.with_for_update(skip_locked=True))


def prune_tasks(connection: Connection) -> None:
    connection.execute(delete(tasks).where(_free(_c.finished_at < func.now() - KEPT_FOR)))


def any_unfinished(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(UNFINISHED))))


def end_expired_leases(connection: Connection) -> list[int]:
    """Queue again the tasks whose workers have gone, unless that has happened too often."""
    expired = update(tasks).where(_free(_c.lease_until < func.now()))
    expired = expired.values(**_QUEUED_AGAIN, interruptions=_c.interruptions + 1)
    ids = list(connection.scalars(expired.returning(_c.id)))
    reason = f"it was interrupted {MOST_INTERRUPTIONS} times, as its worker stopped or died"
    hopeless = update(tasks).where(_c.id.in_(ids), _c.interruptions >= MOST_INTERRUPTIONS)
    connection.execute(hopeless.values(status="failed", reason=reason, finished_at=func.now()))
    return ids


def forget_messages(connection: Connection, unclaimed_for: timedelta) -> None:
    """For when the broker holds none."""
    lost = _free(_c.status == "queued", _c.sent_at < func.now() - unclaimed_for)
    connection.execute(update(tasks).where(lost).values(sent_at=None))


def mark_sent(connection: Connection, most_at_once: int) -> list[int]:
    """The oldest tasks that can begin, and now get a message."""
    under_way = select(func.count()).where(UNFINISHED, _c.sent_at.is_not(None))
    room = max(0, most_at_once - (connection.scalar(under_way) or 0))
    waits = exists().where(batches.c.id == any_(_c.awaited), batches.c.finished_at.is_(None))
    ready = select(_c.id).where(_c.status == "queued", _c.sent_at.is_(None), ~waits)
    ids = list(connection.scalars(ready.order_by(_c.id).limit(room)))
    sending = update(tasks).where(_free(_c.id.in_(ids))).values(sent_at=func.now())
    return sorted(connection.scalars(sending.returning(_c.id)))


def claim_task(
    connection: Connection, task_id: int, lease: str, seconds: float
) -> StoredTask | None:
    """None means that there is nothing to do, as for a second delivery."""
    taking = update(tasks).where(_c.id == task_id, _c.status == "queued", _c.sent_at.is_not(None))
    until = func.now() + timedelta(seconds=seconds)
    taking = taking.values(status="running", lease=lease, lease_until=until)
    row = connection.execute(taking.returning(*COLUMNS)).first()
    return StoredTask(*row) if row else None


def renew_lease(
    connection: Connection, task_id: int, lease: str, seconds: float, done: int, total: int | None
) -> bool:
    """False once the task is cancelled, or is another worker's."""
    until = func.now() + timedelta(seconds=seconds)
    return _while_held(connection, task_id, lease, lease_until=until, done=done, total=total)


def postpone(connection: Connection, task_id: int, lease: str, awaited: list[int]) -> None:
    _while_held(connection, task_id, lease, **_QUEUED_AGAIN, awaited=awaited)
    wake_scheduler(connection)


def finish(
    connection: Connection,
    task_id: int,
    lease: str,
    result: Mapping[str, Any],
    files: Mapping[str, bytes],
) -> None:
    if _end(connection, task_id, lease, status="done", result=dict(result)):
        store_files(connection, task_id, files, made=True)


def fail(connection: Connection, task_id: int, lease: str, reason: str) -> None:
    _end(connection, task_id, lease, status="failed", reason=reason)


def _end(connection: Connection, task_id: int, lease: str, **values: Any) -> bool:
    wake_scheduler(connection)
    ended = {"finished_at": func.now(), "lease_until": None}
    return _while_held(connection, task_id, lease, **ended, **values)


def _while_held(connection: Connection, task_id: int, lease: str, **values: Any) -> bool:
    ours = update(tasks).where(_c.id == task_id, _c.status == "running", _c.lease == lease)
    return connection.execute(ours.values(values)).rowcount == 1
