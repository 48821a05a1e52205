"""The API of the stock: batches, targets, searching and claiming."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from app.actions import batches, exports, imports, stock, tracing
from app.actions.exports import Pack
from app.actions.stock import CoveredLevel
from app.web.api.records import (
    LARGEST_PAGE,
    USUAL_PAGE,
    BodyOptions,
    Cursor,
    Json,
    M,
    Moment,
    Record,
    StoredRecord,
    extended,
    list_of,
)
from app.web.pages import attachment
from app.web.site import ThisCall
from gridpress.errors import GridpressError
from gridpress.formats.entries import ReadOptions, stated
from gridpress.formats.reading import read_puzzles
from gridpress.generating.options import OPTIONS, Option
from models.pipeline.batches import Status
from models.stock.selection import Selection
from models.stock.uses import LONGEST_CLAIM_NAME, Purpose

router = APIRouter()

_MOST_IN_A_FILE = 200
"""They may have to be drawn while the caller waits."""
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

    return partial(extended, fields={name: field(option) for name, option in OPTIONS.items()})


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
class BatchOptions(BodyOptions):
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


@router.post(
    "/batches",
    status_code=201,
    response_model=BatchRecord | list_of("batches", BatchRecord),
    tags=["batches"],
)
def submit_batch(
    call: ThisCall, options: BatchOptions, response: Response, key: Key = None
) -> object:
    """Submit a batch, or with `mix` one for each level, and return at once."""
    order = batches.read_order(**options.model_dump(exclude={"seed", "priority"}))
    submitted, is_new = batches.submit_order(call, order, options.seed, options.priority, key)
    if key is not None:
        response.headers["Idempotent-Replayed"] = "false" if is_new else "true"
    if options.mix is not None:
        return {"batches": submitted}
    response.headers["Location"] = f"/api/v1/batches/{submitted[0].id}"
    return submitted[0]


@router.get(
    "/batches", response_model=list_of("batches", BatchRecord, paged=True), tags=["batches"]
)
def list_batches(
    call: ThisCall,
    limit: Annotated[int, Query(ge=1, le=LARGEST_PAGE)] = USUAL_PAGE,
    cursor: Cursor = None,
) -> Json:
    """Newest first."""
    found, older = batches.page_of_batches(call, limit, cursor)
    return {"batches": found, "next_cursor": older}


@router.get("/batches/{batch_id}", tags=["batches"])
def show_batch(call: ThisCall, batch_id: int) -> BatchRecord:
    """A batch has ended once it has `finished_at`."""
    return BatchRecord.model_validate(batches.report_on(call, batch_id).batch)


@router.post("/batches/{batch_id}/cancel", tags=["batches"])
def cancel_batch(call: ThisCall, batch_id: int) -> BatchRecord:
    """Stop a batch. It keeps the puzzles that it has stored."""
    return BatchRecord.model_validate(batches.cancel_batches(call, [batch_id])[0])


@router.post("/batches/{batch_id}/retry", tags=["batches"])
def retry_batch(call: ThisCall, batch_id: int) -> BatchRecord:
    """Let a batch that fell short go on. After an upgrade, the answer may be a new batch."""
    return BatchRecord.model_validate(batches.retry_batches(call, [batch_id])[batch_id])


class TargetOptions(BodyOptions):
    target: int = Field(description="Up to 100,000,000; 0 removes the target.", examples=[500])


class TargetRecord(BaseModel):
    kind: str
    level: str
    target: int | None


@router.get("/stock", response_model=list_of("stock", CoveredLevel), tags=["stock"])
def show_stock(call: ThisCall) -> Json:
    """By kind and level."""
    return {"stock": stock.overview(call).levels}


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


class UseRecord(Record):
    purpose: Purpose
    name: str = Field(description="The publication, book, claim or file.")
    used_at: Moment
    reason: str | None = Field(description="Why an editor retired it.")


class FoundPuzzle(StoredRecord):
    use: UseRecord | None = Field(description="Null while the puzzle is unused.")


@router.get(
    "/puzzles", response_model=list_of("puzzles", FoundPuzzle, paged=True), tags=["puzzles"]
)
def list_puzzles(call: ThisCall, options: Annotated[PageOptions, Query()]) -> Json:
    """Search the unused puzzles, oldest first. This reserves none: only a claim does."""
    page, uses = stock.search(call, options.search(), options.limit, options.after)
    records = [each.as_dict() | {"use": uses.get(each.id)} for each in page.puzzles]
    return {"puzzles": records, "next_cursor": str(page.goes_on_after or "") or None}


class TracedPuzzle(FoundPuzzle):
    appearances: list[Json] = Field(
        description="Each has `publication`, `date`, `number`, `slot` and whether it is `coming`; "
        "or `book`, `number` and `page`; or `claim`; or the file that has it `elsewhere`."
    )


class TextOptions(BodyOptions):
    kind: str | None = None
    regions: str | None = None
    symbols: str | None = None

    def choices(self) -> ReadOptions:
        return ReadOptions(None, False, stated(self.kind, self.regions, self.symbols))


class TraceOptions(TextOptions):
    asked: str = Field(
        description="An id, a grid in any disguise, or a paper and an issue's number or date.",
        examples=["gazette 1204"],
    )


class RetireOptions(BodyOptions):
    ids: list[int]
    reason: str = ""


class ImportOptions(TextOptions):
    text: str = Field(description="The file, in any format of text that the command reads.")
    name: str = Field("the API", max_length=200, description="Kept as the puzzles' source.")
    published: bool = Field(description="Whether they were printed before.")
    reserve: bool = Field(False, description="Use them only where an editor puts them.")
    publication: str | None = Field(None, description="Dated and numbered rows become its past.")
    dry_run: bool = False


@router.get("/puzzles/{puzzle_id}", response_model=TracedPuzzle, tags=["puzzles"])
def show_puzzle(call: ThisCall, puzzle_id: int) -> Json:
    return tracing.look_up(call, puzzle_id).as_dict()


@router.post("/puzzles/trace", response_model=list_of("puzzles", TracedPuzzle), tags=["puzzles"])
def trace_puzzle(call: ThisCall, options: TraceOptions) -> Json:
    """As `gridpress puzzle show`. It changes nothing."""
    return {"puzzles": [x.as_dict() for x in tracing.trace(call, options.asked, options.choices())]}


@router.post("/puzzles/retire", tags=["puzzles"])
def retire_puzzles(call: ThisCall, options: RetireOptions) -> dict[str, list[int]]:
    """Take unused or reserved puzzles out of the stock for good. Safe to repeat."""
    return {"retired": tracing.retire(call, options.ids, options.reason)}


@router.post("/imports", tags=["puzzles"])
def import_text(call: ThisCall, options: ImportOptions) -> Json:
    """As `gridpress import --json`, with its `findings` in words. Safe to repeat."""
    content = io.BytesIO(options.text.encode(errors="replace"))
    items, tally = read_puzzles(content, options.name, options.choices()), imports.ImportTally()
    how = options.model_dump(include={"published", "reserve", "publication", "dry_run"})
    for outcome in (outcomes := list(imports.import_puzzles(call, items, **how, workers=1))):
        tally.count(outcome)
    findings = [str(outcome.problem) for outcome in outcomes if outcome.problem]
    return tally.as_dict() | {"dry_run": options.dry_run, "findings": findings}


@with_options()
class ClaimOptions(BodyOptions):
    name: str = Field(min_length=1, max_length=LONGEST_CLAIM_NAME, examples=["march"])
    limit: int | None = Field(None, ge=1, le=LARGEST_PAGE, description="Exactly so many.")
    mix: Mixed = None
    yes: bool = Field(False, description="With no `limit` or `mix`: take all that match.")
    batch: int | None = Field(None, ge=1, lt=2**31)


class ClaimRecord(BaseModel):
    name: str
    puzzles: list[StoredRecord]


class ClaimSummary(Record):
    name: str
    puzzles: int
    options: dict[str, Any] = Field(description="Those that it was made with.")
    created_at: Moment


@router.post("/claims", status_code=201, responses={200: {"model": ClaimRecord}}, tags=["puzzles"])
def claim_puzzles(call: ThisCall, options: ClaimOptions, response: Response) -> ClaimRecord:
    """Reserve puzzles for good, all or none. The same name gives them again, with status 200."""
    selection = Selection.parse(**options.model_dump(include={*OPTIONS, "batch"}))
    try:
        pack = Pack.parse(selection, options.limit, options.mix, options.name, yes=options.yes)
        made, held = exports.claim_records(call, pack, LARGEST_PAGE)
    except GridpressError as error:  # Elsewhere the option is called `claim`.
        error.problems = tuple(
            replace(each, path=("name",)) if each.path == ("claim",) else each
            for each in error.problems
        )
        raise
    response.status_code = 201 if made.new else 200
    return ClaimRecord(name=made.name, puzzles=held)


@with_options()
class ExportOptions(BodyOptions):
    format: str = Field(json_schema_extra={"enum": list(exports.FORMATS)})
    claim: str | None = Field(None, description="Its puzzles. A new name claims them.")
    limit: int | None = Field(None, ge=1, le=_MOST_IN_A_FILE)
    mix: Mixed = None
    batch: int | None = Field(None, ge=1, lt=2**31)
    symbols: str | None = None
    title: str | None = Field(None, description="For `pdf` and `opensudoku`.")
    paper: str | None = Field(None, description="This and the next two are for `pdf`.")
    per_page: int | None = None
    language: str | None = None


@router.post(
    "/exports",
    response_class=Response,
    responses={200: {"content": {"*/*": {}}}},
    tags=["puzzles"],
)
def export_file(call: ThisCall, options: ExportOptions) -> Response:
    """As `gridpress export`. A format with one puzzle to a file comes as a zip."""
    asked = options.model_dump(include={"format", "symbols", "claim", "limit", "mix"})
    asked["selection"] = options.model_dump(include={*OPTIONS, "batch"})
    asked["look"] = options.model_dump(include={"title", "paper", "per_page", "language"})
    return attachment(exports.export_file(call, asked, _MOST_IN_A_FILE))


@router.get("/claims", response_model=list_of("claims", ClaimSummary), tags=["puzzles"])
def list_claims(call: ThisCall) -> Json:
    """Oldest first."""
    return {"claims": exports.all_claims(call)}
