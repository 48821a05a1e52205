import json
import logging
import os
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from gridpress.generating.request import Request
from models.database import open_engine
from models.failures import _Formatter
from models.pipeline import jobs
from models.pipeline.batches import submit
from models.pipeline.leases import Lease
from tests.deployment import Deployment, eventually
from workers import runner

EASY = Request.parse(level="easy")


@pytest.fixture
def site(engine, shared_servers, tmp_path):
    url = os.environ["GRIDPRESS_DATABASE_URL"]
    with closing(Deployment(shared_servers, tmp_path / "log", url)) as site:
        yield site


@pytest.mark.long
def test_a_job_that_always_crashes_fails_its_batch_and_others_go_on(site, engine):
    program = (sys.executable, Path(__file__).with_name("crashing_worker.py"))
    site.start("worker", "--workers", "2", program=program, GRIDPRESS_LEASE_SECONDS="60")
    site.start("scheduler")
    with engine.begin() as connection:
        ids = [submit(connection, EASY, 5, seed=seed).id for seed in (1, 2, 3)]
    killed, raising, sound = map(site.ended, ids)
    assert (killed.status, raising.status, sound.status) == ("failed", "failed", "done")
    assert "failed 5 times" in killed.reason and "SIGKILL" in killed.reason
    assert "ZeroDivisionError: no dice" in raising.reason


def test_a_small_batch_overtakes_a_huge_one(site, engine):
    with engine.begin() as connection:
        huge = submit(connection, EASY, 10_000_000)
        small = submit(connection, EASY, 100)
    site.start("worker", "--workers", "1")
    site.start("scheduler")
    assert site.ended(small.id).status == "done"
    earlier = "SELECT id FROM jobs WHERE id < (SELECT min(id) FROM jobs WHERE batch_id = :id)"
    assert len(site.rows(earlier, id=small.id)) == 1
    assert site.batch(huge.id).status == "running"


def test_a_job_that_must_run_again_goes_before_new_ones(site, engine):
    with engine.begin() as connection:
        batch = submit(connection, EASY, 3)
        connection.exec_driver_sql("UPDATE batches SET job_quota = 1")
        jobs.add_jobs(connection, [(batch.id, number) for number in range(3)])
        connection.exec_driver_sql("UPDATE jobs SET tries = 1 WHERE number = 2")
    site.start("scheduler")
    eventually(lambda: not site.rows("SELECT id FROM jobs WHERE sent_at IS NULL"))
    site.start("worker", "--workers", "1")
    site.ended(batch.id)
    entries = map(json.loads, site.logs.read_text().splitlines())
    assert [entry["job"] for entry in entries if entry["event"] == "job done"] == [3, 1, 2]


def test_a_slow_job_keeps_its_lease(engine, connection, monkeypatch):
    def lease_end():
        return connection.exec_driver_sql("SELECT lease_until FROM jobs").scalar()

    def find_slowly(job):
        first = lease_end()
        return eventually(lambda: lease_end() > first) and []

    jobs.add_jobs(connection, [(submit(connection, EASY, 5).id, 0)])
    connection.commit()
    monkeypatch.setattr(runner, "find_puzzles", find_slowly)
    runner.JobRunner(engine, 1, "lease", lease_seconds=1).run()
    assert connection.exec_driver_sql("SELECT status FROM jobs").scalar() == "done"


def test_a_slot_needs_one_connection_even_if_its_job_ends_during_a_renewal(connection, monkeypatch):
    def renew_slowly(*_):
        renewing.set()
        time.sleep(0.2)

    jobs.add_jobs(connection, [(submit(connection, EASY, 5).id, 0)])
    connection.commit()
    renewing = threading.Event()
    monkeypatch.setattr(Lease, "renew", renew_slowly)
    monkeypatch.setattr(runner, "find_puzzles", lambda job: renewing.wait() and [])
    engine = open_engine(os.environ["GRIDPRESS_DATABASE_URL"])
    runner.JobRunner(engine, 1, "lease", lease_seconds=1).run()
    assert engine.pool.checkedin() + engine.pool.checkedout() == 1
    engine.dispose()


@pytest.mark.parametrize("for_people", [False, True])
def test_logs_hold_no_password_and_no_control_character(for_people):
    record = logging.makeLogRecord(
        {"msg": "lost redis://:s3cret@host/0\n\x1b[2J", "error": "password=s3cret", "job": 7}
    )
    line = _Formatter(for_people=for_people).format(record)
    assert "s3cret" not in line and line.isprintable()
    assert line.endswith("job=7") if for_people else json.loads(line)["job"] == 7
