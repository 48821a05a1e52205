"""Unattended delivery: one pass over every publication that has a folder."""

import logging
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from sqlalchemy import Engine

from gridpress.errors import GridpressError
from models.batches import URGENT, batches_fallen_short, in_flight, submit
from models.desk.publications import all_publications, record_delivery_problem
from publishing.delivery import assign_ahead, fill_folder
from publishing.publication import Publication, Slot
from publishing.stock import ShortfallError

log = logging.getLogger(__name__)

PAUSE_AFTER_A_SHORT_BATCH = timedelta(minutes=30)


def deliver(engine: Engine, now: datetime | None = None) -> None:
    """One paper's trouble is recorded for `status`, and does not hold up the others."""
    now = now or datetime.now(UTC)
    with engine.connect() as connection:
        rows = all_publications(connection)
    for row in rows:
        publication = Publication.model_validate(row.settings)
        problem = _deliver_one(engine, publication, now) if publication.deliver_to else None
        if problem != row.delivery_problem:
            with engine.begin() as connection:
                record_delivery_problem(connection, row.slug, problem)
            if problem:
                log.error("delivery stopped: %s", problem, extra={"publication": row.slug})
            else:
                log.info("delivery goes on", extra={"publication": row.slug})


def _deliver_one(engine: Engine, publication: Publication, now: datetime) -> str | None:
    """The issues that are assigned are written even if later ones cannot be."""
    problem = None
    try:
        assign_ahead(engine, publication, now)
    except ShortfallError as shortfall:
        problem = _order(engine, shortfall.missing)
    except GridpressError as error:
        problem = f"{error} (`gridpress daily {publication.slug} --to today --out FOLDER`)"
    try:
        written = fill_folder(engine, publication, now)
    except (GridpressError, OSError) as error:
        return str(error)
    done = {"delivered": written.new, "replaced": written.replaced, "withdrew": written.removed}
    for action, paths in done.items():
        for path in paths:
            log.info("%s %s", action, path, extra={"publication": publication.slug})
    return problem


def _order(engine: Engine, missing: Mapping[Slot, int]) -> str | None:
    """Submit batches for what is not under way yet. Give the reason if one cannot be had."""
    problem = None
    with engine.begin() as connection:
        recent = batches_fallen_short(connection, datetime.now(UTC) - PAUSE_AFTER_A_SHORT_BATCH)
        for slot, count in missing.items():
            request = slot.request()
            if (needed := count - in_flight(connection, request)) <= 0:
                continue
            if short := [batch for batch in recent if batch.request == request.options()]:
                problem = f"batch {short[0].id} for {slot.describe()} ended as {short[0].status}"
            else:
                submit(connection, request, needed, priority=URGENT)
    return problem
