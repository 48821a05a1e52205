"""Stores jobs one by one, and prints what that cost in CPU-seconds. `benchmarks.storing` runs it.

It works with this code or with release 1.0.0, whichever is on the path. Each line of standard input
is the puzzles of one job, and each line of the output is that job's serial and whole cost.
"""

import json
import sys
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import gridpress
from models.database import open_engine
from models.schema import migrate

IS_FIRST_RELEASE = find_spec("models.pipeline") is None
_PIPELINE = "models" if IS_FIRST_RELEASE else "models.pipeline"
batches, dispatch, jobs = (
    import_module(f"{_PIPELINE}.{name}") for name in ("batches", "dispatch", "jobs")
)
storing: Any = import_module("models.settling" if IS_FIRST_RELEASE else "models.pipeline.storing")


class Meter:
    """The CPU time of this process and of its session in Postgres."""

    def __init__(self, session_pid: int) -> None:
        self._session = Path(f"/proc/{session_pid}/schedstat")
        self.serial = 0.0

    def read(self) -> float:
        return time.process_time() + int(self._session.read_text().split()[0]) / 1e9

    def begin(self) -> None:
        self.serial -= self.read()

    def end(self) -> None:
        self.serial += self.read()

    def around(self, step: Callable[..., Any], *, ends: bool) -> Callable[..., Any]:
        def metered(*arguments: Any) -> Any:
            self.begin()
            result = step(*arguments)
            if ends:
                self.end()
            return result

        return metered


def main(url: str) -> None:
    with open_engine(url).connect() as connection:
        with connection.begin():
            migrate(connection)
            meter = Meter(connection.exec_driver_sql("SELECT pg_backend_pid()").scalar_one())
            batch = batches.submit(connection, batches.Request.parse(level="hard"), 10**8)
        # What the next job must wait for. The last part lasts until the commit.
        if IS_FIRST_RELEASE:
            store = meter.around(storing.settle_next, ends=False)
        else:
            store = storing.store_next
            storing._take = meter.around(storing._take, ends=True)
            storing._advance = meter.around(storing._advance, ends=False)
        for number, line in enumerate(sys.stdin):
            found = [gridpress.Puzzle(**record) for record in json.loads(line)]
            with connection.begin():
                dispatch.add_jobs(connection, [(batch.id, number)])
                (job_id,) = dispatch.mark_sent(connection)
            started, meter.serial = meter.read(), 0
            with connection.begin():
                job = jobs.claim_job(connection, job_id, "benchmark", 60)
            with connection.begin():
                jobs.hand_in(connection, job, found)
            with connection.begin():
                assert store(connection, batch.id)
            meter.end()
            print(meter.serial, meter.read() - started, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
