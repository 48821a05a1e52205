"""A job as a worker sees it: claimed under a lease, then handed in or given back.

queued -> running -> found -> done. A job that is given back, or whose lease runs out, is queued
again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Update, func, update

from gridpress.puzzle.record import Puzzle
from models.pipeline.batches import IN_FLIGHT, Batch, get_batch
from models.pipeline.presence import this_process, wake_scheduler
from models.stock.puzzles import pack_puzzles
from models.tables import batches, jobs

MOST_TRIES = 5

QUEUED_AGAIN: dict[str, Any] = {
    "status": "queued",
    "sent_at": None,
    "lease_until": None,
    "found": None,
}


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    number: int
    batch: Batch
    lease: str


def claim_job(connection: Connection, job_id: int, lease: str, seconds: float) -> Job | None:
    """Take a queued job. None means that there is nothing to do, as for a second delivery."""
    claimed = connection.execute(
        update(jobs)
        .where(jobs.c.id == job_id, jobs.c.status == "queued", jobs.c.tries < MOST_TRIES)
        .where(batches.c.id == jobs.c.batch_id, IN_FLIGHT)
        .values(status="running", tries=jobs.c.tries + 1, lease=lease, worker=this_process())
        .values(lease_until=func.now() + timedelta(seconds=seconds))
        .returning(jobs.c.number, jobs.c.batch_id)
    ).first()
    if claimed is None:
        return None
    wake_scheduler(connection)
    return Job(job_id, claimed.number, get_batch(connection, claimed.batch_id), lease)


def renew_lease(connection: Connection, job: Job, seconds: float) -> bool:
    renewal = _while_held(job).values(lease_until=func.now() + timedelta(seconds=seconds))
    return connection.execute(renewal).rowcount == 1


def hand_in(connection: Connection, job: Job, found: Sequence[Puzzle]) -> bool:
    """Leave the puzzles with the job until it is their turn to be stored, if the lease holds."""
    result = _while_held(job).values(status="found", found=pack_puzzles(found), lease_until=None)
    return connection.execute(result.values(found_count=len(found))).rowcount == 1


def _while_held(job: Job) -> Update:
    return update(jobs).where(
        jobs.c.id == job.id, jobs.c.status == "running", jobs.c.lease == job.lease
    )


def release_jobs(connection: Connection, workers: Sequence[str]) -> None:
    """Queue again what these processes were running when they were ended. It was no try."""
    held = update(jobs).where(jobs.c.status == "running", jobs.c.worker.in_(workers))
    connection.execute(held.values(**QUEUED_AGAIN, tries=jobs.c.tries - 1))
    wake_scheduler(connection)


def give_back(connection: Connection, job_id: int, lease: str, error: str) -> None:
    """Record why a try failed, also when its lease has run out, unless another try has begun."""
    ours = (jobs.c.id == job_id, jobs.c.lease == lease, jobs.c.status.in_(["running", "queued"]))
    connection.execute(update(jobs).where(*ours).values(**QUEUED_AGAIN, error=error))
    wake_scheduler(connection)
