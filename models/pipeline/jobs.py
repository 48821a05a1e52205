"""Jobs: the pieces of a batch, of a second or two each, as the scheduler and a worker see them.

queued -> running -> found -> done. A job that is given back, or whose lease runs out, is queued
again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, Row, delete, func, select, text, update
from sqlalchemy.dialects.postgresql import insert

from gridpress.puzzle.record import ENGINE_VERSION, Puzzle
from models.pipeline.batches import IN_FLIGHT, UNFINISHED, Batch, get_batch
from models.pipeline.leases import QUEUED_AGAIN, Lease, end_expired_leases, free, has_status
from models.pipeline.presence import this_process
from models.stock.puzzles import pack_puzzles
from models.tables import batches, jobs
from models.waking import wake

MOST_TRIES = 5
KEEP_DONE_JOBS = timedelta(hours=1)
_MOST_PRUNED = 10_000

_QUEUED = has_status(jobs, "queued")


@dataclass(frozen=True, slots=True)
class Backlog:
    """An unfinished batch, with the jobs that it has open."""

    id: int
    priority: int
    requested: int
    stored: int
    job_quota: int
    jobs_done: int
    open_numbers: list[int]
    queued: int
    running: int
    last_job_id: int
    """Tells which batch has gone longest without a new job."""

    @property
    def is_express(self) -> bool:
        """Whether one job should make it all, and that job has yet to be stored."""
        return self.requested <= self.job_quota and not self.jobs_done


_BACKLOGS = text("""
    SELECT id, priority, requested, stored, job_quota, jobs_done,
           coalesce(numbers, '{}'), queued, running,
           coalesce((SELECT id FROM jobs WHERE batch_id = batches.id
                     ORDER BY number DESC LIMIT 1), 0)
    FROM batches, LATERAL (
        SELECT array_agg(number) AS numbers,
               count(*) FILTER (WHERE status = 'queued') AS queued,
               count(*) FILTER (WHERE status = 'running') AS running
        FROM jobs WHERE batch_id = batches.id AND status <> 'done') AS open_jobs
    WHERE finished_at IS NULL AND engine_version = :engine
    ORDER BY id
""")


def backlogs(connection: Connection) -> list[Backlog]:
    return [Backlog(*row) for row in connection.execute(_BACKLOGS, {"engine": ENGINE_VERSION})]


def add_jobs(connection: Connection, wanted: Sequence[tuple[int, int]]) -> None:
    """Add jobs, each given as a batch id and a number."""
    rows = [{"batch_id": batch_id, "number": number} for batch_id, number in wanted]
    connection.execute(insert(jobs).on_conflict_do_nothing(), rows)
    starting = select(batches.c.id).where(
        batches.c.id.in_({batch_id for batch_id, _ in wanted}), batches.c.status == "queued"
    )
    free = starting.with_for_update(key_share=True, skip_locked=True)
    connection.execute(update(batches).where(batches.c.id.in_(free)).values(status="running"))


def mark_sent(connection: Connection) -> dict[int, str]:
    """Note that the jobs awaiting a message get one now. Return their lanes by id, oldest first."""
    return dict(sorted(connection.execute(_SENDING)))


_SENDING = text(f"""
    UPDATE jobs SET sent_at = now()
    WHERE id IN (SELECT id FROM jobs WHERE status = 'queued' AND sent_at IS NULL
                 AND tries < {MOST_TRIES} FOR UPDATE SKIP LOCKED)
    RETURNING id, CASE
        WHEN tries > 0 THEN 'again'
        WHEN number = 0 AND (SELECT requested <= job_quota FROM batches WHERE id = batch_id)
            THEN 'express'
        ELSE 'new' END
""")


@dataclass(frozen=True, slots=True)
class Job:
    number: int
    batch: Batch


def claim_job(connection: Connection, lease: Lease) -> Job | None:
    claimed = connection.execute(
        lease.taking()
        .where(jobs.c.tries < MOST_TRIES, batches.c.id == jobs.c.batch_id, IN_FLIGHT)
        .values(tries=jobs.c.tries + 1, worker=this_process())
        .returning(jobs.c.number, jobs.c.batch_id)
    ).first()
    if claimed is None:
        return None
    wake(connection)
    return Job(claimed.number, get_batch(connection, claimed.batch_id))


def hand_in(connection: Connection, lease: Lease, found: Sequence[Puzzle]) -> bool:
    """Leave the puzzles with the job until it is their turn to be stored, if the lease holds."""
    puzzles = {"found": pack_puzzles(found), "found_count": len(found)}
    return lease.change(connection, status="found", lease_until=None, **puzzles)


def give_back(connection: Connection, lease: Lease, error: str) -> None:
    """Record why a try failed, also when its lease has run out, unless another try has begun."""
    ours = update(jobs).where(jobs.c.id == lease.id, jobs.c.lease == lease.token)
    unended = jobs.c.status.in_(["running", "queued"])
    connection.execute(ours.where(unended).values(**QUEUED_AGAIN, error=error))
    wake(connection)


def release_jobs(connection: Connection, workers: Sequence[str]) -> None:
    """Queue again what these processes were running when they were ended. It was no try."""
    held = update(jobs).where(jobs.c.status == "running", jobs.c.worker.in_(workers))
    connection.execute(held.values(**QUEUED_AGAIN, tries=jobs.c.tries - 1))
    wake(connection)


def requeue_silent_jobs(connection: Connection) -> Sequence[int]:
    cause = "worker " + jobs.c.worker + " died or fell silent"
    return end_expired_leases(connection, jobs, error=cause)


def hopeless_jobs(connection: Connection) -> Sequence[Row[int, int, str]]:
    """The batch id, job id and last error of each job that has had all its tries."""
    spent = free(jobs, _QUEUED, jobs.c.tries >= MOST_TRIES)
    return connection.execute(select(jobs.c.batch_id, jobs.c.id, jobs.c.error).where(spent)).all()


def outdated_batches(connection: Connection) -> Sequence[Row[int, int]]:
    """The id and engine version of each unfinished batch that another engine began."""
    other = select(batches.c.id, batches.c.engine_version).where(
        UNFINISHED, batches.c.engine_version != ENGINE_VERSION
    )
    return connection.execute(other.with_for_update(key_share=True, skip_locked=True)).all()


def prune_jobs(connection: Connection) -> None:
    """Delete the open jobs of batches that have ended, and the jobs that were done long ago."""
    needless = free(
        jobs, text("jobs.status <> 'done'"), jobs.c.batch_id == batches.c.id, ~UNFINISHED
    )
    connection.execute(delete(jobs).where(needless))
    old = free(jobs, jobs.c.finished_at < func.now() - KEEP_DONE_JOBS, most=_MOST_PRUNED)
    connection.execute(delete(jobs).where(old))


@dataclass(frozen=True, slots=True)
class Activity:
    jobs_queued: int
    jobs_running: int
    puzzles_last_minute: int
    puzzles_last_hour: int
    jobs_retried_last_hour: int


_ACTIVITY = text("""
    SELECT count(*) FILTER (WHERE jobs.status = 'queued' AND batches.finished_at IS NULL),
           count(*) FILTER (WHERE jobs.status = 'running' AND batches.finished_at IS NULL),
           coalesce(sum(jobs.stored) FILTER (WHERE jobs.finished_at > now() - interval '1 min'), 0),
           coalesce(sum(jobs.stored), 0),
           count(error)
    FROM jobs JOIN batches ON batches.id = batch_id
    WHERE jobs.status <> 'done' OR jobs.finished_at > now() - interval '1 hour'
""")


def activity(connection: Connection) -> Activity:
    return Activity(*connection.execute(_ACTIVITY).one())


def jobs_running(connection: Connection) -> int:
    running = select(func.count()).where(has_status(jobs, "running"))
    return connection.execute(running).scalar_one()
