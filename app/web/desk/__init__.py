"""The desk: pages for the editor. They are no interface for programs, and may change."""

from fastapi import APIRouter, Depends

from app.web.desk import delivery, hold, papers, tokens
from app.web.desk.editing import books, publications
from app.web.desk.puzzles import browsing, placing, playing
from app.web.desk.stock import batches, shelves
from app.web.desk.tasks import exports, imports, watching
from app.web.guards.forgery import refuse_forgery

router = APIRouter(include_in_schema=False, dependencies=[Depends(refuse_forgery)])
for part in (
    *(tokens, hold),
    *(shelves, batches),
    *(browsing, placing, playing),
    *(publications, books),
    # An issue's date would match any word, so its routes come last.
    *(delivery, papers),
    *(watching, imports, exports),
):
    router.include_router(part.router)
