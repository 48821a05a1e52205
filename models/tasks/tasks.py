"""Tasks as an editor sees them: started, watched, cancelled and tried again."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, func, insert, select, update

from models.database import take_turns
from models.pipeline.presence import wake_scheduler
from models.refusals import ConflictError, NotFoundError
from models.tasks.tables import task_files, tasks

MOST_UNFINISHED = 20
KEPT_FOR = timedelta(days=7)

_c = tasks.c
UNFINISHED = _c.finished_at.is_(None)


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
    result: dict[str, Any] | None
    reason: str | None
    created_at: datetime
    finished_at: datetime | None


COLUMNS = [_c[each.name] for each in fields(StoredTask)]


def add_task(
    connection: Connection,
    action: str,
    title: str,
    options: Mapping[str, Any],
    uploads: Mapping[str, bytes] | None = None,
) -> int:
    take_turns(connection, "tasks")
    if (connection.scalar(select(func.count()).where(UNFINISHED)) or 0) >= MOST_UNFINISHED:
        raise ConflictError(f"{MOST_UNFINISHED} tasks are under way; wait for one, or cancel one")
    new = insert(tasks).values(action=action, title=title, options=dict(options))
    task_id: int = connection.execute(new.returning(_c.id)).scalar_one()
    store_files(connection, task_id, uploads or {}, made=False)
    wake_scheduler(connection)
    return task_id


def get_task(connection: Connection, task_id: int) -> StoredTask:
    query = select(*COLUMNS).where(_c.id == task_id)
    if not 0 < task_id < 2**31 or not (row := connection.execute(query).first()):
        raise NotFoundError(f"there is no task {task_id}; a task is kept for {KEPT_FOR.days} days")
    return StoredTask(*row)


def latest_tasks(connection: Connection, most: int, action: str | None = None) -> list[StoredTask]:
    """Those under way come first."""
    query = select(*COLUMNS).order_by(~UNFINISHED, _c.id.desc()).limit(most)
    query = query.where(_c.action == action) if action else query
    return [StoredTask(*row) for row in connection.execute(query)]


def cancel_task(connection: Connection, task_id: int) -> None:
    """What it has stored by now stays. One that has ended is left as it is."""
    ending = update(tasks).where(_c.id == get_task(connection, task_id).id, UNFINISHED)
    connection.execute(ending.values(status="cancelled", finished_at=func.now(), lease_until=None))


def retry_task(connection: Connection, task_id: int) -> None:
    """Only one that failed or was cancelled begins again."""
    ended = _c.id == get_task(connection, task_id).id, _c.status.in_(["failed", "cancelled"])
    afresh = {"status": "queued", "done": 0, "awaited": [], "interruptions": 0}
    cleared = dict.fromkeys(["reason", "finished_at", "sent_at"])
    connection.execute(update(tasks).where(*ended).values(afresh | cleared))
    wake_scheduler(connection)


def add_to_result(connection: Connection, task_id: int, more: Mapping[str, Any]) -> None:
    result = {**(get_task(connection, task_id).result or {}), **more}
    connection.execute(update(tasks).where(_c.id == task_id).values(result=result))


def store_files(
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
