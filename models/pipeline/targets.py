"""The stock by kind and level, and the standing targets that keep it full."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, select, text, update
from sqlalchemy.dialects.postgresql import insert

from gridpress.generating.request import Request
from gridpress.puzzle.ratings import LEVELS
from gridpress.puzzle.record import ENGINE_VERSION
from models.log import record
from models.pipeline.batches import Batch, end_batch, get_batch
from models.tables import batches, targets

FIRST_PAUSE = timedelta(minutes=1)
LONGEST_PAUSE = timedelta(hours=6)


@dataclass(frozen=True, slots=True)
class LevelStock:
    kind: str
    level: str
    unused: int
    used: int
    in_flight: int
    """Still to come from unfinished batches."""
    target: int | None


# One statement, so that a puzzle on its way into the stock is counted exactly once.
_BY_LEVEL = text("""
    SELECT kind, level, CAST(sum(unused) AS bigint), CAST(sum(used) AS bigint),
           CAST(sum(in_flight) AS bigint), max(target)
    FROM (
        SELECT kind, level, puzzles * CAST(NOT used AS integer), puzzles * CAST(used AS integer),
               0, CAST(NULL AS integer)
        FROM stock_counts WHERE puzzles <> 0
        UNION ALL
        SELECT kind, level, 0, 0, requested - stored, NULL FROM batches
        WHERE finished_at IS NULL AND engine_version = :engine AND level IS NOT NULL
        UNION ALL
        SELECT kind, level, 0, 0, 0, keep FROM targets
        UNION ALL
        SELECT *, 0, 0, 0, NULL
        FROM unnest(CAST(:also_kinds AS text[]), CAST(:also_levels AS text[]))
    ) AS parts (kind, level, unused, used, in_flight, target)
    GROUP BY kind, level
    ORDER BY kind <> 'classic', kind, array_position(CAST(:levels AS text[]), level)
""")


def stock_by_level(
    connection: Connection, also: Collection[tuple[str, str]] = ()
) -> list[LevelStock]:
    """The kinds and levels in `also` are listed even if nobody has filled them."""
    values = {
        "engine": ENGINE_VERSION,
        "levels": [level.name for level in LEVELS],
        "also_kinds": [kind for kind, _ in also],
        "also_levels": [level for _, level in also],
    }
    return [LevelStock(*row) for row in connection.execute(_BY_LEVEL, values)]


@dataclass(frozen=True, slots=True)
class Target:
    kind: str
    level: str
    keep: int
    refill: Batch | None
    """The latest batch submitted for it."""
    setbacks: int
    """How many refills before that one fell short in a row."""

    @property
    def paused_until(self) -> datetime | None:
        """When to try again, if the latest refill fell short. Each setback doubles the pause."""
        refill = self.refill
        if refill is None or refill.finished_at is None or refill.status == "done":
            return None
        if refill.engine_version != ENGINE_VERSION:
            return None
        doublings = min(self.setbacks, 16)
        return refill.finished_at + min(FIRST_PAUSE * (1 << doublings), LONGEST_PAUSE)


def get_targets(connection: Connection, *, lock: bool = False) -> list[Target]:
    """All targets or, with `lock`, those that no other transaction is working on."""
    query = select(targets).order_by(targets.c.kind, targets.c.level)
    rows = connection.execute(query.with_for_update(skip_locked=True) if lock else query).all()
    return [
        Target(kind, level, keep, batch_id and get_batch(connection, batch_id), setbacks)
        for kind, level, keep, batch_id, setbacks in rows
    ]


def set_target(connection: Connection, request: Request, keep: int) -> None:
    """Set the target for the request's kind and level, or remove it with 0. Any pause ends."""
    this = (targets.c.kind == request.kind, targets.c.level == request.level)
    old = connection.execute(delete(targets).where(*this).returning(targets)).first()
    if (was := old.keep if old else 0) != keep:
        subject = f"{request.kind} {request.level}"
        record(connection, "stock keep", subject, old={"target": was}, new={"target": keep})
    refill = old.batch_id if old else None
    if old and refill and keep < old.keep:
        end_batch(connection, refill, "cancelled", "its stock target was lowered")
    if refill and get_batch(connection, refill).finished_at:
        refill = None
    if keep:
        new = insert(targets).values(
            kind=request.kind, level=request.level, keep=keep, batch_id=refill
        )
        connection.execute(new.on_conflict_do_update(targets.primary_key, set_={"keep": keep}))


def record_refill(connection: Connection, target: Target, batch: Batch) -> None:
    setbacks = target.setbacks + 1 if target.paused_until else 0
    this = update(targets).where(targets.c.kind == target.kind, targets.c.level == target.level)
    connection.execute(this.values(batch_id=batch.id, setbacks=setbacks))
    connection.execute(update(batches).where(batches.c.id == batch.id).values(is_refill=True))
