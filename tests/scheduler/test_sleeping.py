"""The scheduler sleeps until it is woken, and loses nothing if it is not."""

import threading
from contextlib import ExitStack

import pytest
from sqlalchemy import text

from gridpress.generating.request import Request
from models import waking
from models.log import record
from models.pipeline.batches import cancel, submit
from models.pipeline.presence import live_processes, own_session, report_in
from models.settings import Settings
from scheduler.dispatcher import Dispatcher
from scheduler.service import Chore
from tests.deployment import eventually

FOR_GOOD = 3600
EASY = Request.parse(level="easy")


@pytest.fixture
def start(engine, monkeypatch):
    """A function that starts a duty, which only a wake-up will rouse."""
    monkeypatch.setattr(waking, "REST_SECONDS", FOR_GOOD)
    monkeypatch.setenv("GRIDPRESS_LEASE_SECONDS", str(FOR_GOOD))
    started = []
    with ExitStack() as running:

        def run(duty):
            duty.start()
            started.append(duty)
            running.callback(duty.stop)

        yield run
    assert not any(duty.is_alive() for duty in started)


def test_a_chore_follows_a_change_the_end_of_a_batch_and_a_lost_session(start, connection):
    batch, calls = submit(connection, EASY, 1), []
    connection.commit()
    others = """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                WHERE datname = current_database() AND pid <> pg_backend_pid()"""
    for number, event in enumerate(
        [
            lambda: start(Chore("stock", Settings(), calls.append)),
            lambda: record(connection, "edition swap", "gazette"),
            lambda: cancel(connection, batch.id),
            lambda: connection.execute(text(others)),
        ]
    ):
        assert len(calls) == number
        event()
        connection.commit()
        eventually(lambda number=number: len(calls) > number)


def test_a_chore_runs_again_unwoken_when_it_is_due_or_has_rested(start, monkeypatch):
    def task(_):
        calls.append(None)
        if len(calls) == 1:
            return 0.01
        monkeypatch.setattr(waking, "REST_SECONDS", 0.01)
        return None

    calls = []
    start(Chore("stock", Settings(), task))
    eventually(lambda: len(calls) >= 3)


def test_a_scheduler_that_is_stuck_in_a_chore_leaves_the_next_to_another(start):
    settings, stuck, relieved = Settings(lease_seconds=1), threading.Event(), threading.Event()
    start(Chore("deliveries", settings, lambda _: stuck.set() or (relieved.wait() and None)))
    eventually(stuck.is_set)
    start(Chore("deliveries", settings, lambda _: relieved.set()))
    eventually(relieved.is_set)


def test_an_idle_dispatcher_is_woken_by_an_order(start, engine, connection):
    def roles():
        connection.rollback()
        return {each.role for each in live_processes(connection)}

    with own_session(engine) as worker:
        report_in(worker, "worker", 1, temporary=False)
        worker.commit()
        start(Dispatcher(Settings(), temporary=False))
        eventually(lambda: "scheduler" in roles())
        submit(connection, EASY, 1)
        connection.commit()
        eventually(lambda: connection.scalar(text("SELECT sent_at FROM jobs")))
