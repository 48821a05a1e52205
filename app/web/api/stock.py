"""The API of the stock: batches, targets, searching and claiming."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Header, Query, Response
from pydantic import BaseModel, ConfigDict, Field, create_model

from app.actions import batches, exports, stock
from app.actions.stock import CoveredLevel
from app.web.api.records import (
    LARGEST_PAGE,
    USUAL_PAGE,
    Cursor,
    Moment,
    Options,
    Record,
    StoredPuzzle,
)
from app.web.changes import ThisCall
from gridpress.generating.options import OPTIONS, Option
from models.pipeline.batches import Status
from models.stock.selection import Selection
from models.stock.uses import LONGEST_CLAIM_NAME, Purpose

router = APIRouter()

M = TypeVar("M", bound=BaseModel)

_IN_JSON: dict[str, Any] = {
    "RANGE": str | float | Annotated[list[float], Field(min_length=2, max_length=2)] | None,
    "TECHNIQUES": str | list[str] | None,
    "N": int | None,
}


def with_options(*, as_text: bool = False) -> Callable[[type[M]], type[M]]:
    """Adds a field for each option of `generate`. In a query or a form they are all text."""

    def field(option: Option) -> tuple[Any, Any]:
        taken = str | None if as_text else _IN_JSON.get(option.takes, str | None)
        example = int(option.example) if taken == int | None else option.example
        return taken, Field(
            None, description=f"{option.help} {option.more}".strip(), examples=[example]
        )

    def extend(model: type[M]) -> type[M]:
        added: dict[str, Any] = {name: field(option) for name, option in OPTIONS.items()}
        return create_model(
            model.__name__,
            __base__=model,
            __doc__=model.__doc__,
            __module__=model.__module__,
            **added,
        )

    return extend


Mixed = Annotated[
    str | dict[str, int] | None,
    Field(description='So many of each level: `{"easy": 500}` or `"easy=500,hard=200"`.'),
]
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
    mix: Mixed = None
    seed: int | None = None
    priority: int = Field(0, description="From -100 to 100; higher goes first.")


class BatchRecord(Record):
    id: int
    status: Status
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


class MixRecord(BaseModel):
    batches: list[BatchRecord]


class BatchPage(BaseModel):
    batches: list[BatchRecord]
    next_cursor: str | None


@router.post("/batches", status_code=201, tags=["batches"])
def submit_batch(
    call: ThisCall, options: BatchOptions, response: Response, key: Key = None
) -> BatchRecord | MixRecord:
    """Submit a batch, or with `mix` one for each level, and return at once."""
    order = batches.read_order(**options.model_dump(exclude={"seed", "priority"}))
    submitted, is_new = batches.submit_order(call, order, options.seed, options.priority, key)
    if key is not None:
        response.headers["Idempotent-Replayed"] = "false" if is_new else "true"
    if options.mix is not None:
        return MixRecord(batches=list(map(BatchRecord.of, submitted)))
    response.headers["Location"] = f"/api/v1/batches/{submitted[0].id}"
    return BatchRecord.of(submitted[0])


@router.get("/batches", tags=["batches"])
def list_batches(
    call: ThisCall,
    limit: Annotated[int, Query(ge=1, le=LARGEST_PAGE)] = USUAL_PAGE,
    cursor: Cursor = None,
) -> BatchPage:
    """Newest first."""
    found, older = batches.page_of_batches(call, limit, cursor)
    return BatchPage(batches=list(map(BatchRecord.of, found)), next_cursor=older)


@router.get("/batches/{batch_id}", tags=["batches"])
def show_batch(call: ThisCall, batch_id: int) -> BatchRecord:
    """A batch has ended once it has `finished_at`."""
    return BatchRecord.of(batches.report_on(call, batch_id).batch)


@router.post("/batches/{batch_id}/cancel", tags=["batches"])
def cancel_batch(call: ThisCall, batch_id: int) -> BatchRecord:
    """Stop a batch. It keeps the puzzles that it has stored."""
    return BatchRecord.of(batches.cancel_batches(call, [batch_id])[0])


@router.post("/batches/{batch_id}/retry", tags=["batches"])
def retry_batch(call: ThisCall, batch_id: int) -> BatchRecord:
    """Let a batch that fell short go on. After an upgrade, the answer may be a new batch."""
    return BatchRecord.of(batches.retry_batches(call, [batch_id])[batch_id])


class StockRecord(BaseModel, use_attribute_docstrings=True):
    stock: list[CoveredLevel]


class TargetOptions(Options):
    target: int = Field(description="Up to 100,000,000; 0 removes the target.", examples=[500])


class TargetRecord(BaseModel):
    kind: str
    level: str
    target: int | None


@router.get("/stock", tags=["stock"])
def show_stock(call: ThisCall) -> StockRecord:
    """By kind and level."""
    return StockRecord(stock=stock.overview(call).levels)


@router.put("/stock/{kind}/{level}", tags=["stock"])
def keep_stock(call: ThisCall, kind: str, level: str, options: TargetOptions) -> TargetRecord:
    """Have the service keep at least so many unused puzzles."""
    kept = stock.keep(call, kind, level, options.target)
    return TargetRecord(kind=kept.kind, level=str(kept.level), target=options.target or None)


@with_options(as_text=True)
class Filters(BaseModel):
    """A search. The desk reads its own by this too."""

    model_config = ConfigDict(extra="forbid", str_max_length=2000)

    batch: int | None = Field(None, ge=1, lt=2**31)
    fingerprint: str | None = Field(None, pattern="^[0-9a-fA-F]{32}$")
    all: bool = Field(False, description="Include used puzzles.")
    cursor: Cursor = None

    @property
    def after(self) -> int:
        return int(self.cursor or 0)

    def search(self) -> Selection:
        chosen = self.model_dump(include={*OPTIONS, "batch", "fingerprint"})
        return Selection.parse(**chosen, include_used=self.all)


class PageOptions(Filters):
    limit: int = Field(USUAL_PAGE, ge=1, le=LARGEST_PAGE)


class UseRecord(BaseModel, from_attributes=True):
    purpose: Purpose
    name: str = Field(description="The publication, book, claim or file.")
    used_at: Moment


class FoundPuzzle(StoredPuzzle):
    use: UseRecord | None = Field(description="Null while the puzzle is unused.")


class FoundPage(BaseModel):
    puzzles: list[FoundPuzzle]
    next_cursor: str | None = Field(description="Null at the end. Until then a page may be empty.")


@router.get("/puzzles", tags=["puzzles"])
def list_puzzles(call: ThisCall, options: Annotated[PageOptions, Query()]) -> FoundPage:
    """Search the unused puzzles, oldest first. This reserves none: only a claim does."""
    page, uses = stock.search(call, options.search(), options.limit, options.after)
    records = [FoundPuzzle(**each.as_dict(), use=uses.get(each.id)) for each in page.puzzles]
    cursor = str(page.goes_on_after) if page.goes_on_after else None
    return FoundPage(puzzles=records, next_cursor=cursor)


@router.get("/puzzles/{puzzle_id}", tags=["puzzles"])
def show_puzzle(call: ThisCall, puzzle_id: int) -> FoundPuzzle:
    puzzle, use, _ = stock.look_up(call, puzzle_id)
    return FoundPuzzle(**puzzle.as_dict(), use=use)


@with_options()
class ClaimOptions(Options):
    name: str = Field(min_length=1, max_length=LONGEST_CLAIM_NAME, examples=["march"])
    limit: int | None = Field(None, ge=1, le=LARGEST_PAGE, description="Exactly so many.")
    mix: Mixed = None
    yes: bool = Field(False, description="With no `limit` or `mix`: take all that match.")
    batch: int | None = Field(None, ge=1, lt=2**31)


class ClaimRecord(BaseModel):
    name: str
    puzzles: list[StoredPuzzle]


class ClaimSummary(BaseModel, from_attributes=True):
    name: str
    puzzles: int
    options: dict[str, Any] = Field(description="Those that it was made with.")
    created_at: Moment


class ClaimList(BaseModel):
    claims: list[ClaimSummary]


@router.post("/claims", status_code=201, responses={200: {"model": ClaimRecord}}, tags=["puzzles"])
def claim_puzzles(call: ThisCall, options: ClaimOptions, response: Response) -> ClaimRecord:
    """Reserve puzzles for good, all or none. The same name gives them again, with status 200."""
    selection = Selection.parse(**options.model_dump(include={*OPTIONS, "batch"}))
    pack = exports.Pack.parse(selection, options.limit, options.mix, options.name, yes=options.yes)
    made, held = exports.claim_records(call, pack, LARGEST_PAGE)
    response.status_code = 201 if made.new else 200
    return ClaimRecord(name=made.name, puzzles=list(map(StoredPuzzle.of, held)))


@router.get("/claims", tags=["puzzles"])
def list_claims(call: ThisCall) -> ClaimList:
    """Oldest first."""
    return ClaimList.model_validate({"claims": exports.all_claims(call)})
