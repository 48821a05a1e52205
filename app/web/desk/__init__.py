"""The desk: pages for the editor. They are no interface for programs, and may change."""

from fastapi import APIRouter, Depends

from app.web.desk import (
    access,
    books,
    delivery,
    paper_form,
    papers,
    people,
    puzzles,
    stock,
    tasks,
    today,
)
from app.web.guards import refuse_forgery

router = APIRouter(include_in_schema=False, dependencies=[Depends(refuse_forgery)])
# An issue's date would match any word, so the routes of `papers` come last.
for part in (today, access, people, stock, puzzles, tasks, books, delivery, paper_form, papers):
    router.include_router(part.router)
