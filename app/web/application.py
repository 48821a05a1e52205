"""Puts the web service together."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware

from app.web import api, desk, monitoring, pages, public
from app.web.errors import AnswerFailures, answer_failure
from app.web.guards.access import LogChanges, RequireToken
from app.web.guards.headers import ProtectiveHeaders
from app.web.guards.limits import LimitBody
from app.web.site import Site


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
    for part in (pages, public, monitoring, api, desk):
        application.include_router(part.router)
    return application
