"""Running one job: claim it, find its puzzles, hand them in, and store whatever is ready."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from gridpress.generating.request import Request
from gridpress.puzzle.record import Puzzle
from models.database import will_pass
from models.failures import describe_failure, explain_failure
from models.pipeline.jobs import Job, claim_job, give_back, hand_in, renew_lease
from models.pipeline.presence import wake_scheduler
from models.pipeline.storing import store_next

log = logging.getLogger(__name__)
T = TypeVar("T")

_RETRY_SECONDS = 0.25
_STORING_SECONDS = 5
"""After so long, the next worker takes over, and this one can heed a request to stop."""


def find_puzzles(job: Job) -> list[Puzzle]:
    # Imported here because Numba is slow to load.
    from gridpress.generating.generate import puzzles_for

    batch = job.batch
    quota, seed = batch.quota_of(job.number), batch.seed_of(job.number)
    return list(puzzles_for(Request.parse(**batch.request), quota, seed, batch.job_attempts))


@dataclass(frozen=True, slots=True)
class Runner:
    engine: Engine
    lease_seconds: float

    def run(self, job_id: int, lease: str) -> None:
        job = self._commit(lambda c: claim_job(c, job_id, lease, self.lease_seconds))
        if job is None:
            return
        ids = {"batch": job.batch.id, "job": job.id}
        started = time.monotonic()
        try:
            with self._renewing(job):
                found = find_puzzles(job)
            accepted = self._commit(lambda c: hand_in(c, job, found))
        except Exception as error:
            cause, unexpected = describe_failure(error), explain_failure(error) is None
            log.error("job failed", extra=ids | {"error": cause}, exc_info=unexpected)
            self.record_failure(job.id, lease, cause)
            return
        details = {"puzzles": len(found), "seconds": round(time.monotonic() - started, 2)}
        log.info("job done" if accepted else "job no longer wanted", extra=ids | details)
        until = time.monotonic() + _STORING_SECONDS
        while time.monotonic() < until:
            if not self._commit(lambda c: store_next(c, job.batch.id)):
                break
        self._commit(wake_scheduler)

    def record_failure(self, job_id: int, lease: str, cause: str) -> None:
        # Should this fail too, the lease runs out to the same effect.
        with suppress(DBAPIError):
            self._commit(lambda c: give_back(c, job_id, lease, cause))

    def _commit(self, work: Callable[[Connection], T]) -> T:
        """Do `work` in a transaction, and keep trying for one lease while the database is away."""
        deadline = None
        while True:
            try:
                with self.engine.begin() as connection:
                    return work(connection)
            except DBAPIError as error:
                deadline = deadline or time.monotonic() + self.lease_seconds
                if not will_pass(error) or time.monotonic() > deadline:
                    raise
            time.sleep(_RETRY_SECONDS)

    @contextmanager
    def _renewing(self, job: Job) -> Iterator[None]:
        """Keep the lease alive, so that a slow machine is not taken for a dead one."""
        finished = threading.Event()

        def renew() -> None:
            while not finished.wait(self.lease_seconds / 4):
                with suppress(DBAPIError), self.engine.begin() as connection:
                    renew_lease(connection, job, self.lease_seconds)

        renewing = threading.Thread(target=renew, daemon=True)
        renewing.start()
        try:
            yield
        finally:
            finished.set()
            # So that it and the job never need a connection each.
            renewing.join()
