"""The web service: how it is put together and run, and its two routes for monitoring."""

import atexit
import gc
import logging
import os
import socket
import threading
from importlib.metadata import version

import uvicorn
from fastapi import APIRouter, FastAPI, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware

from app.actions.status import read_metrics
from app.web import api, desk, pages, public
from app.web.api.records import BEARER, REFUSALS
from app.web.changes import ThisCall
from app.web.errors import AnswerFailures, answer_failure
from app.web.guards.access import LogChanges, RequireToken
from app.web.guards.headers import ProtectiveHeaders
from app.web.guards.limits import LimitBody
from app.web.pages import templates
from app.web.site import Site, ThisSite
from models.database import service_engine
from models.settings import Settings
from publishing.drawing.fonts import standard_typeface

log = logging.getLogger(__name__)

_GRACE_SECONDS = 5
_PATIENCE_SECONDS = 60


def server_for(site: Site) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            create_application(site),
            # Unlike httptools, it bounds the size of the headers.
            http="h11",
            ws="none",
            loop="asyncio",
            lifespan="off",
            log_config=None,
            # It would hold readers' addresses, and the code of a sign-in link.
            access_log=False,
            server_header=False,
            forwarded_allow_ips=site.settings.trusted_proxies,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )


def run_web(settings: Settings, listener: socket.socket) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    engine = service_engine(settings, _PATIENCE_SECONDS)
    warming = threading.Thread(target=_warm_up, daemon=True)
    warming.start()
    try:
        server_for(Site(engine, settings)).run([listener])
    finally:
        engine.dispose()
        if warming.is_alive():
            # The compiler cannot be stopped, and would crash as Python is taken apart around it.
            atexit.register(os._exit, 0)


def _warm_up() -> None:
    """Spare the first visitors the loading, while pages that need none of it are served."""
    from gridpress.generating.generate import prepare

    for name in templates.list_templates():
        templates.get_template(name)
    standard_typeface()
    prepare()
    gc.freeze()
    log.info("web ready")


def create_application(site: Site) -> FastAPI:
    application = FastAPI(
        title="Gridpress",
        summary="Graded Sudoku puzzles, from generator to printed page",
        version=version("gridpress"),
        # These two pages would load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        # Such a redirect names the host and scheme, which a proxy may have changed.
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        middleware=[
            Middleware(ProtectiveHeaders),
            Middleware(LogChanges),
            Middleware(AnswerFailures),
            Middleware(RequireToken),
            Middleware(LimitBody),
        ],
        exception_handlers={HTTPException: answer_failure, RequestValidationError: answer_failure},
    )
    application.state.site = site
    for router in (pages.router, public.router, _monitoring, api.router, desk.router):
        application.include_router(router)
    return application


_monitoring = APIRouter(tags=["monitoring"])


@_monitoring.head("/healthz", include_in_schema=False)
@_monitoring.get("/healthz")
async def health(site: ThisSite) -> dict[str, str]:
    """Needs no token. It is 503 while the database cannot be read."""
    await site.cache.slugs()
    return {"status": "ok"}


@_monitoring.get(
    "/metrics",
    response_class=Response,
    dependencies=[BEARER],
    responses=REFUSALS | {200: {"content": {"text/plain": {}}}},
)
def metrics(call: ThisCall) -> Response:
    """In Prometheus's text format. All are read from the database, so any web process will do."""
    return Response(read_metrics(call), media_type=CONTENT_TYPE_PLAIN_0_0_4)
