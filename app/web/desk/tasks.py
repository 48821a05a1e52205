"""The pages on which a task is watched, whatever it does."""

from fastapi import APIRouter, Request, Response

from app.actions import tasks
from app.web.changes import ThisCall
from app.web.desk.forms import Form
from app.web.pages import attachment, page, see_other

router = APIRouter(prefix="/desk/tasks")


@router.get("")
def tasks_page(request: Request, call: ThisCall) -> Response:
    return page(request, "desk/tasks/tasks.html", **tasks.list_tasks(call))


@router.get("/{task_id}")
def task_page(request: Request, call: ThisCall, task_id: int) -> Response:
    return page(request, "desk/tasks/task.html", form=Form(), **tasks.show_task(call, task_id))


@router.get("/{task_id}/files/{name}")
def download_result(call: ThisCall, task_id: int, name: str) -> Response:
    return attachment(tasks.task_file(call, task_id, name))


@router.post("/{task_id}/cancel")
def cancel_task(call: ThisCall, task_id: int) -> Response:
    tasks.cancel_task(call, task_id)
    return see_other(f"/desk/tasks/{task_id}")


@router.post("/{task_id}/retry")
def retry_task(call: ThisCall, task_id: int) -> Response:
    tasks.retry_task(call, task_id)
    return see_other(f"/desk/tasks/{task_id}")
