"""Jobs as the scheduler sees them: making, sending, repairing and pruning.

Rows that another transaction holds are skipped, never waited for; the next round sees them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, Connection, Row, Select, delete, func, select, text, update
from sqlalchemy.dialects.postgresql import insert

from gridpress.versions import ENGINE_VERSION
from models.pipeline.batches import UNFINISHED
from models.pipeline.jobs import MOST_TRIES, QUEUED_AGAIN
from models.tables import batches, jobs

KEEP_DONE_JOBS = timedelta(hours=1)
_MOST_PRUNED = 10_000

# Spelled out, so that prepared statements still match the partial index.
_OPEN = text("jobs.status <> 'done'")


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


def _free_jobs(*conditions: ColumnElement[bool]) -> Select[int]:
    chosen = select(jobs.c.id).where(*conditions).correlate(None)
    return chosen.with_for_update(of=jobs, skip_locked=True)


def mark_sent(connection: Connection) -> dict[int, int]:
    """Note that the jobs awaiting a message get one now. Return their tries by id, oldest first."""
    due = _free_jobs(jobs.c.status == "queued", jobs.c.sent_at.is_(None), jobs.c.tries < MOST_TRIES)
    sending = update(jobs).where(jobs.c.id.in_(due.where(_OPEN))).values(sent_at=func.now())
    return dict(sorted(connection.execute(sending.returning(jobs.c.id, jobs.c.tries))))


def forget_lost_messages(
    connection: Connection, in_broker: int, unclaimed_for: timedelta
) -> Sequence[Row[int, int]]:
    """Mark for sending again the jobs whose messages the broker cannot be holding.

    They are taken to be all but the last `in_broker` that were sent. A wrong guess does no harm.
    """
    sent = select(jobs.c.id).where(_OPEN, jobs.c.status == "queued", jobs.c.sent_at.is_not(None))
    earlier = sent.order_by(jobs.c.sent_at.desc(), jobs.c.id.desc()).offset(in_broker)
    lost = _free_jobs(jobs.c.id.in_(earlier), jobs.c.sent_at < func.now() - unclaimed_for)
    forgetting = update(jobs).where(jobs.c.id.in_(lost)).values(sent_at=None)
    return connection.execute(forgetting.returning(jobs.c.batch_id, jobs.c.id)).all()


def end_expired_leases(connection: Connection) -> Sequence[Row[int, int]]:
    expired = _free_jobs(jobs.c.lease_until < func.now()).where(_OPEN)
    cause = "worker " + jobs.c.worker + " died or fell silent"
    ending = update(jobs).where(jobs.c.id.in_(expired)).values(**QUEUED_AGAIN, error=cause)
    return connection.execute(ending.returning(jobs.c.batch_id, jobs.c.id)).all()


def hopeless_jobs(connection: Connection) -> Sequence[Row[int, int, str]]:
    """The batch id, job id and last error of each job that has had all its tries."""
    spent = select(jobs.c.batch_id, jobs.c.id, jobs.c.error).where(
        _OPEN, jobs.c.status == "queued", jobs.c.tries >= MOST_TRIES
    )
    return connection.execute(spent.with_for_update(skip_locked=True)).all()


def outdated_batches(connection: Connection) -> Sequence[Row[int, int]]:
    """The id and engine version of each unfinished batch that another engine began."""
    other = select(batches.c.id, batches.c.engine_version).where(
        UNFINISHED, batches.c.engine_version != ENGINE_VERSION
    )
    return connection.execute(other.with_for_update(key_share=True, skip_locked=True)).all()


def drop_needless_jobs(connection: Connection) -> None:
    """Delete the open jobs of batches that have ended."""
    needless = _free_jobs(jobs.c.batch_id == batches.c.id, ~UNFINISHED).where(_OPEN)
    connection.execute(delete(jobs).where(jobs.c.id.in_(needless)))


def prune_done_jobs(connection: Connection) -> None:
    old = _free_jobs(jobs.c.finished_at < func.now() - KEEP_DONE_JOBS).limit(_MOST_PRUNED)
    connection.execute(delete(jobs).where(jobs.c.id.in_(old)))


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
    running = select(func.count()).where(_OPEN, jobs.c.status == "running")
    return connection.execute(running).scalar_one()
