"""A batch is the first new puzzles of its jobs, however many store them and in whatever order."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import text

import gridpress
from gridpress.generating.request import Request
from models import tables
from models.database import snapshot
from models.pipeline import batches, storing
from models.pipeline.jobs import add_jobs, claim_job, hand_in, mark_sent
from models.pipeline.leases import Lease
from models.pipeline.storing import store_next
from models.stock.puzzles import count_puzzles, stream_puzzles
from models.stock.selection import Selection, page_of_ids
from tests.deployment import eventually

QUOTA = 4
JOBS = 40


@pytest.fixture
def open_batch(engine):
    """A function that submits a batch, which gives up after 3 fruitless jobs. It gives job ids."""
    with engine.begin() as connection:
        database = connection.scalar(text("SELECT current_database()"))
        connection.execute(text(f"ALTER DATABASE {database} SET deadlock_timeout = '10ms'"))
    engine.dispose()

    def submit(count, jobs):
        with engine.begin() as connection:
            batches.submit(connection, Request.parse(level="easy"), count)
            budget = f"job_quota = {QUOTA}, job_attempts = 10, patience = 30"
            connection.execute(text(f"UPDATE batches SET {budget}"))
            add_jobs(connection, [(1, number) for number in range(jobs)])
            return list(mark_sent(connection))

    return submit


@pytest.fixture
def pool():
    with ThreadPoolExecutor(6) as threads:
        yield threads


def finish(engine, job_id, found):
    with engine.begin() as connection:
        if claim_job(connection, lease := Lease(tables.jobs, job_id, "lease", 60)):
            assert hand_in(connection, lease, found)


def store_one(engine):
    with engine.begin() as connection:
        return store_next(connection, 1)


def store_all(engine):
    while store_one(engine):
        pass


def visible(engine):
    """The batch and its puzzles, once all the ways of counting them are seen to agree."""
    with snapshot(engine) as connection:
        batch = batches.get_batch(connection, 1)
        stored = list(stream_puzzles(connection, Selection()))
        assert batch.stored == len(stored) == count_puzzles(connection, Selection())
        return batch, stored


def clues_of(puzzles):
    return [each.puzzle for each in puzzles]


def in_job_order(found, count):
    """What one worker would store, and how the batch would end."""
    kept, fruitless = {}, 0
    for puzzles in found:
        before = len(kept)
        for puzzle in puzzles:
            if len(kept) < count:
                kept.setdefault(puzzle.fingerprint, puzzle)
        fruitless = 0 if len(kept) > before else fruitless + 1
        if len(kept) == count or fruitless == 3:
            return "done" if len(kept) == count else "exhausted", clues_of(kept.values())
    return "running", clues_of(kept.values())


@pytest.mark.parametrize("seed", range(12))
def test_twins_crashes_and_cancels_in_any_order_change_nothing(engine, open_batch, pool, seed):
    rng = random.Random(seed)
    # Real 4x4 puzzles in a batch that takes them for classic, so that it bets on them and loses.
    few = list(gridpress.generate(kind="4x4", count=rng.choice([14, 60]), seed=1))
    count = rng.randint(len(few) // 3, len(few))
    job_ids = open_batch(count, JOBS)
    found = [
        [
            replace(rng.choice(few), puzzle=f"{number * 10 + place:016}")
            for place in range(rng.choice([0, 1, QUOTA, QUOTA, QUOTA]))
        ]
        for number in range(JOBS)
    ]
    status, expected = in_job_order(found, count)
    paged, paging = [], threading.Lock()

    def work(number, fault):
        finish(engine, job_ids[number], found[number])
        with engine.connect() as connection:
            if fault == "crash":
                store_next(connection, 1)
            elif fault == "cancel":
                batches.end_batch(connection, 1, "cancelled", None)
                connection.commit()
        store_all(engine)
        so_far = clues_of(visible(engine)[1])
        assert so_far == expected[: len(so_far)]
        with paging, engine.connect() as connection:
            paged.extend(page_of_ids(connection, Selection(), 1000, max(paged, default=0)))

    order = rng.sample(range(JOBS), JOBS)
    faults = [rng.choice([None, None, "crash"]) for _ in order]
    if seed % 3 == 0:
        faults[rng.randrange(JOBS // 2, JOBS)] = "cancel"
    list(pool.map(work, order, faults))
    if visible(engine)[0].status == "cancelled":
        with engine.begin() as connection:
            next_job = batches.retry(connection, 1).jobs_done
            add_jobs(connection, [(1, number) for number in range(next_job, JOBS + 1)])
            job_ids[next_job:] = mark_sent(connection)
        again = [number for number in order if number >= next_job]
        list(pool.map(work, again, [None] * JOBS))
    work(0, None)
    batch, stored = visible(engine)
    assert (batch.status, clues_of(stored)) == (status, expected)
    assert paged == [each.id for each in stored]


@pytest.fixture
def two_jobs(engine, open_batch, placeholders):
    """A function that hands in the first two jobs of a batch, and returns their puzzles."""

    def hand_in_both(found=None):
        found = found or placeholders(2 * QUOTA)
        for job_id, puzzles in zip(open_batch(20, 2), (found[:QUOTA], found[QUOTA:]), strict=True):
            finish(engine, job_id, puzzles)
        return found

    return hand_in_both


@pytest.fixture
def hold_up(monkeypatch):
    """A function that stops a job before a step, once. It returns the events `there` and `go`."""

    def before(step, number):
        there, go, real = threading.Event(), threading.Event(), getattr(storing, step)

        def held(connection, batch, job):
            if job.number == number and not there.is_set():
                there.set()
                assert go.wait(60)
            return real(connection, batch, job)

        monkeypatch.setattr(storing, step, held)
        return there, go

    return before


def test_a_job_is_inserted_beside_the_one_before_and_seen_after_it(engine, two_jobs, hold_up, pool):
    found, (inserted, go) = two_jobs(), hold_up("_await_turn", 1)
    with engine.begin() as first:
        assert store_next(first, 1)
        second = pool.submit(store_one, engine)
        assert inserted.wait(60)
        assert visible(engine)[1] == []
    go.set()
    assert second.result()
    assert clues_of(visible(engine)[1]) == clues_of(found)


def test_a_job_that_gets_in_first_with_a_twin_gives_way(
    engine, two_jobs, hold_up, pool, placeholders
):
    found = [replace(each, puzzle=f"{n:081}") for n, each in enumerate(placeholders(7))]
    two_jobs([*found, replace(found[0], puzzle="9" * 81)])
    (taken, insert), (inserted, go) = hold_up("_insert", 0), hold_up("_await_turn", 1)
    first = pool.submit(store_one, engine)
    assert taken.wait(60)
    second = pool.submit(store_one, engine)
    assert inserted.wait(60)
    insert.set()
    go.set()
    first.result()
    assert not second.result()
    store_all(engine)
    assert clues_of(visible(engine)[1]) == clues_of(found)


def test_ids_keep_their_order_when_an_earlier_job_is_taken_again(engine, two_jobs, hold_up, pool):
    found, (inserted, go) = two_jobs(), hold_up("_await_turn", 1)
    with engine.connect() as crashing:
        store_next(crashing, 1)
        second = pool.submit(store_one, engine)
        assert inserted.wait(60)
    assert store_one(engine)
    go.set()
    assert not second.result()
    store_all(engine)
    assert [each.fingerprint for each in visible(engine)[1]] == [p.fingerprint for p in found]


def test_a_lock_on_a_finished_job_holds_nobody_up(engine, two_jobs, hold_up, pool):
    two_jobs()
    inserted, go = hold_up("_await_turn", 1)
    with engine.begin() as first:
        store_next(first, 1)
        second = pool.submit(store_one, engine)
        assert inserted.wait(60)
    with engine.begin() as late_taker:
        late_taker.execute(text("SELECT FROM jobs WHERE number = 0 FOR UPDATE"))
        go.set()
        assert second.result()


def test_a_frozen_worker_holds_the_next_one_up_only_for_a_while(engine, two_jobs):
    two_jobs()
    with engine.connect() as frozen:
        store_next(frozen, 1)
        assert not store_one(engine)
    eventually(lambda: store_one(engine))
    assert visible(engine)[0].stored == QUOTA
