"""How a request calls an action. If the stock is short, it waits for the running service."""

import time
from functools import partial
from typing import Annotated

from fastapi import Depends
from sqlalchemy import Engine

from app.actions.call import Call, Caller
from app.web.guards.access import ThisCaller
from app.web.site import Site, ThisSite
from models.pipeline.batches import Batch, get_batches
from models.pipeline.presence import jobs_are_served
from scheduler.ordering import restock

LONGEST_WAIT_SECONDS = 20
_POLL_SECONDS = 0.2


def call_by(site: Site, caller: Caller) -> Call:
    wait = partial(_wait, site.engine, time.monotonic() + LONGEST_WAIT_SECONDS)
    fill = partial(restock, site.engine, wait)
    return Call(caller, site.engine, site.settings, fill, site.now, site.cache.forget)


async def _call_of(site: ThisSite, caller: ThisCaller) -> Call:
    return call_by(site, caller)


ThisCall = Annotated[Call, Depends(_call_of)]


def _wait(engine: Engine, deadline: float, batches: list[Batch]) -> str | None:
    while time.monotonic() < deadline:
        with engine.connect() as connection:
            batches = get_batches(connection, (batch.id for batch in batches))
            if all(batch.finished_at for batch in batches):
                short = (each for each in batches if each.status != "done")
                return next(map(_ending, short), None)
            if not jobs_are_served(connection):
                return "more are ordered, and wait for the service to be started"
        time.sleep(_POLL_SECONDS)
    return "more are being made, so try again soon"


def _ending(batch: Batch) -> str:
    advice = f": {batch.shortfall}" if batch.status == "exhausted" and batch.reason else ""
    return f"batch {batch.id} ended as {batch.status}{advice}"
