"""How a request calls an action. If the stock is short, it waits for the running service."""

import time
from functools import partial
from typing import Annotated

from fastapi import Depends

from app.actions.call import Call, Caller
from app.web.guards.access import ThisCaller
from app.web.site import Site, ThisSite
from scheduler.ordering import restock, wait_for_service

LONGEST_WAIT_SECONDS = 20


def call_by(site: Site, caller: Caller) -> Call:
    wait = partial(wait_for_service, site.engine, time.monotonic() + LONGEST_WAIT_SECONDS)
    fill = partial(restock, site.engine, wait)
    return Call(caller, site.engine, site.settings, fill, site.now, site.cache.forget)


async def _call_of(site: ThisSite, caller: ThisCaller) -> Call:
    return call_by(site, caller)


ThisCall = Annotated[Call, Depends(_call_of)]
