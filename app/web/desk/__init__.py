"""The desk: pages for the editor. They are no interface for programs, and may change."""

from fastapi import APIRouter, Depends

from app.web.desk import delivery, files, hold, papers, stock, tasks, tokens
from app.web.desk.editing import books, publications
from app.web.desk.puzzles import playing
from app.web.guards.forgery import refuse_forgery

router = APIRouter(include_in_schema=False, dependencies=[Depends(refuse_forgery)])
for part in (
    *(tokens, hold),
    *(stock, playing),
    *(publications, books),
    # An issue's date would match any word, so its routes come last.
    *(delivery, papers),
    *(tasks, files),
):
    router.include_router(part.router)
