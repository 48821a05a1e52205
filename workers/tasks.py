"""The Celery task that runs a job, and the hooks around it."""

import logging
import os
import threading
from functools import cache
from typing import Any

from celery import shared_task, signals
from celery.exceptions import WorkerLostError
from sqlalchemy.exc import DBAPIError

from models.database import open_engine
from models.failures import describe_failure, first_line
from models.settings import Settings
from workers.broker import RUN_JOB
from workers.logs import start_logging
from workers.running import Runner

log = logging.getLogger(__name__)


@cache
def _runner_of(pid: int) -> Runner:
    """One to a process: a connection that crossed a fork would get another's answers."""
    settings = Settings.load()
    assert settings.database_url
    engine = open_engine(settings.database_url, patience=settings.lease_seconds)
    return Runner(engine, settings.lease_seconds)


def _run_job(task: Any, job_id: int) -> None:
    try:
        _runner_of(os.getpid()).run(job_id, lease=task.request.id)
    except DBAPIError as error:
        log.warning(
            "job left to the scheduler", extra={"job": job_id, "error": describe_failure(error)}
        )


def _record_crash(
    sender: Any, task_id: str, exception: BaseException, args: list[int], **_: Any
) -> None:
    """In the main process: note how a child died, as the child cannot."""
    if sender.name == RUN_JOB and isinstance(exception, WorkerLostError):
        cause = first_line(exception).partition(" Job:")[0]
        log.error("job crashed", extra={"job": args[0], "error": cause})
        record = _runner_of(os.getpid()).record_failure
        threading.Thread(target=record, args=(args[0], task_id, cause), daemon=True).start()


def _keep_our_logging(**_: Any) -> None:
    start_logging()


run_job = shared_task(name=RUN_JOB, bind=True)(_run_job)
signals.task_failure.connect(_record_crash)
signals.setup_logging.connect(_keep_our_logging)
