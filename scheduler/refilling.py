"""Turns standing targets into batches."""

import logging

from sqlalchemy import Engine

from gridpress.generating.request import Request
from models.database import database_time
from models.pipeline.batches import submit
from models.pipeline.targets import get_targets, record_refill, stock_by_level

log = logging.getLogger(__name__)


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
