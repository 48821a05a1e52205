"""Unattended delivery: one pass over every publication that has a folder or is public."""

import logging
from datetime import UTC, datetime

from sqlalchemy import Engine

from gridpress.errors import GridpressError
from models.publishing.publications import all_publications, record_delivery_problem
from models.refusals import UnconfirmedError
from publishing.delivery.unattended import assign_ahead, fill_folder
from publishing.settings.publication import Publication
from publishing.stock.taking import ShortfallError
from scheduler.ordering import order_missing

log = logging.getLogger(__name__)


def deliver(engine: Engine, now: datetime | None = None) -> None:
    """One paper's trouble is recorded for `status`, and does not hold up the others."""
    now = now or datetime.now(UTC)
    with engine.connect() as connection:
        rows = all_publications(connection)
    for row in rows:
        publication = Publication.model_validate(row.settings)
        unattended = publication.deliver_to or publication.public
        problem = _deliver_one(engine, publication, now) if unattended else None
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
        problem = order_missing(engine, shortfall.missing)
    except UnconfirmedError as doubt:
        problem = f"{doubt.fact}. If {doubt.condition}, assign them once yourself, with `yes`"
    except GridpressError as error:
        problem = str(error)
    try:
        written = fill_folder(engine, publication, now)
    except (GridpressError, OSError) as error:
        return str(error)
    done = {"delivered": written.new, "replaced": written.replaced, "withdrawn": written.removed}
    for action, paths in done.items():
        for path in paths:
            log.info("file %s", action, extra={"publication": publication.slug, "file": str(path)})
    return problem
