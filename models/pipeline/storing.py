"""Storing what jobs found: inserted side by side, but committed strictly in the order of the jobs.

A batch is the first so many new puzzles of its job 0, job 1, job 2... Which of two twins is kept,
where the count is reached and where patience runs out all follow from that order alone, never from
which worker was quicker.

    take a job and its ids     insert its puzzles     await the job before     advance and commit
    (one at a time)            (side by side)                                  (one at a time)

A job that is inserted ahead of its turn is a bet, which nobody sees until it commits. It is rolled
back, to be stored later, if the job before it is not stored or the batch has ended. If it holds the
twin of an earlier job's puzzle, each waits for the other, and Postgres makes one of them give way.
"""

import logging
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select, text, update
from sqlalchemy.exc import DBAPIError

from gridpress.puzzle.kinds import kind_named
from models.database import gave_way, will_pass
from models.failures import describe_failure
from models.pipeline.batches import IN_FLIGHT, Batch, end_batch
from models.pipeline.leases import QUEUED_AGAIN
from models.stock.puzzles import store_first_found, store_found
from models.tables import batches, jobs
from models.waking import CHANGES, wake

log = logging.getLogger(__name__)

MOST_AT_ONCE = 16
"""How many jobs of one batch may be on their way in."""


class _Taken(NamedTuple):
    """A job whose row this transaction holds."""

    id: int
    number: int
    puzzle_ids: str
    """An array for its puzzles, in Postgres's own notation."""
    first_id: int | None
    last_id: int | None


def batches_to_store(connection: Connection) -> list[int]:
    """Those whose next job is ready."""
    ready = select(batches.c.id).where(
        jobs.c.batch_id == batches.c.id,
        jobs.c.number == batches.c.jobs_done,
        jobs.c.status == "found",
    )
    return list(connection.scalars(ready.where(IN_FLIGHT)))


def store_next(connection: Connection, batch_id: int, at_once: int = MOST_AT_ONCE) -> bool:
    """Store the batch's first ready job that nobody else is storing, and say whether that was done.

    Commit at once, as the next job may be waiting for this one.
    """
    row = connection.execute(_BATCH, {"batch": batch_id}).mappings().first()
    if not row or not (job := _take(connection, batch := Batch(**row), at_once)):
        return False
    # Longer than Postgres takes to see a deadlock, and much less than a frozen worker's lease.
    connection.execute(text("SET LOCAL lock_timeout = '2s'"))
    try:
        with connection.begin_nested() as bet:
            stored = _insert(connection, batch, job)
            _await_turn(connection, batch, job)
            if not (won := _advance(connection, batch, job, stored)):
                bet.rollback()
            return won
    except DBAPIError as error:
        if gave_way(error):
            return False
        if will_pass(error):
            raise
        # It counts as a failed try, or puzzles that can never be stored would block the batch.
        cause = describe_failure(error)
        failed = update(jobs).where(jobs.c.id == job.id)
        connection.execute(failed.values(**QUEUED_AGAIN, found=None, error=cause))
        log.error("job not stored", extra={"batch": batch.id, "job": job.id, "error": cause})
        return False


_BATCH = select(batches).where(batches.c.id == bindparam("batch"), IN_FLIGHT)

# The gate lets in one session at a time, so that later jobs draw higher ids. It opens again within
# the statement, so a worker that freezes cannot keep it shut. The lock on the job's number is
# what the next job waits for.
_TAKE = text("""
    WITH gate AS MATERIALIZED (
        SELECT true AS entered FROM pg_advisory_lock(hashtext('gridpress taking'), :batch)
    ), job AS (
        SELECT id, number, found_count FROM jobs
        WHERE (SELECT entered FROM gate) AND batch_id = :batch AND status = 'found'
          AND number >= :first AND number < (
            SELECT coalesce(min(wanted), :beyond)
            FROM generate_series(CAST(:first AS integer), :beyond - 1) AS wanted
            WHERE (SELECT status IN ('found', 'done') FROM jobs
                   WHERE batch_id = :batch AND number = wanted) IS NOT TRUE)
        ORDER BY number LIMIT 1 FOR UPDATE SKIP LOCKED
    ), drawn AS MATERIALIZED (
        SELECT id, number, ARRAY (
            SELECT nextval('puzzles_id_seq') FROM generate_series(1, found_count)
            WHERE found_count <= :missing) AS ids,
            pg_try_advisory_xact_lock(CAST(:batch AS integer), number)
        FROM job
    )
    SELECT pg_advisory_unlock(hashtext('gridpress taking'), :batch),
           id, number, CAST(ids AS text), ids[1], ids[cardinality(ids)]
    FROM gate LEFT JOIN drawn ON true
""")


def _take(connection: Connection, batch: Batch, at_once: int) -> _Taken | None:
    """The first free job before which every job is found, and which cannot pass the batch's end.

    Only the job in turn may have more puzzles than are missing. It gets no ids beforehand.
    """
    missing = batch.requested - batch.stored
    if not _twins_are_rare(batch):
        at_once = 1
    beyond = batch.jobs_done + max(1, min(at_once, missing // batch.job_quota))
    values = {"batch": batch.id, "first": batch.jobs_done, "beyond": beyond, "missing": missing}
    try:
        _, *job = connection.execute(_TAKE, values).one()
    except DBAPIError:
        # The gate may have been left shut, and then opens only when the session ends.
        connection.invalidate()
        raise
    return _Taken(*job) if job[0] else None


def _twins_are_rare(batch: Batch) -> bool:
    """Small grids have so many that the bet would often be lost."""
    return kind_named(batch.kind).digits >= 8


def _insert(connection: Connection, batch: Batch, job: _Taken) -> int:
    if job.first_id:
        rare = _twins_are_rare(batch)
        stored = store_found(connection, job.id, batch.id, job.puzzle_ids, twins_are_rare=rare)
    else:
        stored = store_first_found(connection, job.id, batch.id, batch.requested - batch.stored)
    done = {"status": "done", "found": None, "stored": stored, "finished_at": func.now()}
    connection.execute(update(jobs).where(jobs.c.id == job.id).values(done))
    return stored


_AWAIT = text("""
    SELECT pg_advisory_xact_lock_shared(CAST(:batch AS integer), CAST(:number AS integer))
""")


def _await_turn(connection: Connection, batch: Batch, job: _Taken) -> None:
    """Not on the row of the job before: a taker who finds a row done still keeps its lock."""
    if job.number > batch.jobs_done:
        connection.execute(_AWAIT, {"batch": batch.id, "number": job.number - 1})


_ADVANCE = text("""
    UPDATE batches
    SET jobs_done = jobs_done + 1,
        stored = stored + :stored,
        fruitless = CASE WHEN :stored = 0 THEN fruitless + job_attempts ELSE 0 END,
        last_id = coalesce(:last_id, last_id),
        status = CASE WHEN stored + :stored = requested THEN 'done' ELSE status END,
        finished_at = CASE WHEN stored + :stored = requested THEN now() END
    WHERE id = :batch AND finished_at IS NULL AND jobs_done = :number
      AND (last_id < :above) IS NOT FALSE
    RETURNING status, fruitless
""")


def _advance(connection: Connection, batch: Batch, job: _Taken, stored: int) -> bool:
    """Count the job's puzzles, if it is the job's turn."""
    values = {"batch": batch.id, "number": job.number, "stored": stored, "last_id": job.last_id}
    # An earlier job may have been taken a second time, and so have drawn its ids after this one.
    above = job.first_id if job.number > batch.jobs_done else None
    if (now := connection.execute(_ADVANCE, values | {"above": above}).first()) is None:
        return False
    if now.status == "done":
        wake(connection, CHANGES)
        log.info("batch done", extra={"batch": batch.id, "job": job.id})
    elif now.fruitless >= batch.patience:
        reason = f"{now.fruitless:,} attempts in a row gave no new puzzle"
        end_batch(connection, batch.id, "exhausted", reason)
        log.info("batch exhausted", extra={"batch": batch.id, "job": job.id})
    return True
