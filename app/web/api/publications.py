"""Publications, by the keys of their files, and their issues."""

import datetime
import re
from typing import Annotated

from fastapi import APIRouter, Body, Header, Path, Query, Request, Response
from fastapi.encoders import jsonable_encoder
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, PlainValidator, TypeAdapter
from starlette.concurrency import run_in_threadpool

from app.actions import issues
from app.actions import publications as actions
from app.actions.downloads import download_page
from app.actions.uploading import keep_upload
from app.web.api.records import (
    LARGEST_PAGE,
    USUAL_PAGE,
    BodyOptions,
    Clues,
    Cursor,
    Json,
    Moment,
    Record,
    SlugPath,
    StoredRecord,
    extended,
    left_out_if_none,
    list_of,
)
from app.web.pages import MEDIA_TYPES, attachment
from app.web.site import ThisCall
from gridpress.errors import RequestError
from models.publishing.changes import ChangeKind
from models.publishing.publications import FILE_KEYS
from publishing.calendar.changes import Outcome, Resend
from publishing.calendar.files import Role
from publishing.settings.publication import Publication
from publishing.settings.values import FORMATS

router = APIRouter(tags=["publications"])

_EXAMPLE = {"slug": "herald", "name": "Herald", "start": "2027-03-01", "week": {"mon": "easy"}}


class PublicationRecord(Publication):
    """Every key of the publication's file, and how far it is assigned."""

    credit: str | None  # type: ignore[assignment]
    issues: int
    assigned_through: datetime.date | None
    last_number: int | None
    unapproved: list[datetime.date] = Field(description="The issues that wait for approval.")
    put_away: bool
    skipped: list[datetime.date] = Field(description="By `edition skip`; the file's are in `skip`.")
    followers: list[str]


class AddedPublication(PublicationRecord):
    notes: list[str] = Field(description="Settings that have no effect, and the like.")


class ChangedPublication(AddedPublication):
    """After a dry run, the keys are still those that are stored."""

    changed: list[str] = Field(description="The keys that differ.")
    dry_run: bool
    resend: list[Resend] = Field(description="Files whose puzzle, answer or number differs.")
    redrawn: list[Resend] = Field(description="Other files from today on that differ, come or go.")
    retired: int = Field(description="How many puzzles are lost for good.")
    plan: str = Field(description="Send that of a dry run back, to do just this or nothing.")


class UploadRecord(BaseModel):
    """Give all of this as a publication's `font`, `bold_font` or `logo`."""

    name: str
    upload: str


def _keys_in(body: object) -> Json:
    """What a record has besides the keys is passed over, so that a record can be sent back.

    The action checks the rest, and words what is wrong with them as it does for a file.
    """
    only_told = ChangedPublication.model_fields.keys() - Publication.model_fields.keys()
    given = TypeAdapter(Json).validate_python(body).items()
    return {key: value for key, value in given if value is not None and key not in only_told}


_KEYS = extended(Publication, dict.fromkeys(FILE_KEYS, (UploadRecord | str | None, None)))
KeysBody = Annotated[
    Json, PlainValidator(_keys_in, json_schema_input_type=_KEYS), Body(examples=[_EXAMPLE])
]


class DestinationOptions(BodyOptions):
    url: str = Field(description="A folder or a URL.", examples=["outgoing"])
    secret: str | None = None
    publication: str | None = Field(None, description="Its own folders may be tested too.")


class Tested(BaseModel):
    problem: str | None = Field(description="Null if it works.")
    can: list[str] = Field(description="What the account was seen to do, in words.")


@router.get("/publications", response_model=list_of("publications", PublicationRecord))
def list_publications(call: ThisCall) -> Response:
    return JSONResponse(jsonable_encoder({"publications": actions.list_publications(call)}))


@router.get("/publications/{slug}", response_model=PublicationRecord)
def show_publication(call: ThisCall, slug: SlugPath) -> Response:
    """Its `ETag` is for the `If-Match` of a `PUT`."""
    return _answer(actions.show_publication(call, slug))


@router.post(
    "/publications",
    status_code=201,
    response_model=AddedPublication,
    responses={200: {"model": AddedPublication}},
)
def add_paper(call: ThisCall, keys: KeysBody) -> Response:
    """As `gridpress publication add`. The same keys again are a 200."""
    added = actions.add_publication(call, keys)
    response = _answer(added.paper, 201 if added.is_new else 200, notes=list(map(str, added.notes)))
    response.headers["Location"] = f"/api/v1/publications/{added.paper.publication.slug}"
    return response


@router.put("/publications/{slug}", response_model=ChangedPublication)
def change_paper(
    call: ThisCall,
    slug: SlugPath,
    keys: KeysBody,
    if_match: Annotated[str | None, Header(description="The `ETag` that was read.")] = None,
    reassign_from: Annotated[
        str | None, Query(description="Apply the schedule to assigned dates from this one on.")
    ] = None,
    dry_run: Annotated[bool, Query(description="Only tell what would change.")] = False,
    plan: Annotated[
        str | None, Query(description="That of a dry run, which must still hold.")
    ] = None,
    force: Annotated[bool, Query(description="Allow a change to today or earlier.")] = False,
    yes: Annotated[bool, Query(description="Allow more than 400 issues to be assigned.")] = False,
) -> Response:
    """As `gridpress publication update`: a key that is left out goes back to its default."""
    # A proxy that compresses makes a tag weak, which says nothing about the settings.
    versions = None if if_match in (None, "*") else re.findall(r"\w+", str(if_match))
    options = {"reassign_from": reassign_from, "dry_run": dry_run, "plan": plan}
    done = actions.change_publication(
        call, slug, keys, versions, force=force, confirmed=yes, **options
    )
    told = {k: v for k, v in done.update.as_dict().items() if k in ChangedPublication.model_fields}
    return _answer(done.paper, dry_run=dry_run, **told)


@router.delete("/publications/{slug}", status_code=204)
def remove_paper(call: ThisCall, slug: SlugPath) -> None:
    """Only while nothing of it has gone out. The puzzles that it was assigned are retired."""
    actions.remove_publication(call, slug)


class PutAwayOptions(BodyOptions):
    undo: bool = Field(False, description="List it again.")


@router.post("/publications/{slug}/put-away", status_code=204)
def put_paper_away(call: ThisCall, slug: SlugPath, options: PutAwayOptions | None = None) -> None:
    """Leave a paper that has ended out of the desk's and the command's lists."""
    actions.put_away(call, slug, undo=bool(options and options.undo))


@router.get(
    "/publications/{slug}/settings.toml",
    response_class=Response,
    responses={200: {"content": {"application/toml": {}}}},
)
def download_settings(call: ThisCall, slug: SlugPath) -> Response:
    """The publication's file."""
    return attachment(actions.download_settings(call, slug))


@router.post(
    "/uploads",
    status_code=201,
    openapi_extra={"requestBody": {"content": {"application/octet-stream": {}}}},
)
async def upload_file(
    request: Request,
    call: ThisCall,
    name: Annotated[str, Query(max_length=200, examples=["logo.svg"])],
) -> UploadRecord:
    """The body is a font or a logo. It is checked when a publication names it."""
    if not (content := await request.body()):
        raise RequestError("the body is empty; send the file itself as the body")
    return UploadRecord(**await run_in_threadpool(keep_upload, call, name, content))


@router.post("/destinations/test")
def try_out_destination(call: ThisCall, destination: DestinationOptions) -> Tested:
    """Log in, and write, read, replace and delete a file. No mail is sent."""
    given = destination.model_dump(include={"url", "secret"})
    return Tested(**actions.try_destination(call, destination.publication, given)._asdict())


def _answer(paper: actions.Described, status: int = 200, **more: object) -> Response:
    """A limited token is not told of a leader, so its record would not pass for a paper's keys."""
    record = jsonable_encoder(paper.record | more)
    return JSONResponse(record, status, {"ETag": f'"{paper.version}"'})


# Issues. A GET never assigns a puzzle.

DayPath = Annotated[
    str, Path(description="A date, `today` or `tomorrow`.", examples=["2027-03-01"])
]
IssuePath = Annotated[
    str, Path(description="A date, or the issue's number.", examples=["2027-03-01"])
]


class AnswerRecord(Clues):
    number: int | None
    slot: int
    solution: str
    printed_symbols: list[str] | None
    word: str | None = left_out_if_none()
    prize_cells: list[int] | None = left_out_if_none()


class EditionRecord(StoredRecord):
    publication: str
    name: str
    date: datetime.date
    number: int
    slot: int
    level_name: str
    printed_symbols: list[str] | None = Field(description="What stands for 1, 2, 3 and so on.")
    word: str | None = left_out_if_none("What a row or a diagonal of the answer spells.")
    prize_cells: list[int] | None = left_out_if_none("Those shaded for a competition.")
    answers: list[AnswerRecord] = Field(
        description="Those of the issue before, to print with this one."
    )


class Retired(BaseModel, extra="allow"):
    id: int
    slot: int
    level: str
    puzzle: str
    action: ChangeKind
    retired_at: Moment


class EditionInFull(EditionRecord):
    rules: str
    drawn: dict[str, str] = Field(description="The `puzzle` and `solution` as plain text.")
    answered_on: datetime.date | None
    awaits_approval: bool
    swaps: list[Retired] = Field(description="The puzzles that once stood here.")


class DateOptions(BodyOptions):
    first: str | None = Field(None, alias="from", description="By default today.")
    last: str | None = Field(None, alias="to", description="By default the first date.")


class Approved(BaseModel):
    approved: list[datetime.date] = Field(description="The issues that were waiting.")


class AssignOptions(DateOptions):
    yes: bool = Field(False, description="Allow more than 400 issues to be assigned.")


class ChangeOptions(BodyOptions):
    force: bool = Field(False, description="Allow a change to today or earlier.")


class SwapOptions(ChangeOptions):
    slot: int = 1
    puzzle_id: int | None = Field(None, description="Swap only this one, so a retry is safe.")


class SetOptions(ChangeOptions):
    puzzle: int = Field(description="The id of an unused puzzle.")
    slot: int = 1
    any_kind: bool = Field(False, description="Even if the slot is laid out for another kind.")


class SkipOptions(ChangeOptions):
    followers: bool = Field(False, description="Do the same in the papers that follow this one.")
    undo: bool = Field(False, description="Bring a skipped issue back.")


class OutcomeRecord(Record):
    resend: list[Resend] = Field(description="The files that are now out of date.")
    notes: list[str]


class ChangeRecord(BaseModel):
    publication: str | None = Field(
        description="The paper in which it was made, unless the token cannot see it."
    )
    action: ChangeKind
    date: datetime.date
    made_at: Moment
    resend: list[Resend]


_EDITIONS = list_of("editions", EditionRecord)


@router.get(
    "/publications/{slug}/changes", response_model=list_of("changes", ChangeRecord, paged=True)
)
def list_changes(
    call: ThisCall,
    slug: SlugPath,
    limit: Annotated[int | None, Query(ge=1, le=LARGEST_PAGE)] = None,
    cursor: Cursor = None,
) -> Json:
    """Every change, newest first, with the files that it made out of date.

    They come all at once, unless `limit` or `cursor` is given.
    """
    size, before = (limit or USUAL_PAGE, int(cursor)) if cursor else (limit, None)
    found = issues.list_changes(call, slug, size and size + 1, before)
    page = found[:size]
    following = str(page[-1]["id"]) if len(page) < len(found) else None
    return {"changes": page, "next_cursor": following}


@router.get("/publications/{slug}/editions", response_model=_EDITIONS)
def list_editions(call: ThisCall, slug: SlugPath, dates: Annotated[DateOptions, Query()]) -> Json:
    """Those that are assigned between two dates."""
    return {"editions": issues.list_editions(call, slug, dates.first, dates.last)}


@router.post("/publications/{slug}/editions", response_model=_EDITIONS)
def assign_editions(call: ThisCall, slug: SlugPath, options: AssignOptions) -> Json:
    """Assign every issue up to the last date, as `gridpress daily` does. Safe to repeat."""
    first, last = issues.assign_issues(call, slug, options.first, options.last, yes=options.yes)
    return {"editions": issues.list_editions(call, slug, str(first), str(last))}


@router.post("/publications/{slug}/approve")
def approve_issues(call: ThisCall, slug: SlugPath, options: DateOptions) -> Approved:
    """As `gridpress edition approve`. Safe to repeat."""
    return Approved(approved=issues.approve(call, slug, options.first, options.last))


@router.get(
    "/publications/{slug}/editions/{date}.{format}",
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPES[extension]: {} for extension in FORMATS}}},
)
def download_edition(
    call: ThisCall,
    slug: SlugPath,
    date: IssuePath,
    format: Annotated[str, Path(json_schema_extra={"enum": list(FORMATS)})],
    slot: int = 1,
    role: Role = Role.PUZZLE,
) -> Response:
    """The very file that `gridpress daily` writes."""
    return attachment(download_page(call, slug, date, format, slot, role))


@router.get(
    "/publications/{slug}/editions/{date}", response_model=list_of("editions", EditionInFull)
)
def show_issue(call: ThisCall, slug: SlugPath, date: IssuePath) -> Json:
    """As `gridpress edition show` gives it."""
    return {"editions": issues.look_up_issue(call, slug, date)}


@router.post("/publications/{slug}/editions/{date}/swap", response_model=OutcomeRecord)
def swap_edition(
    call: ThisCall, slug: SlugPath, date: DayPath, options: SwapOptions | None = None
) -> Outcome:
    """Retire a day's puzzle for good, and assign another."""
    return issues.swap(call, slug, date, **dict(options or ()))


@router.post("/publications/{slug}/editions/{date}/set", response_model=OutcomeRecord)
def set_edition(call: ThisCall, slug: SlugPath, date: DayPath, options: SetOptions) -> Outcome:
    """Retire a day's puzzle for good, and put a chosen one in its place."""
    return issues.set_puzzle(call, slug, date, **dict(options))


@router.post("/publications/{slug}/editions/{date}/skip", response_model=OutcomeRecord)
def skip_issue(
    call: ThisCall, slug: SlugPath, date: DayPath, options: SkipOptions | None = None
) -> Outcome:
    """Withdraw an issue: numbers close up, and its answer moves on to the next."""
    return issues.skip(call, slug, date, **dict(options or ()))
