"""The Celery task that runs one of the desk's tasks, under a lease."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from celery import shared_task
from celery.exceptions import SoftTimeLimitExceeded
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from models.database import open_engine, will_pass
from models.failures import explain_failure
from models.settings import Settings
from models.tasks import leases
from workers.broker import RUN_TASK

if TYPE_CHECKING:
    from app.tasks.task import Task

log = logging.getLogger(__name__)

LONGEST_MINUTES = 60
_PATIENCE_SECONDS = 600
"""A task may draw or grade for long while it reads, so it has more than a job has."""
_REPORT_SECONDS = 0.5
_WORK = {
    "book": "app.tasks.book:run",
    "exporting": "app.actions.exports:run_export",
    "importing": "app.actions.imports:run_import",
}


def run_task(engine: Engine, task_id: int, lease: str, lease_seconds: float) -> None:
    # With what it imports, this would slow the start of every worker.
    from app.tasks.task import Task

    with engine.begin() as connection:
        stored = leases.claim_task(connection, task_id, lease, lease_seconds)
    if stored is None:
        return
    with TemporaryDirectory(prefix="gridpress-task-") as folder:
        task = Task(engine, stored, Path(folder))
        with _renewing(task, lease, lease_seconds):
            if record := _work_on(task):
                with engine.begin() as connection:
                    record(connection, task_id, lease)


def _work_on(task: "Task") -> Callable[[Connection, int, str], None] | None:
    """Do it, and return what records how it ended."""
    from app.tasks.task import Postponed, Stopped

    about = {"task": task.stored.id, "action": task.stored.action}
    try:
        result = resolve_name(_WORK[task.stored.action])(task)
    except Stopped:
        log.info("task no longer wanted", extra=about)
        return None
    except Postponed as postponed:
        return partial(leases.postpone, awaited=postponed.awaited)
    except SoftTimeLimitExceeded:
        reason = f"it took over {LONGEST_MINUTES} minutes, which is the limit; ask for less"
        return partial(leases.fail, reason=reason)
    except Exception as error:
        if will_pass(error):
            raise
        known = explain_failure(error)
        log.error("task failed", extra=about | {"error": known}, exc_info=known is None)
        reason = known or "Gridpress has a fault here; its log has the details"
        return partial(leases.fail, reason=reason.replace(f"{task.folder}/", "").replace("\0", ""))
    log.info("task done", extra=about)
    return partial(leases.finish, result=result, files=task.files)


@contextmanager
def _renewing(task: "Task", lease: str, seconds: float) -> Iterator[None]:
    """Keep the lease alive and the progress up to date, and hear of a cancellation."""
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(min(_REPORT_SECONDS, seconds / 4)):
            with suppress(DBAPIError), task.engine.begin() as connection:
                held = leases.renew_lease(
                    connection, task.stored.id, lease, seconds, *task.progress
                )
                if not held:
                    task.stopping.set()

    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        yield
    finally:
        finished.set()
        renewing.join()


def _on_message(message: Any, task_id: int) -> None:
    settings = Settings.load()
    assert settings.database_url
    engine = open_engine(settings.database_url, patience=_PATIENCE_SECONDS)
    try:
        run_task(engine, task_id, message.request.id, settings.lease_seconds)
    except DBAPIError as error:
        details = {"task": task_id, "error": explain_failure(error)}
        log.warning("task left to the scheduler", extra=details)
    finally:
        engine.dispose()


on_message = shared_task(
    name=RUN_TASK,
    bind=True,
    soft_time_limit=60 * LONGEST_MINUTES,
    time_limit=60 * (LONGEST_MINUTES + 1),
)(_on_message)
