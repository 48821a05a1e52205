"""The desk: pages for the editor. They are no interface for programs, and may change."""

from fastapi import APIRouter, Depends

from app.web.desk import batches, calendar, issues, playing, puzzles, signing_in, stock
from app.web.guards.forgery import refuse_forgery

router = APIRouter(include_in_schema=False, dependencies=[Depends(refuse_forgery)])
for part in (signing_in, stock, batches, puzzles, playing, calendar, issues):
    router.include_router(part.router)
