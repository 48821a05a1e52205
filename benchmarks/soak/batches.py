"""The batches that run through all faults, in many small jobs."""

from sqlalchemy import text

from benchmarks.soak.service import Service
from gridpress.generating.request import Request
from models.pipeline.batches import submit

# Jobs of 6x6 often find the same solution grid, so the order of storing decides what is kept.
REQUESTS = ({"level": "hard", "style": "plain"}, {"kind": "6x6", "level": "beginner"})
JOB_QUOTA = 25
JOBS_PER_FAULT = 4
_USUAL_PACE, _QUICKEST_PACE, _SLOWEST_PACE = 0.5, 0.2, 15
_JOBS_TO_DOUBLE_THE_PACE = 40


def submit_batches(service: Service, faults: int, seed: int) -> None:
    count = planned_jobs(faults) * JOB_QUOTA // len(REQUESTS) - 1
    with service.engine.begin() as connection:
        for options in REQUESTS:
            submit(connection, Request.parse(**options), count, seed=seed)
        connection.execute(text(f"UPDATE batches SET job_quota = {JOB_QUOTA}"))


def planned_jobs(faults: int) -> int:
    """With some to spare, so that the last fault too finds the batches at work."""
    return JOBS_PER_FAULT * faults + 6 * _JOBS_TO_DOUBLE_THE_PACE


def keep_pace(service: Service, faults_so_far: int) -> None:
    """Slow the workers down as the batches get ahead of the faults."""
    ((done,),) = service.rows("SELECT sum(jobs_done) FROM batches")
    lead = (done - JOBS_PER_FAULT * faults_so_far) / _JOBS_TO_DOUBLE_THE_PACE
    service.set_pace(min(max(_QUICKEST_PACE, _USUAL_PACE * 2**lead), _SLOWEST_PACE))


def next_numbers(service: Service) -> dict[int, int]:
    """By batch, the number of the first job that has yet to be made."""
    return dict(service.rows("SELECT batch_id, max(number) + 1 FROM jobs GROUP BY batch_id"))


def have_stored(service: Service, numbers: dict[int, int]) -> bool:
    """Whether each batch has stored that job, and so all before it."""
    batches = service.rows("SELECT id, jobs_done, status, reason FROM batches")
    for batch in batches:
        if batch.status not in ("queued", "running"):
            raise SystemExit(f"batch {batch.id} ended as {batch.status}: {batch.reason}")
    return all(batch.jobs_done > numbers.get(batch.id, 0) for batch in batches)


def have_ended(service: Service) -> bool:
    return not service.rows("SELECT 1 FROM batches WHERE finished_at IS NULL")


def stored_puzzles(service: Service) -> list[object]:
    """In the order of each batch. The papers' stock comes last, with its uses."""
    return service.rows("""
        SELECT batch_id, puzzle, fingerprint, rating, level, purpose, name
        FROM puzzles LEFT JOIN uses ON puzzle_id = id ORDER BY batch_id, id
    """)
