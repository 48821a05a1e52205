"""What a worker does for each of the desk's tasks: it calls an action, as a command would."""

from collections.abc import Mapping
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from celery import shared_task
from sqlalchemy import Engine

from models.database import service_engine
from models.pipeline.batches import get_batches
from models.refusals import ShortStockError
from models.settings import Settings
from workers.broker import RUN_TASK
from workers.runner import LONGEST_TASK_MINUTES, Task

if TYPE_CHECKING:
    from publishing.settings.schedule import Slot

WORK = {
    "book": "app.actions.books:run_book",
    "exporting": "app.actions.exports:run_export",
    "importing": "app.actions.imports:run_import",
}
"""Each is given a `Call` and the `Task`. Importing them all would slow the start of a worker."""
_PATIENCE_SECONDS = 600
"""A task may draw or grade for long while it reads, so it has more than a job has."""


def run_task(engine: Engine, settings: Settings, task_id: int, message_id: str) -> None:
    from app.actions.call import Call, Caller

    def work(task: Task) -> Any:
        # Whoever started the task was allowed to.
        starter = Caller(operator=task.stored.started_by)
        call = Call(starter, task.engine, settings, partial(_restock, task))
        return resolve_name(WORK[task.stored.action])(call, task)

    Task(engine, task_id, message_id, settings.lease_seconds, work).run()


def _restock(task: Task, missing: Mapping["Slot", int]) -> None:
    """It orders batches of its own, so that cancelling it takes them from nobody else."""
    from publishing.stock import ShortfallError
    from scheduler.ordering import order, why_short

    with task.engine.connect() as connection:
        if reason := why_short(get_batches(connection, task.stored.awaited)):
            raise ShortStockError(f"{ShortfallError(missing)}, as {reason}")
    task.wait_for(lambda c: [order(c, slot.request(), n) for slot, n in missing.items()])


def _on_message(message: Any, task_id: int) -> None:
    settings = Settings.load()
    engine = service_engine(settings, _PATIENCE_SECONDS)
    try:
        run_task(engine, settings, task_id, message.request.id)
    finally:
        engine.dispose()


on_message = shared_task(
    name=RUN_TASK,
    bind=True,
    soft_time_limit=60 * LONGEST_TASK_MINUTES,
    time_limit=60 * (LONGEST_TASK_MINUTES + 1),
)(_on_message)
