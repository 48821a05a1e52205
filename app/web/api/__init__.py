"""The API. Its routes, options and fields are a promise: add to them, and change none."""

from fastapi import APIRouter

from app.web.api import batches, editions, examining, puzzles, stock
from app.web.api.records import BEARER, REFUSALS

router = APIRouter(prefix="/api/v1", dependencies=[BEARER], responses=REFUSALS)
for part in (batches, puzzles, stock, editions, examining):
    router.include_router(part.router)
