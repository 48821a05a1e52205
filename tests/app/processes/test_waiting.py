"""What a waiting command says while nothing happens. The test sets the clock."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from app.processes import waiting
from app.processes.servers import open_servers
from gridpress.generating.request import Request
from models.pipeline.batches import submit
from models.pipeline.presence import own_session, report_in


@pytest.fixture
def look(engine, monkeypatch):
    """A function that checks once, with a worker of so many slots, and returns all that is said."""
    said = []
    with open_servers(said.append) as servers, own_session(engine) as session:
        session.execution_options(isolation_level="AUTOCOMMIT")
        batch = submit(session, Request.parse(), 1)
        watch = waiting._Watch(servers, None, said.append)
        monkeypatch.setattr(watch.workers, "tend", lambda session: None)

        def check(second, slots, jobs_done=0):
            monkeypatch.setattr(waiting, "time", SimpleNamespace(monotonic=lambda: second))
            report_in(session, "worker", slots, temporary=True)
            watch._check(session, [replace(batch, jobs_done=jobs_done)])
            return said

        yield check


@pytest.mark.parametrize("ready_at", [5, 15, 16, 30, 31, 47])
def test_the_time_that_workers_take_to_start_is_not_held_against_them(look, ready_at):
    for second in range(ready_at + 16):
        assert waiting.WORKERS_IDLE not in look(second, slots=int(second >= ready_at))
    starting = [waiting.WORKERS_STARTING] * (ready_at > 17)
    assert look(ready_at + 16, slots=1) == [*starting, waiting.WORKERS_IDLE]


def test_workers_whose_jobs_are_too_short_to_be_seen_are_not_idle(look):
    for second in range(40):
        assert look(second, slots=1, jobs_done=second // 2) == []
