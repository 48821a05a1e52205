"""The pages on which a task is watched, whatever it does."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response

from app.actions.downloads import Download
from app.web.desk.forms import Form
from app.web.pages import attachment, page, see_other
from app.web.site import Site, ThisSite
from models.database import snapshot
from models.pipeline.batches import get_batches
from models.pipeline.presence import service_is_running
from models.tasks import tasks

router = APIRouter(prefix="/desk/tasks")

MOST_LISTED = 100


def start_task(
    site: Site,
    action: str,
    title: str,
    options: Mapping[str, Any],
    uploads: Mapping[str, bytes] | None = None,
) -> str:
    """Have `app/tasks/ACTION.py` run, and return the address of the page that watches it."""
    with site.engine.begin() as connection:
        return f"/desk/tasks/{tasks.add_task(connection, action, title, options, uploads)}"


@router.get("")
def tasks_page(request: Request, site: ThisSite) -> Response:
    with snapshot(site.engine) as connection:
        found, served = tasks.latest_tasks(connection, MOST_LISTED), service_is_running(connection)
    kept = tasks.KEPT_FOR.days
    return page(request, "desk/tasks/tasks.html", tasks=found, served=served, kept=kept)


@router.get("/{task_id}")
def task_page(request: Request, site: ThisSite, task_id: int) -> Response:
    with snapshot(site.engine) as connection:
        task = tasks.get_task(connection, task_id)
        return page(
            request,
            "desk/tasks/task.html",
            task=task,
            served=service_is_running(connection),
            awaited=[b for b in get_batches(connection, task.awaited) if not b.finished_at],
            files=tasks.file_sizes(connection, task.id, made=True),
            kept=tasks.KEPT_FOR.days,
            form=Form(),
        )


@router.get("/{task_id}/files/{name}")
def download_result(site: ThisSite, task_id: int, name: str) -> Response:
    with snapshot(site.engine) as connection:
        return attachment(Download(name, tasks.read_file(connection, task_id, name, made=True)))


@router.post("/{task_id}/cancel")
def cancel_task(site: ThisSite, task_id: int) -> Response:
    with site.engine.begin() as connection:
        tasks.cancel_task(connection, task_id)
    return see_other(f"/desk/tasks/{task_id}")


@router.post("/{task_id}/retry")
def retry_task(site: ThisSite, task_id: int) -> Response:
    with site.engine.begin() as connection:
        tasks.retry_task(connection, task_id)
    return see_other(f"/desk/tasks/{task_id}")
