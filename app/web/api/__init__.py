"""The API. Its routes, options and fields are a promise: add to them, and change none."""

from fastapi import APIRouter, Depends

from app.web.api import books, delivery, examining, people, publications, stock
from app.web.api.records import BEARER, REFUSALS, refuse_unknown_options

router = APIRouter(
    prefix="/api/v1", dependencies=[BEARER, Depends(refuse_unknown_options)], responses=REFUSALS
)
for part in (stock, publications, delivery, books, people, examining):
    router.include_router(part.router)
