"""Ordering puzzles: those that a paper, a book or an export waits for, and what targets lack."""

import logging
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, Engine

from gridpress.generating.reach import OutOfReachError, check_reach
from gridpress.generating.request import Request
from models.database import database_time, take_turns
from models.pipeline.batches import (
    URGENT,
    Batch,
    batches_fallen_short,
    end_batch,
    get_batch,
    get_batches,
    submit,
    urgent_in_flight,
)
from models.pipeline.presence import jobs_are_served
from models.pipeline.targets import get_targets, record_refill, stock_by_level
from models.refusals import ShortStockError
from publishing.settings.schedule import Slot
from publishing.stock import ShortfallError

log = logging.getLogger(__name__)

PAUSE_AFTER_A_SHORT_BATCH = timedelta(minutes=30)
_POLL_SECONDS = 0.2


def order_urgently(engine: Engine, missing: Mapping[Slot, int]) -> list[Batch]:
    """The batches that will make these puzzles ahead of other work. Some may be under way."""
    awaited = []
    with engine.begin() as connection:
        take_turns(connection, "ordering")
        for slot, count in missing.items():
            awaited += (under_way := urgent_in_flight(connection, slot.request()))
            if (needed := count - sum(each.requested - each.stored for each in under_way)) > 0:
                awaited.append(order(connection, slot.request(), needed))
    return awaited


def order(connection: Connection, request: Request, count: int) -> Batch:
    """A slot may ask for what only imported puzzles have. Its batch then ends at once."""
    batch = submit(connection, request, count, priority=URGENT)
    try:
        check_reach(request)
    except OutOfReachError as error:
        end_batch(connection, batch.id, "exhausted", str(error))
    return get_batch(connection, batch.id)


def order_missing(engine: Engine, missing: Mapping[Slot, int]) -> str | None:
    """With nobody there to ask again, pause after a batch that fell short, and give the reason."""
    with engine.connect() as connection:
        recent = batches_fallen_short(connection, datetime.now(UTC) - PAUSE_AFTER_A_SHORT_BATCH)
    short = {s: b for s in missing for b in recent if b.request == s.request().options()}
    order_urgently(engine, {slot: count for slot, count in missing.items() if slot not in short})
    ends = (f"batch {b.id} for {slot.describe()} ended as {b.status}" for slot, b in short.items())
    return next(ends, None)


Wait = Callable[[list[Batch]], str | None]
"""Waits for batches as its user would have it, and says why if they are not all done."""


def restock(engine: Engine, wait: Wait, missing: Mapping[Slot, int]) -> None:
    """Call it outside any transaction. What is on order already is not ordered again."""
    if reason := wait(order_urgently(engine, missing)):
        raise ShortStockError(f"{ShortfallError(missing)}, so nothing was changed; {reason}")


def wait_for_service(engine: Engine, deadline: float, batches: list[Batch]) -> str | None:
    """The wait of a web request, which starts no workers."""
    while time.monotonic() < deadline:
        with engine.connect() as connection:
            batches = get_batches(connection, (batch.id for batch in batches))
            if all(batch.finished_at for batch in batches):
                return why_short(batches)
            if not jobs_are_served(connection):
                return "more are ordered, and wait for the service to be started"
        time.sleep(_POLL_SECONDS)
    return "more are being made, so try again soon"


def why_short(ended: list[Batch]) -> str | None:
    for batch in ended:
        if batch.status != "done":
            cause = f": {batch.shortfall}" if batch.status == "exhausted" and batch.reason else ""
            return f"batch {batch.id} ended as {batch.status}{cause}"
    return None


def refill_stock(engine: Engine) -> None:
    """Submit what each target lacks, unless its last refill is still at work or fell short."""
    with engine.begin() as connection:
        if not (targets := get_targets(connection, lock=True)):
            return
        now = database_time(connection)
        covered = {(s.kind, s.level): s.unused + s.in_flight for s in stock_by_level(connection)}
        for target in targets:
            busy = target.refill is not None and target.refill.finished_at is None
            paused = target.paused_until is not None and target.paused_until > now
            missing = target.keep - covered[target.kind, target.level]
            if missing > 0 and not busy and not paused:
                request = Request.parse(kind=target.kind, level=target.level)
                batch = submit(connection, request, missing)
                record_refill(connection, target, batch)
                details = {"batch": batch.id, "shelf": f"{target.kind} {target.level}"}
                log.info("stock refill", extra=details | {"puzzles": missing})
