"""The desk: pages for the editor. They are no interface for programs, and may change."""

from fastapi import APIRouter, Depends

from app.web.desk.access import signing_in
from app.web.desk.papers import calendar, issues, outstanding
from app.web.desk.puzzles import browsing, playing
from app.web.desk.stock import batches, shelves
from app.web.desk.tasks import imports, watching
from app.web.guards.forgery import refuse_forgery

router = APIRouter(include_in_schema=False, dependencies=[Depends(refuse_forgery)])
for part in (
    signing_in,
    shelves,
    batches,
    browsing,
    playing,
    calendar,
    outstanding,
    issues,
    watching,
    imports,
):
    router.include_router(part.router)
