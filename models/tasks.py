"""Tasks: the long work that an editor starts on the desk, with its files and uploads.

A worker runs it, except for a test of a destination, which a scheduler runs. All of it is kept
for some days, and none is backed up.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, any_, case, delete, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert

from gridpress.errors import RequestError
from models.database import take_turns
from models.log import who_works_on
from models.pipeline.batches import end_batch
from models.pipeline.leases import QUEUED_AGAIN, Lease, end_expired_leases, free
from models.refusals import ConflictError, NotFoundError
from models.tables import batches, task_files, tasks, uploads
from models.waking import DISPATCHER, TESTER, wake

MOST_UNFINISHED = 20
MOST_INTERRUPTIONS = 3
KEPT_FOR = timedelta(days=7)
MOST_UPLOADED = 10**9
"""Bytes, of all uploads together. The oldest make room."""
DESTINATION_TEST = "destination test"
"""Whoever asks for one waits for the answer, so it is not listed, and is then deleted."""

_c = tasks.c
_UNFINISHED = _c.finished_at.is_(None)
_OLD_UPLOAD = uploads.c.sent_at < func.now() - KEPT_FOR
_FOR_WORKERS = _c.action != DESTINATION_TEST


@dataclass(frozen=True, slots=True)
class StoredTask:
    """Its table says what the fields mean."""

    id: int
    action: str
    options: dict[str, Any]
    title: str
    status: str
    done: int
    total: int | None
    awaited: list[int]
    interruptions: int
    took_effect: bool
    result: dict[str, Any] | None
    reason: str | None
    created_at: datetime
    finished_at: datetime | None
    started_by: str


_COLUMNS = [_c[each.name] for each in fields(StoredTask)]


def add_task(
    connection: Connection,
    action: str,
    title: str,
    options: Mapping[str, Any],
    files: Mapping[str, bytes] | None = None,
) -> int:
    take_turns(connection, "tasks")
    is_test = action == DESTINATION_TEST
    alike = select(func.count()).where(_UNFINISHED, ~_FOR_WORKERS if is_test else _FOR_WORKERS)
    if (connection.scalar(alike) or 0) >= MOST_UNFINISHED:
        raise ConflictError(f"{MOST_UNFINISHED} tasks are under way; wait for one, or cancel one")
    new = insert(tasks).values(action=action, title=title, options=dict(options))
    new = new.values(started_by=who_works_on(connection))
    task_id: int = connection.execute(new.returning(_c.id)).scalar_one()
    _store_files(connection, task_id, files or {}, made=False)
    wake(connection, TESTER if is_test else DISPATCHER)
    return task_id


def get_task(connection: Connection, task_id: int) -> StoredTask:
    query = select(*_COLUMNS).where(_c.id == task_id)
    if not 0 < task_id < 2**31 or not (row := connection.execute(query).first()):
        raise NotFoundError(f"there is no task {task_id}; a task is kept for {KEPT_FOR.days} days")
    return StoredTask(*row)


def latest_tasks(connection: Connection, most: int, action: str | None = None) -> list[StoredTask]:
    """Those under way come first."""
    query = select(*_COLUMNS).order_by(~_UNFINISHED, _c.id.desc()).limit(most)
    query = query.where(_c.action == action if action else _FOR_WORKERS)
    return [StoredTask(*row) for row in connection.execute(query)]


def cancel_task(connection: Connection, task_id: int) -> None:
    """End it and the batches that it ordered. One that has ended is left as it is."""
    ending = update(tasks).where(_c.id == get_task(connection, task_id).id, _UNFINISHED)
    status = case((_c.took_effect, "stopped"), else_="cancelled")
    ending = ending.values(status=status, finished_at=func.now(), lease_until=None)
    for batch_id in connection.scalar(ending.returning(_c.awaited)) or ():
        end_batch(connection, batch_id, "cancelled", None)


def retry_task(connection: Connection, task_id: int) -> None:
    """Only one that ended short begins again."""
    ended = _c.id == get_task(connection, task_id).id, ~_UNFINISHED, _c.status != "done"
    afresh = {"done": 0, "awaited": [], "interruptions": 0, "reason": None, "finished_at": None}
    connection.execute(update(tasks).where(*ended).values(QUEUED_AGAIN | afresh))
    wake(connection)


def add_to_result(connection: Connection, task_id: int, more: Mapping[str, Any]) -> None:
    result = {**(get_task(connection, task_id).result or {}), **more}
    connection.execute(update(tasks).where(_c.id == task_id).values(result=result))


def delete_task(connection: Connection, task_id: int) -> None:
    connection.execute(delete(tasks).where(_c.id == task_id))


def prune_tasks(connection: Connection) -> None:
    """With their files, and the uploads."""
    old = _c.finished_at < func.now() - KEPT_FOR
    abandoned = ~_FOR_WORKERS & (_c.created_at < func.now() - timedelta(hours=2))
    connection.execute(delete(tasks).where(free(tasks, old | abandoned)))
    connection.execute(delete(uploads).where(free(uploads, _OLD_UPLOAD)))


def any_unfinished(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(_UNFINISHED))))


def requeue_silent_tasks(connection: Connection) -> Sequence[int]:
    """Queue again those whose workers have gone, unless that has happened too often."""
    ids = end_expired_leases(connection, tasks, done=0, interruptions=_c.interruptions + 1)
    reason = f"it was interrupted {MOST_INTERRUPTIONS} times, as its worker stopped or died"
    hopeless = update(tasks).where(_c.id.in_(ids), _c.interruptions >= MOST_INTERRUPTIONS)
    connection.execute(hopeless.values(status="failed", reason=reason, finished_at=func.now()))
    return ids


def mark_sent(connection: Connection, most_at_once: int) -> list[int]:
    """The oldest tasks that a worker can begin, and which now get a message."""
    under_way = select(func.count()).where(_UNFINISHED, _c.sent_at.is_not(None))
    room = max(0, most_at_once - (connection.scalar(under_way) or 0))
    waits = exists().where(batches.c.id == any_(_c.awaited), batches.c.finished_at.is_(None))
    ready = select(_c.id).where(_FOR_WORKERS, _c.status == "queued", _c.sent_at.is_(None), ~waits)
    ids = list(connection.scalars(ready.order_by(_c.id).limit(room)))
    sending = update(tasks).where(free(tasks, _c.id.in_(ids))).values(sent_at=func.now())
    return sorted(connection.scalars(sending.returning(_c.id)))


def queued_destination_tests(connection: Connection) -> Sequence[int]:
    return connection.scalars(select(_c.id).where(~_FOR_WORKERS, _c.status == "queued")).all()


def claim_task(connection: Connection, lease: Lease) -> StoredTask | None:
    # A message from before it was postponed must not start it early.
    taking = lease.taking().where(_c.sent_at.is_not(None) | ~_FOR_WORKERS)
    row = connection.execute(taking.returning(*_COLUMNS)).first()
    return StoredTask(*row) if row else None


def allow_commit(connection: Connection, lease: Lease) -> bool:
    """Whether a transaction of the task may commit. A cancellation then waits, and is a stop."""
    if connection.scalar(select(func.pg_current_xact_id_if_assigned())) is None:
        return True  # It has written nothing.
    ours = _c.id == lease.id, _c.lease == lease.token, _c.status.in_(["running", "done"])
    return connection.execute(update(tasks).where(*ours).values(took_effect=True)).rowcount == 1


def postpone_task(connection: Connection, lease: Lease, awaited: list[int]) -> bool:
    return lease.change(connection, **QUEUED_AGAIN, done=0, awaited=awaited)


def finish_task(
    connection: Connection, lease: Lease, result: Mapping[str, Any], files: Mapping[str, bytes]
) -> bool:
    if held := _end(connection, lease, status="done", result=dict(result)):
        _store_files(connection, lease.id, files, made=True)
    return held


def fail_task(connection: Connection, lease: Lease, reason: str) -> None:
    _end(connection, lease, status="failed", reason=reason)


def _end(connection: Connection, lease: Lease, **values: Any) -> bool:
    wake(connection)
    return lease.change(connection, finished_at=func.now(), lease_until=None, **values)


def _store_files(
    connection: Connection, task_id: int, files: Mapping[str, bytes], *, made: bool
) -> None:
    for name, content in files.items():
        row = {"task_id": task_id, "made": made, "name": name, "content": content}
        connection.execute(insert(task_files).values(row))


def file_sizes(connection: Connection, task_id: int, *, made: bool) -> dict[str, int]:
    c = task_files.c
    query = select(c.name, func.octet_length(c.content)).filter_by(task_id=task_id, made=made)
    return dict(connection.execute(query.order_by(c.name)).all())


def read_file(connection: Connection, task_id: int, name: str, *, made: bool) -> bytes:
    if name not in file_sizes(connection, get_task(connection, task_id).id, made=made):
        raise NotFoundError(f"task {task_id} has no such file")
    query = select(task_files.c.content).filter_by(task_id=task_id, made=made, name=name)
    content: bytes = connection.execute(query).scalar_one()
    return content


def store_upload(connection: Connection, content: bytes) -> str:
    """Keep a file for the form or the call that will name it. The same file has the same id."""
    take_turns(connection, "uploads")
    upload_id = hashlib.sha256(content).hexdigest()
    new = insert(uploads).values(id=upload_id, content=content)
    connection.execute(
        new.on_conflict_do_update(index_elements=["id"], set_={"sent_at": func.now()})
    )
    size = func.sum(func.octet_length(uploads.c.content)).over(order_by=uploads.c.sent_at.desc())
    newest_first = select(uploads.c.id, size.label("size")).subquery()
    surplus = select(newest_first.c.id).where(newest_first.c.size > MOST_UPLOADED)
    connection.execute(delete(uploads).where(uploads.c.id.in_(surplus) | _OLD_UPLOAD))
    return upload_id


def read_upload(connection: Connection, upload_id: str) -> bytes:
    content: bytes | None = None
    if re.fullmatch("[0-9a-f]{64}", upload_id):
        content = connection.scalar(select(uploads.c.content).where(uploads.c.id == upload_id))
    if content is None:
        raise RequestError(
            f"an upload is kept for {KEPT_FOR.days} days at most; send the file again"
        )
    return content
