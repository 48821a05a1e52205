"""Running a job or a task: claim it, keep its lease alive, do it, and record how it ended.

Either may be cut short at any point and begun again, so its work must be safe to repeat.
"""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, NoReturn, TypeVar

from celery.exceptions import SoftTimeLimitExceeded
from sqlalchemy import Connection, Engine, Table, event
from sqlalchemy.exc import DBAPIError

from gridpress.errors import RequestError
from gridpress.generating.request import Request
from gridpress.puzzle.record import Puzzle
from models import tables, tasks
from models.database import will_pass
from models.failures import describe_failure, explain_failure
from models.pipeline.batches import Batch
from models.pipeline.jobs import Job, claim_job, give_back, hand_in
from models.pipeline.leases import Lease
from models.pipeline.storing import store_next
from models.waking import wake

log = logging.getLogger(__name__)
T = TypeVar("T")

LONGEST_TASK_MINUTES = 60
LARGEST_RESULT = 100_000_000
"""Bytes, of all the files that a task makes."""
_RETRY_SECONDS = 0.25
_STORING_SECONDS = 5
"""After so long, the next worker takes over, and this one can heed a request to stop."""
_REPORT_SECONDS = 0.5


class Stopped(BaseException):
    """The work is cancelled, postponed or another's. Like Ctrl-C, it passes every handler."""


class Runner(ABC):
    """One try at one job or task."""

    noun: ClassVar[str]
    table: ClassVar[Table]

    def __init__(self, engine: Engine, row_id: int, token: str, lease_seconds: float) -> None:
        self._engine = engine
        self._lease = Lease(self.table, row_id, token, lease_seconds)
        self._renewal_seconds = lease_seconds / 4
        self._progress: dict[str, int | None] = {}
        self._logged: dict[str, Any] = {self.noun: row_id}
        self.stopping = threading.Event()
        """Set once the lease is lost."""

    def run(self) -> None:
        try:
            if self._commit(self._claim):
                self._try()
        except DBAPIError as error:
            details = self._logged | {"error": describe_failure(error)}
            log.warning("%s left to the scheduler", self.noun, extra=details)

    @abstractmethod
    def record_failure(self, error: Exception) -> None: ...

    @abstractmethod
    def _claim(self, connection: Connection) -> bool: ...

    @abstractmethod
    def _work(self) -> None:
        """Do it and record the result, or raise `Stopped`."""

    def _try(self) -> None:
        started = time.monotonic()
        try:
            self._work()
        except Stopped:
            log.info("%s set aside", self.noun, extra=self._logged)
        except Exception as error:
            details = self._logged | {"error": describe_failure(error)}
            log.error("%s failed", self.noun, extra=details, exc_info=not explain_failure(error))
            self.record_failure(error)
        else:
            details = self._logged | {"seconds": round(time.monotonic() - started, 2)}
            log.info("%s done", self.noun, extra=details)

    def _commit(self, work: Callable[[Connection], T]) -> T:
        """Do `work` in a transaction, and keep trying for one lease while the database is away."""
        deadline = None
        while True:
            try:
                with self._engine.begin() as connection:
                    return work(connection)
            except DBAPIError as error:
                deadline = deadline or time.monotonic() + self._lease.seconds
                if not will_pass(error) or time.monotonic() > deadline:
                    raise
            time.sleep(_RETRY_SECONDS)

    @contextmanager
    def _renewing(self) -> Iterator[None]:
        """Keep the lease alive, so that a slow machine is not taken for a dead one."""
        finished = threading.Event()

        def renew() -> None:
            while not finished.wait(self._renewal_seconds):
                with suppress(DBAPIError), self._engine.begin() as connection:
                    if not self._lease.renew(connection, **self._progress):
                        self.stopping.set()

        renewing = threading.Thread(target=renew, daemon=True)
        renewing.start()
        try:
            yield
        finally:
            finished.set()
            # So that it and a job never need a connection each.
            renewing.join()


def find_puzzles(job: Job) -> list[Puzzle]:
    # Imported here because Numba is slow to load.
    from gridpress.generating.generate import puzzles_for

    batch = job.batch
    quota, seed = batch.quota_of(job.number), batch.seed_of(job.number)
    return list(puzzles_for(Request.parse(**batch.request), quota, seed, batch.job_attempts))


class JobRunner(Runner):
    """Finds a job's puzzles, hands them in, and then stores whatever the batch has ready."""

    noun, table = "job", tables.jobs
    _job: Job

    def record_failure(self, error: Exception) -> None:
        # Should this fail too, the lease runs out to the same effect.
        with suppress(DBAPIError):
            self._commit(lambda c: give_back(c, self._lease, describe_failure(error)))

    def _claim(self, connection: Connection) -> bool:
        if job := claim_job(connection, self._lease):
            self._job, self._logged["batch"] = job, job.batch.id
        return job is not None

    def _work(self) -> None:
        with self._renewing():
            found = find_puzzles(self._job)
        self._logged["puzzles"] = len(found)
        if not self._commit(lambda c: hand_in(c, self._lease, found)):
            raise Stopped

    def _try(self) -> None:
        super()._try()
        until = time.monotonic() + _STORING_SECONDS
        while time.monotonic() < until:
            if not self._commit(lambda c: store_next(c, self._job.batch.id)):
                break
        self._commit(wake)


class Task(Runner):
    """Runs `work`, which is given this object and returns the task's result as JSON."""

    noun, table = "task", tables.tasks
    stored: tasks.StoredTask
    options: dict[str, Any]
    folder: Path
    """Empty, and removed afterwards."""

    def __init__(
        self,
        engine: Engine,
        task_id: int,
        token: str,
        lease_seconds: float,
        work: Callable[["Task"], Mapping[str, Any]],
    ) -> None:
        super().__init__(engine, task_id, token, lease_seconds)
        self._renewal_seconds = min(self._renewal_seconds, _REPORT_SECONDS)
        self._do = work
        self._files: dict[str, bytes] = {}
        self._finished = False
        self.engine = engine.execution_options()
        """For the work. It commits no change once the task is cancelled or is another worker's."""
        event.listen(self.engine, "commit", self._before_commit)

    def upload(self, name: str) -> bytes:
        with self.engine.connect() as connection:
            return tasks.read_file(connection, self.stored.id, name, made=False)

    def report(self, done: int, total: int | None = None) -> None:
        """Cheap enough for every puzzle. A cancelled task stops here, if not at its next commit."""
        self._progress = {"done": done, "total": total}
        if self.stopping.is_set() and not self._finished:
            raise Stopped

    def keep(self, name: str, content: bytes) -> None:
        """A file to download, once the task is done."""
        self._files[name] = content
        if sum(map(len, self._files.values())) > LARGEST_RESULT:
            limit = f"{LARGEST_RESULT // 10**6} MB"
            raise RequestError(f"its files come to over {limit}, which is the limit; ask for less")

    def finish(self, connection: Connection, result: Mapping[str, Any]) -> None:
        """Store the result and the files, last in the transaction that does the work."""
        if not tasks.finish_task(connection, self._lease, result, self._files):
            raise Stopped
        self._finished = True

    def wait_for(self, order: Callable[[Connection], list[Batch]]) -> NoReturn:
        """Give up the worker, which may be the only one, and begin again when the batches end."""
        with self._engine.begin() as connection:
            awaited = [batch.id for batch in order(connection)]
            if not tasks.postpone_task(connection, self._lease, awaited):
                raise Stopped  # Before the commit, so nothing is ordered.
        raise Stopped

    def record_failure(self, error: Exception) -> None:
        if will_pass(error):
            return  # Its lease runs out, and it begins again.
        reason = explain_failure(error) or "Gridpress has a fault here; its log has the details"
        reason = reason.replace(f"{self.folder}/", "").replace("\0", "")
        self._commit(lambda c: tasks.fail_task(c, self._lease, reason))

    def _claim(self, connection: Connection) -> bool:
        if stored := tasks.claim_task(connection, self._lease):
            self.stored, self.options = stored, stored.options
            self._logged["action"] = stored.action
        return stored is not None

    def _work(self) -> None:
        with self._renewing(), TemporaryDirectory(prefix="gridpress-task-") as folder:
            self.folder = Path(folder)
            try:
                result = self._do(self)
            except SoftTimeLimitExceeded:
                limit = f"{LONGEST_TASK_MINUTES} minutes"
                raise RequestError(
                    f"it took over {limit}, which is the limit; ask for less"
                ) from None
        if not self._finished:
            self._commit(lambda c: self.finish(c, result))

    def _before_commit(self, connection: Connection) -> None:
        if not tasks.allow_commit(connection, self._lease):
            connection.invalidate()  # Which rolls it back.
            raise Stopped
