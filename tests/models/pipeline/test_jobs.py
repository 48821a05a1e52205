"""Leases, failures and retries, step by step, with no worker in between."""

from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import text

from gridpress.errors import RequestError
from gridpress.generating.request import Request
from gridpress.puzzle.record import ENGINE_VERSION
from models import tables
from models.pipeline import batches, jobs
from models.pipeline.jobs import MOST_TRIES, claim_job, give_back, hand_in
from models.pipeline.leases import Lease, forget_lost_messages
from models.pipeline.storing import store_next
from scheduler.dispatcher import reconcile

EASY = Request.parse(level="easy")


def open_batch(connection, count, parts):
    """A batch with jobs of 4 puzzles, which gives up after 3 fruitless jobs."""
    batch = batches.submit(connection, EASY, count)
    connection.execute(text("UPDATE batches SET job_quota = 4, job_attempts = 10, patience = 30"))
    jobs.add_jobs(connection, [(batch.id, number) for number in range(parts)])
    return batch.id, list(jobs.mark_sent(connection))


def claim(connection, job_id, token, seconds):
    lease = Lease(tables.jobs, job_id, token, seconds)
    return claim_job(connection, lease) and lease


def finish(connection, job_id, found):
    if job := claim_job(connection, lease := Lease(tables.jobs, job_id, "lease", 60)):
        assert hand_in(connection, lease, found)
        while store_next(connection, job.batch.id):
            pass


def repair(connection):
    connection.commit()
    reconcile(connection)


def test_generated_puzzles_never_share_a_solution_grid(connection, placeholders):
    batch_id, job_ids = open_batch(connection, 3, parts=2)
    finish(connection, job_ids[0], placeholders(3, solution="1" * 81))
    assert batches.get_batch(connection, batch_id).stored == 1
    finish(connection, job_ids[1], placeholders(2, solution="1" * 81) + placeholders(2))
    assert batches.get_batch(connection, batch_id).status == "done"


def test_a_second_delivery_does_nothing(connection):
    _, (job_id,) = open_batch(connection, 4, parts=1)
    assert claim(connection, job_id, "first", 60)
    assert claim(connection, job_id, "second", 60) is None


def test_a_worker_that_lost_its_lease_can_change_nothing(connection, placeholders):
    _, (job_id,) = open_batch(connection, 4, parts=1)
    late = claim(connection, job_id, "late", -1)
    repair(connection)
    relief = claim(connection, job_id, "relief", 60)
    give_back(connection, late, "too late")
    assert not late.renew(connection)
    assert not hand_in(connection, late, placeholders(4))
    assert hand_in(connection, relief, placeholders(4))


def test_the_scheduler_stores_what_dead_workers_handed_in(connection, placeholders, monkeypatch):
    monkeypatch.setattr("scheduler.dispatcher._STORING_SECONDS", 60)
    batch_id, job_ids = open_batch(connection, 12, parts=3)
    for job_id in job_ids:
        hand_in(connection, claim(connection, job_id, "lease", 60), placeholders(4))
    repair(connection)
    assert batches.get_batch(connection, batch_id).status == "done"


def test_puzzles_that_cannot_be_stored_fail_the_batch_with_the_cause(connection, placeholders):
    batch_id, (job_id,) = open_batch(connection, 4, parts=1)
    for _ in range(MOST_TRIES + 1):
        finish(connection, job_id, placeholders(4, puzzle="short"))
    repair(connection)
    batch = batches.get_batch(connection, batch_id)
    assert (batch.status, batch.stored) == ("failed", 0)
    assert "failed 5 times" in batch.reason and "puzzles_cells_check" in batch.reason


def test_an_upgrade_fails_an_unfinished_batch_and_retry_goes_on(connection, placeholders):
    batch_id, job_ids = open_batch(connection, 8, parts=2)
    finish(connection, job_ids[0], placeholders(4))
    connection.execute(text("UPDATE batches SET engine_version = 0"))
    assert batches.requests_in_flight(connection) == []
    assert claim(connection, job_ids[1], "lease", 60) is None
    repair(connection)
    failed = batches.get_batch(connection, batch_id)
    assert (failed.status, failed.stored) == ("failed", 4)
    assert "engine version 0" in failed.reason
    rest = batches.retry(connection, batch_id)
    assert (rest.requested, rest.seed, rest.engine_version) == (4, failed.seed, ENGINE_VERSION)
    assert batches.get_batch(connection, batch_id) == replace(failed, continued_as=rest.id)
    assert batches.retry(connection, batch_id) == rest
    assert batches.requests_in_flight(connection) == [EASY]


def test_a_cancelled_batch_keeps_its_puzzles_and_takes_no_more(connection, placeholders):
    batch_id, job_ids = open_batch(connection, 8, parts=2)
    finish(connection, job_ids[0], placeholders(4))
    running = claim(connection, job_ids[1], "lease", 60)
    batches.cancel(connection, batch_id)
    hand_in(connection, running, placeholders(4))
    repair(connection)
    assert batches.get_batch(connection, batch_id).stored == 4
    assert connection.scalars(text("SELECT status FROM jobs")).all() == ["done"]


def test_only_messages_that_the_broker_cannot_hold_are_sent_again(connection):
    _, job_ids = open_batch(connection, 12, parts=3)
    connection.commit()
    assert not forget_lost_messages(connection, tables.jobs, 0, timedelta(hours=1))
    assert not forget_lost_messages(connection, tables.jobs, 3, timedelta(0))
    forget_lost_messages(connection, tables.jobs, 2, timedelta(0))
    assert list(jobs.mark_sent(connection)) == job_ids[:1]


def test_finished_jobs_are_pruned_after_a_while(connection, placeholders):
    _, job_ids = open_batch(connection, 12, parts=2)
    for job_id in job_ids:
        finish(connection, job_id, placeholders(4))
    connection.execute(text("UPDATE jobs SET finished_at = now() - interval '2h' WHERE number = 0"))
    repair(connection)
    assert connection.scalars(text("SELECT number FROM jobs")).all() == [1]


def test_repeating_a_seeded_request_moves_to_other_random_streams(connection):
    first, second = (batches.submit(connection, EASY, 5, seed=1) for _ in range(2))
    assert len({batch.seed_of(number) for batch in (first, second) for number in range(9)}) == 18


@pytest.mark.parametrize("count", [0, -1, batches.LARGEST_COUNT + 1])
def test_a_count_out_of_range_is_refused(connection, count):
    with pytest.raises(RequestError, match="from 1 to 100,000,000"):
        batches.submit(connection, EASY, count)
