"""The web service: how it is put together and run, and its two routes for monitoring."""

import atexit
import gc
import logging
import os
import socket
import threading
from dataclasses import dataclass
from importlib.metadata import version

import uvicorn
from fastapi import APIRouter, FastAPI, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.actions.call import Permission
from app.actions.status import read_metrics
from app.web import api, desk, guards, pages, public
from app.web.api.records import BEARER, REFUSALS
from app.web.errors import answer_failure, details_for_log
from app.web.limits import LARGEST_BODY, check_body, largest_body, within_limit
from app.web.pages import templates
from app.web.site import Site, ThisCall, ThisSite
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
        middleware=[Middleware(_Guarded)],
        exception_handlers={HTTPException: answer_failure, RequestValidationError: answer_failure},
    )
    application.state.site = site
    for router in (public.feed, pages.router, public.player, _monitoring, api.router, desk.router):
        application.include_router(router)
    return application


@dataclass
class _Guarded:
    """What every request goes through. It runs before routing, so a new route needs a token."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, path = Request(scope, within_limit(receive)), scope["path"]

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in guards.protective_headers(path).items():
                    headers.setdefault(name, value)
                _log_change(request, message["status"])
            await send(message)

        try:
            largest = LARGEST_BODY
            if not guards.is_public(path):
                request.state.caller = caller = await run_in_threadpool(guards.identify, request)
                largest = largest_body(path) if caller.may(Permission.CHANGE_PAPERS) else largest
            check_body(int(request.headers.get("content-length", 0)), largest)
            answer = guards.preflight(request) or self.app
            await answer(scope, within_limit(receive, largest), send_guarded)
        except ClientDisconnect:
            pass
        except Exception as error:
            failure = await answer_failure(request, error)
            await failure(scope, receive, send_guarded)


def _log_change(request: Request, status: int) -> None:
    """Who asked for what, and who was refused. A fault is logged where its cause is known."""
    if request.method not in ("GET", "HEAD") and status < 500 and guards.caller_of(request):
        outcome = "request done" if status < 400 else "request refused"
        log.info(outcome, extra=details_for_log(request, status))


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
