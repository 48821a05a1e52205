"""Faults on real processes in the middle of a batch. None may change what the batch holds."""

import json
import os
import signal
from contextlib import closing

import pytest

from app.processes.servers import attach
from gridpress.generating.reach import budget_for
from gridpress.generating.request import Request
from models.pipeline.batches import submit
from models.schema import migrate
from tests.deployment import Deployment, eventually

pytestmark = pytest.mark.long

JOBS = 30
REQUEST = Request.parse(level="hard")
QUOTA = max(1, budget_for(REQUEST).job_quota // 20)
COUNT = JOBS * QUOTA - 1


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Servers of this module's own, as the tests restart them."""
    folder = tmp_path_factory.mktemp("faults")
    with attach(folder, lambda message: None) as servers:
        servers.start(servers.postgres)
        servers.start(servers.redis)
        with closing(Deployment(servers, folder / "log", GRIDPRESS_LEASE_SECONDS="2")) as site:
            with site.engine.begin() as connection:
                migrate(connection)
            site.start("scheduler")
            yield site


def submit_afresh(site):
    """Submit the batch to an empty database. It cannot end before `let_it_end`."""
    # The scheduler locks the two tables in either order, so this may lose a deadlock.
    return eventually(lambda: replace_the_batch(site))


def replace_the_batch(site):
    with site.engine.begin() as connection:
        connection.exec_driver_sql(
            "LOCK batches, jobs; DELETE FROM puzzles; DELETE FROM jobs; DELETE FROM batches"
        )
        batch = submit(connection, REQUEST, COUNT, seed=7)
        connection.exec_driver_sql(f"UPDATE batches SET job_quota = {QUOTA}")
        connection.exec_driver_sql(
            f"""INSERT INTO jobs (batch_id, number, status, found)
                VALUES ({batch.id}, {JOBS - 1}, 'done', NULL)"""
        )
    return batch.id


def let_it_end(site, batch_id):
    site.rows("DELETE FROM jobs WHERE status = 'done' AND finished_at IS NULL")
    batch = site.ended(batch_id)
    assert (batch.status, batch.stored) == ("done", COUNT)
    return site.puzzles(batch_id)


@pytest.fixture(scope="module")
def undisturbed(site):
    """The puzzles that one worker makes in peace. The faults then befall two."""
    alone = site.start("worker", "--workers", "1")
    puzzles = let_it_end(site, submit_afresh(site))
    site.kill(alone)
    site.start("worker", "--workers", "2")
    assert len(set(puzzles)) == COUNT
    return puzzles


@pytest.fixture
def disturb(site, undisturbed):
    def run(fault):
        (worker,) = eventually(lambda: site.in_role("worker"))
        batch_id = submit_afresh(site)
        eventually(lambda: site.batch(batch_id).stored)
        fault(worker)
        assert let_it_end(site, batch_id) == undisturbed

    return run


def tries(site, job_id):
    return site.rows("SELECT tries FROM jobs WHERE id = :id", id=job_id)[0].tries


def test_killing_a_pool_child(site, disturb):
    def fault(worker):
        with site.frozen_at_work(worker) as jobs:
            child, job_id = jobs.popitem()
            os.kill(child, signal.SIGKILL)
        eventually(lambda: tries(site, job_id) > 1)

    disturb(fault)


def test_killing_the_whole_worker(site, disturb):
    def fault(worker):
        with site.frozen_at_work(worker):
            site.kill(worker)
        site.start("worker", "--workers", "2")

    disturb(fault)


def test_freezing_a_worker_past_its_lease(site, disturb):
    relief = site.start("worker", "--workers", "1")
    eventually(lambda: relief in site.in_role("worker"))
    os.killpg(relief.pid, signal.SIGSTOP)
    eventually(lambda: relief not in site.in_role("worker"))

    def fault(worker):
        with site.frozen_at_work(worker) as jobs:
            os.killpg(relief.pid, signal.SIGCONT)
            eventually(lambda: all(tries(site, job_id) > 1 for job_id in jobs.values()))
        site.kill(relief)

    disturb(fault)


def test_killing_the_scheduler(site, disturb):
    def fault(worker):
        site.kill(eventually(lambda: site.in_role("scheduler"))[0])
        site.start("scheduler")

    disturb(fault)


def test_flushing_redis(site, disturb):
    def fault(worker):
        # While the worker sleeps, the messages of all queued jobs are in Redis to be lost.
        with site.frozen_at_work(worker):
            site.flush_redis()

    disturb(fault)


def test_restarting_redis(site, disturb):
    disturb(lambda worker: site.restart(site.servers.redis, crash=True))
    assert "DeprecationWarning" not in site.logs.read_text()


@pytest.mark.parametrize("crash", [False, True])
def test_restarting_postgres(site, disturb, crash):
    disturb(lambda worker: site.restart(site.servers.postgres, crash=crash))


def test_delivering_jobs_twice(site, disturb):
    def fault(worker):
        assert site.deliver_again()
        assert site.deliver_again()

    disturb(fault)


def test_a_second_scheduler_stands_by_and_takes_over_from_a_frozen_one(site, disturb):
    second = site.start("scheduler")
    eventually(lambda: site.in_role("standby"))
    disturb(lambda worker: None)

    def fault(worker):
        (leader,) = eventually(lambda: site.in_role("scheduler"))
        with site.frozen(leader):
            eventually(lambda: site.in_role("scheduler") not in ([], [leader]))
        eventually(lambda: site.in_role("standby"))

    disturb(fault)
    site.kill(second)


def test_every_log_line_is_json_and_jobs_are_named(site, undisturbed):
    lines = site.logs.read_text().splitlines()
    done = [entry for entry in map(json.loads, lines) if entry["event"] == "job done"]
    assert len(done) >= JOBS
    assert all({"time", "level", "batch", "job", "puzzles"} <= entry.keys() for entry in done)
