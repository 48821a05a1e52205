"""Batches: a request for so many puzzles, and how far it has come."""

import math
import secrets
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, any_, delete, exists, func, insert, select, update

from gridpress.errors import Problem, RequestError
from gridpress.generating.options import OPTIONS
from gridpress.generating.reach import budget_for, option_to_widen
from gridpress.generating.request import Request
from gridpress.puzzle.record import ENGINE_VERSION
from models.database import take_turns
from models.hold import SEED_SHIFT
from models.refusals import ConflictError, NotFoundError
from models.tables import batches, jobs, tasks
from models.waking import CHANGES, wake

LARGEST_COUNT = 100_000_000
LARGEST_SEED = 2**63 - 1
LARGEST_PRIORITY = 100
URGENT = 10
"""The priority of puzzles that an edition or a book is waiting for."""
_JOBS_OF_A_LONG_BATCH, _SHORT_JOBS_FOR_ONE = 8, 4
_LARGEST_ID = 2**31 - 1
_PRIVATE = (
    "repeat",
    "job_quota",
    "job_attempts",
    "patience",
    "jobs_done",
    "fruitless",
    "last_id",
    "is_refill",
)

Status = Literal["queued", "running", "done", "exhausted", "cancelled", "failed"]
UNFINISHED = batches.c.finished_at.is_(None)
IN_FLIGHT = UNFINISHED & (batches.c.engine_version == ENGINE_VERSION)


@dataclass(frozen=True, slots=True)
class Batch:
    id: int
    status: str
    requested: int
    stored: int
    seed: int
    kind: str
    level: str | None
    request: dict[str, Any]
    priority: int
    reason: str | None
    created_at: datetime
    finished_at: datetime | None
    engine_version: int
    continued_as: int | None
    repeat: int
    job_quota: int
    job_attempts: int
    patience: int
    jobs_done: int
    fruitless: int
    last_id: int
    is_refill: bool

    def quota_of(self, number: int) -> int:
        return quota_of(number, self.requested, self.job_quota)

    def seed_of(self, number: int) -> int:
        """A job's own seed, which the engine hashes with the request."""
        return self.seed << 64 | self.repeat << 32 | number

    def describe(self) -> str:
        return Request.parse(**self.request).describe()

    @property
    def shortfall(self) -> Problem | None:
        """Why it fell short, and what to change if it found no more."""
        if self.reason is None:
            return None
        advice = (
            option_to_widen(Request.parse(**self.request)) if self.status == "exhausted" else ""
        )
        return Problem(self.status, "{reason}", {"reason": self.reason}, advice=advice)

    def as_dict(self) -> dict[str, Any]:
        """The public fields."""
        public = {name: value for name, value in asdict(self).items() if name not in _PRIVATE}
        reason = self.shortfall and str(self.shortfall)
        return public | {"request": dict.fromkeys(OPTIONS) | self.request, "reason": reason}


def quota_of(number: int, requested: int, usual: int) -> int:
    """How many puzzles a job looks for. Jobs beyond the planned ones make up for shortfalls.

    A long batch ends in short jobs, so that its workers finish together.
    """
    size, left = usual, requested - number * usual
    if requested >= _JOBS_OF_A_LONG_BATCH * usual and left < 2 * usual:
        whole, size = requested // usual - 1, math.ceil(usual / _SHORT_JOBS_FOR_ONE)
        left = requested - whole * usual - (number - whole) * size
    return min(size, left) if left > 0 else usual


def check_submission(count: int, seed: int | None = None, priority: int = 0) -> None:
    for name, value, low, high in (
        ("count", count, 1, LARGEST_COUNT),
        ("seed", seed or 0, 0, LARGEST_SEED),
        ("priority", priority, -LARGEST_PRIORITY, LARGEST_PRIORITY),
    ):
        if not low <= value <= high:
            raise RequestError(
                f"the {name} must be from {low:,} to {high:,}, not {value:,}", at=name
            )


def random_seed() -> int:
    # Short enough to pass through JavaScript unharmed.
    return secrets.randbits(48)


def submit(
    connection: Connection,
    request: Request,
    count: int,
    *,
    seed: int | None = None,
    priority: int = 0,
) -> Batch:
    """Record a batch. It costs one row, whatever its size."""
    check_submission(count, seed, priority)
    seed = random_seed() if seed is None else seed
    take_turns(connection, f"seed {seed}")
    earlier = select(func.count()).where(
        batches.c.seed == seed, batches.c.request == request.options()
    )
    record = insert(batches).values(
        request=request.options(),
        kind=request.kind,
        level=request.level,
        seed=seed,
        repeat=earlier.scalar_subquery() + SEED_SHIFT,
        priority=priority,
        requested=count,
        engine_version=ENGINE_VERSION,
        **budget_for(request)._asdict(),
    )
    wake(connection)
    return Batch(**connection.execute(record.returning(batches)).mappings().one())


def get_batch(connection: Connection, batch_id: int, *, lock: bool = False) -> Batch:
    if 0 < batch_id <= _LARGEST_ID:
        query = select(batches).where(batches.c.id == batch_id)
        found = connection.execute(query.with_for_update(key_share=True) if lock else query)
        if row := found.mappings().first():
            return Batch(**row)
    raise NotFoundError("there is no batch {id}", code="no_batch", id=batch_id)


def get_batches(connection: Connection, ids: Iterable[int]) -> list[Batch]:
    return _batches(connection, batches.c.id.in_(list(ids)))


def unfinished_batches(connection: Connection) -> list[Batch]:
    return _batches(connection, UNFINISHED)


def latest_batches(connection: Connection, limit: int) -> list[Batch]:
    """The last `limit` batches and every unfinished one, oldest first."""
    latest = select(batches.c.id).order_by(batches.c.id.desc()).limit(limit)
    return _batches(connection, UNFINISHED | batches.c.id.in_(latest))


def page_of_batches(
    connection: Connection, size: int, before: int | None = None
) -> tuple[list[Batch], int | None]:
    """The last `size` with ids below `before`, newest first, and the next page's `before`."""
    last = min(before - 1, _LARGEST_ID) if before is not None else _LARGEST_ID
    page = select(batches.c.id).where(batches.c.id <= last).order_by(batches.c.id.desc())
    found = _batches(connection, batches.c.id.in_(page.limit(size + 1)))[::-1]
    return found[:size], found[size - 1].id if len(found) > size else None


def batch_totals(connection: Connection) -> dict[str, tuple[int, int]]:
    """By status, how many batches there are and how many puzzles they have stored."""
    totals = select(batches.c.status, func.count(), func.sum(batches.c.stored))
    rows = connection.execute(totals.group_by(batches.c.status))
    return {status: (count, stored) for status, count, stored in rows}


def batches_fallen_short(connection: Connection, since: datetime) -> list[Batch]:
    short = batches.c.status.in_(["failed", "exhausted"])
    left = batches.c.continued_as.is_(None)
    return _batches(connection, short & left & (batches.c.finished_at > since))


def _batches(connection: Connection, condition: ColumnElement[bool]) -> list[Batch]:
    rows = connection.execute(select(batches).where(condition).order_by(batches.c.id))
    return [Batch(**row) for row in rows.mappings()]


def urgent_in_flight(connection: Connection, request: Request) -> list[Batch]:
    """The unfinished batches of this very request that an edition or a book is waiting for.

    A task's are left out, as they end if it is cancelled.
    """
    same = batches.c.request == request.options()
    of_a_task = exists().where(batches.c.id == any_(tasks.c.awaited), tasks.c.finished_at.is_(None))
    return _batches(connection, IN_FLIGHT & same & (batches.c.priority == URGENT) & ~of_a_task)


def requests_in_flight(connection: Connection) -> list[Request]:
    distinct = connection.scalars(select(batches.c.request).where(IN_FLIGHT).distinct())
    return [Request.parse(**options) for options in distinct]


def end_batch(connection: Connection, batch_id: int, status: str, reason: str | None) -> bool:
    """End a batch short of its count, unless it has ended already. It keeps its puzzles."""
    ending = update(batches).where(batches.c.id == batch_id, UNFINISHED)
    ended = connection.execute(ending.values(status=status, reason=reason, finished_at=func.now()))
    if has_ended := ended.rowcount == 1:
        wake(connection, CHANGES)
    return has_ended


def cancel(connection: Connection, batch_id: int) -> Batch:
    batch = get_batch(connection, batch_id, lock=True)
    if batch.finished_at and batch.status != "cancelled":
        raise ConflictError(f"batch {batch_id} has ended already: it is {batch.status}")
    end_batch(connection, batch_id, "cancelled", None)
    return get_batch(connection, batch_id)


def retry(connection: Connection, batch_id: int) -> Batch:
    """Let a batch that fell short go on from where it stopped, and return the batch that does.

    No batch mixes engine versions, so the rest of another engine's becomes a new batch, once.
    """
    batch = get_batch(connection, batch_id, lock=True)
    while batch.continued_as:
        batch = get_batch(connection, batch.continued_as, lock=True)
    if batch.status == "done":
        which = "" if batch.id == batch_id else f"went on as batch {batch.id}, which "
        raise ConflictError(f"batch {batch_id} {which}is done, so there is nothing to retry")
    if batch.engine_version != ENGINE_VERSION:
        return _continue_on_this_engine(connection, batch)
    if not batch.finished_at:
        return batch
    connection.execute(delete(jobs).where(jobs.c.batch_id == batch.id, jobs.c.status != "done"))
    connection.execute(
        update(batches)
        .where(batches.c.id == batch.id)
        .values(status="queued", reason=None, finished_at=None)
        .values(fruitless=0 if batch.status == "exhausted" else batch.fruitless)
    )
    wake(connection)
    return get_batch(connection, batch.id)


def _continue_on_this_engine(connection: Connection, batch: Batch) -> Batch:
    end_batch(connection, batch.id, "failed", outdated_reason(batch.engine_version))
    request, missing = Request.parse(**batch.request), batch.requested - batch.stored
    rest = submit(connection, request, missing, seed=batch.seed, priority=batch.priority)
    connection.execute(update(batches).where(batches.c.id == batch.id).values(continued_as=rest.id))
    return rest


def outdated_reason(version: int) -> str:
    return f"it began on engine version {version}, and the service runs {ENGINE_VERSION}"
