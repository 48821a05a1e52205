"""Tasks: watching the desk's long work, fetching its files, cancelling it and trying it again."""

from typing import Any

from app.actions.call import Call, Permission, action
from app.actions.downloads import Download
from models import tasks
from models.database import snapshot
from models.pipeline.batches import get_batches
from models.pipeline.presence import service_is_running

MOST_LISTED = 100


@action(Permission.CHANGE_STOCK)
def list_tasks(call: Call) -> dict[str, Any]:
    with snapshot(call.engine) as connection:
        return {
            "tasks": tasks.latest_tasks(connection, MOST_LISTED),
            "served": service_is_running(connection),
            "kept": tasks.KEPT_FOR.days,
        }


@action(Permission.CHANGE_STOCK)
def show_task(call: Call, task_id: int) -> dict[str, Any]:
    with snapshot(call.engine) as connection:
        task = tasks.get_task(connection, task_id)
        return {
            "task": task,
            "served": service_is_running(connection),
            "awaited": [x for x in get_batches(connection, task.awaited) if not x.finished_at],
            "files": tasks.file_sizes(connection, task.id, made=True),
            "kept": tasks.KEPT_FOR.days,
        }


@action(Permission.CHANGE_STOCK)
def task_file(call: Call, task_id: int, name: str) -> Download:
    with snapshot(call.engine) as connection:
        return Download(name, tasks.read_file(connection, task_id, name, made=True))


@action(Permission.CHANGE_STOCK)
def cancel_task(call: Call, task_id: int) -> None:
    call.change(lambda connection: tasks.cancel_task(connection, task_id))


@action(Permission.CHANGE_STOCK)
def retry_task(call: Call, task_id: int) -> None:
    call.change(lambda connection: tasks.retry_task(connection, task_id))
