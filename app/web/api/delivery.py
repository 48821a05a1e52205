"""How deliveries stand, mending them, and the month's report."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from app.actions import delivery
from app.web.api.records import Options, SlugPath
from app.web.changes import ThisCall
from publishing.delivery.status import DeliveryStatus

router = APIRouter(tags=["delivery"])


class Mending(Options):
    remedy: delivery.Remedy
    destination: str | None = Field(None, description="By default, all of the publication's.")
    problem_id: str | None = Field(None, description="With another by now, nothing is done: 409.")


@router.get("/publications/{slug}/deliveries")
def list_deliveries(call: ThisCall, slug: SlugPath) -> list[DeliveryStatus]:
    """As `deliveries` in `gridpress status --json`."""
    return delivery.deliveries(call, slug)


@router.post("/publications/{slug}/deliveries", status_code=204)
def mend_deliveries(call: ThisCall, slug: SlugPath, body: Mending) -> None:
    """As `gridpress deliver --retry`, `--dismiss` or `--overwrite`, at the service's next pass."""
    delivery.mend(call, slug, body.remedy, body.destination, body.problem_id)


@router.get("/report")
def month_report(
    call: ThisCall,
    month: Annotated[str, Query(examples=["2027-03"])],
    publication: str | None = None,
) -> dict[str, list[dict[str, Any]]]:
    """`files` as in `gridpress report --json`, and the `totals` of each destination."""
    found = delivery.report(call, month, publication)
    return {"files": found.records, "totals": list(map(asdict, found.totals))}
