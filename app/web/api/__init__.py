"""The API. Its routes, options and fields are a promise: add to them, and change none."""

from app.web.api import batches
from app.web.api import delivery
from app.web.api import examining
from app.web.api import hold
from app.web.api import publications
from app.web.api import puzzles
from app.web.api import stock
from app.web.api.records import BEARER
from app.web.api.records import REFUSALS
from app.web.api.records import refuse_unknown_options
from fastapi import APIRouter
from fastapi import Depends

router = APIRouter(
    prefix="/api/v1", dependencies=[BEARER, Depends(refuse_unknown_options)], responses=REFUSALS
)
for part in (batches, puzzles, stock, publications, delivery, hold, examining):
    router.include_router(part.router)
