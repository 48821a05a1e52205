"""`/healthz`, and `/metrics` for Prometheus."""

from fastapi import APIRouter, Response
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from app.actions.status import read_metrics
from app.web.api.records import BEARER, REFUSALS
from app.web.changes import ThisCall
from app.web.site import ThisSite

router = APIRouter(tags=["monitoring"])


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
async def health(site: ThisSite) -> dict[str, str]:
    """Needs no token. It is 503 while the database cannot be read."""
    await site.cache.slugs()
    return {"status": "ok"}


@router.get(
    "/metrics",
    response_class=Response,
    dependencies=[BEARER],
    responses=REFUSALS | {200: {"content": {"text/plain": {}}}},
)
def metrics(call: ThisCall) -> Response:
    """In Prometheus's text format. All are read from the database, so any web process will do."""
    return Response(read_metrics(call), media_type=CONTENT_TYPE_PLAIN_0_0_4)
