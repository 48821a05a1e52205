"""Storing what jobs found, strictly in the order of the jobs.

A batch is the first so many new puzzles of its job 0, job 1, job 2... Which of two twins is kept,
where the count is reached and where patience runs out all follow from that order alone, never from
which worker was quicker.
"""

import logging
from typing import Any

from sqlalchemy import Connection, func, select, update
from sqlalchemy.exc import DBAPIError

from gridpress.generating.reach import option_to_widen
from gridpress.generating.request import Request
from models.database import will_pass
from models.failures import describe_failure
from models.pipeline.batches import IN_FLIGHT, Batch
from models.pipeline.jobs import QUEUED_AGAIN
from models.stock.puzzles import store_found
from models.tables import batches, jobs

log = logging.getLogger(__name__)

_NEXT_IN_TURN = (
    (jobs.c.batch_id == batches.c.id)
    & (jobs.c.number == batches.c.jobs_done)
    & (jobs.c.status == "found")
)


def batches_to_settle(connection: Connection) -> list[int]:
    return list(connection.scalars(select(batches.c.id).where(IN_FLIGHT, _NEXT_IN_TURN)))


def settle_next(connection: Connection, batch_id: int) -> bool:
    """Store the batch's next job if it is ready. Nobody waits: if another is at it, say no."""
    row = connection.execute(
        select(batches, jobs.c.id.label("job_id"))
        .where(batches.c.id == batch_id, IN_FLIGHT, _NEXT_IN_TURN)
        .with_for_update(key_share=True, skip_locked=True)
    ).first()
    if row is None:
        return False
    batch, this_job = (
        Batch(**dict(zip(batches.c.keys(), row, strict=False))),
        jobs.c.id == row.job_id,
    )
    missing = batch.requested - batch.stored
    most = missing if missing < batch.quota_of(batch.jobs_done) else None
    try:
        with connection.begin_nested():
            stored = store_found(connection, row.job_id, batch.id, most)
    except DBAPIError as error:
        if will_pass(error):
            raise
        # It counts as a failed try, or puzzles that can never be stored would block the batch.
        cause = describe_failure(error)
        connection.execute(update(jobs).where(this_job).values(**QUEUED_AGAIN, error=cause))
        log.error("job not stored", extra={"batch": batch.id, "job": row.job_id, "error": cause})
        return False
    done = {"status": "done", "found": None, "stored": stored, "finished_at": func.now()}
    connection.execute(update(jobs).where(this_job).values(done))
    progress = _progress(batch, stored)
    connection.execute(update(batches).where(batches.c.id == batch.id).values(progress))
    if "status" in progress:
        log.info(f"batch {progress['status']}", extra={"batch": batch.id, "job": row.job_id})
    return True


def _progress(batch: Batch, stored: int) -> dict[str, Any]:
    total = batch.stored + stored
    fruitless = 0 if stored else batch.fruitless + batch.job_attempts
    progress = {"stored": total, "jobs_done": batch.jobs_done + 1, "fruitless": fruitless}
    if total == batch.requested:
        return progress | {"status": "done", "finished_at": func.now()}
    if fruitless >= batch.patience:
        advice = option_to_widen(Request.stored(batch.request))
        reason = f"{fruitless:,} attempts in a row gave no new puzzle; {advice}"
        return progress | {"status": "exhausted", "reason": reason, "finished_at": func.now()}
    return progress
