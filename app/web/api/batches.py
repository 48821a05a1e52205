"""Triggering, following and cancelling batches."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response
from pydantic import BaseModel, Field

from app.actions.submitting import Order, read_order, submit_order
from app.web.api.records import LARGEST_PAGE, USUAL_PAGE, Moment, Options, Record
from app.web.filters import Cursor
from app.web.guards.access import ThisCaller
from app.web.options import with_options
from app.web.site import ThisSite
from models.pipeline import batches

router = APIRouter(prefix="/batches", tags=["batches"])

Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        pattern=r"^[ -~]{1,255}$",
        description="Any text, bare or in quotes. Sent again, it gives the same batches.",
    ),
]


@with_options()
class BatchOptions(Options):
    """The options of `gridpress generate`."""

    count: int | None = Field(None, description="From 1, the default, to 100,000,000.")
    mix: str | dict[str, int] | None = Field(
        None, description='For `level` and `count`: `{"easy": 500}` or `"easy=500,hard=200"`.'
    )
    seed: int | None = None
    priority: int = Field(0, description="From -100 to 100; higher goes first.")

    def order(self) -> Order:
        return read_order(**self.model_dump(exclude={"seed", "priority"}))


class Batch(Record):
    id: int
    status: batches.Status
    requested: int
    stored: int
    seed: int
    kind: str
    level: str | None = Field(description="Null if the ratings span several levels.")
    request: dict[str, Any] = Field(description="The options in their normal form.")
    priority: int
    reason: str | None = Field(description="Why it fell short.")
    created_at: Moment
    finished_at: Moment | None
    engine_version: int
    continued_as: int | None = Field(description="The batch that makes the rest after an upgrade.")


class Mix(BaseModel):
    batches: list[Batch]


class BatchPage(BaseModel):
    batches: list[Batch]
    next_cursor: str | None


@router.post("", status_code=201)
def submit_batch(
    site: ThisSite, caller: ThisCaller, options: BatchOptions, response: Response, key: Key = None
) -> Batch | Mix:
    """Submit a batch, or with `mix` one for each level, and return at once."""
    once = (caller.token.id, key) if caller.token and key is not None else None
    submitted, is_new = submit_order(
        site.engine, options.order(), options.seed, options.priority, once
    )
    if once:
        response.headers["Idempotent-Replayed"] = "false" if is_new else "true"
    if options.mix is not None:
        return Mix(batches=[Batch.of(batch) for batch in submitted])
    response.headers["Location"] = f"/api/v1/batches/{submitted[0].id}"
    return Batch.of(submitted[0])


@router.get("")
def list_batches(
    site: ThisSite,
    limit: Annotated[int, Query(ge=1, le=LARGEST_PAGE)] = USUAL_PAGE,
    cursor: Cursor = None,
) -> BatchPage:
    """Newest first."""
    with site.engine.connect() as connection:
        found, older = batches.page_of_batches(connection, limit, int(cursor) if cursor else None)
    next_cursor = str(older) if older else None
    return BatchPage(batches=[Batch.of(batch) for batch in found], next_cursor=next_cursor)


@router.get("/{batch_id}")
def show_batch(site: ThisSite, batch_id: int) -> Batch:
    """A batch has ended once it has `finished_at`."""
    with site.engine.connect() as connection:
        return Batch.of(batches.get_batch(connection, batch_id))


@router.post("/{batch_id}/cancel")
def cancel_batch(site: ThisSite, batch_id: int) -> Batch:
    """Stop a batch. It keeps the puzzles that it has stored."""
    with site.engine.begin() as connection:
        return Batch.of(batches.cancel(connection, batch_id))


@router.post("/{batch_id}/retry")
def retry_batch(site: ThisSite, batch_id: int) -> Batch:
    """Let a batch that fell short go on. After an upgrade, the answer may be a new batch."""
    with site.engine.begin() as connection:
        return Batch.of(batches.retry(connection, batch_id))
