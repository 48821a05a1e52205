"""Publications, by the keys of their files, and their issues."""

import datetime
import re
from typing import Annotated, Any

from fastapi import APIRouter, Body, Header, Path, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from app.actions import issues
from app.actions import publications as actions
from app.actions.downloads import download_page
from app.actions.uploading import keep_upload
from app.web.api.records import (
    LARGEST_PAGE,
    USUAL_PAGE,
    Clues,
    Cursor,
    Moment,
    Options,
    SlugPath,
    StoredPuzzle,
)
from app.web.changes import ThisCall
from app.web.pages import MEDIA_TYPES, attachment
from gridpress.errors import RequestError
from models.publishing.changes import ChangeKind
from publishing.calendar.files import Resend, Role
from publishing.settings.values import FORMATS

router = APIRouter(tags=["publications"])

_EXAMPLE = {"slug": "herald", "name": "Herald", "start": "2027-03-01", "week": {"mon": "easy"}}
_ONLY_TOLD = {
    *("issues", "assigned_through", "last_number", "skipped", "followers"),
    *("notes", "changed", "dry_run", "resend", "redrawn", "retired", "plan"),
}
"""What a record has besides the keys. It is passed over, so that a record can be sent back."""

KeysBody = Annotated[
    dict[str, Any], Body(description="The keys of a publication's file.", examples=[_EXAMPLE])
]


class PublicationRecord(BaseModel, extra="allow"):
    """Every key of the publication's file, and how far it is assigned."""

    slug: str
    name: str
    timezone: str
    public: bool
    start: datetime.date
    end: datetime.date | None
    follows: str | None
    issues: int
    assigned_through: datetime.date | None
    last_number: int | None
    skipped: list[datetime.date] = Field(description="By `edition skip`; the file's are in `skip`.")
    followers: list[str]


class Publications(BaseModel):
    publications: list[PublicationRecord]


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


class DestinationOptions(Options):
    url: str = Field(description="A folder or a URL.", examples=["outgoing"])
    secret: str | None = None
    publication: str | None = Field(None, description="Its own folders may be tested too.")


class Tested(BaseModel):
    problem: str | None = Field(description="Null if it works.")
    can: list[str] = Field(description="What the account was seen to do, in words.")


@router.get("/publications")
def list_publications(call: ThisCall) -> Publications:
    return Publications(publications=actions.list_publications(call))


@router.get("/publications/{slug}")
def show_publication(call: ThisCall, response: Response, slug: SlugPath) -> PublicationRecord:
    """Its `ETag` is for the `If-Match` of a `PUT`."""
    return PublicationRecord(**_tagged(response, actions.show_publication(call, slug)))


@router.post("/publications", status_code=201, responses={200: {"model": AddedPublication}})
def add_paper(call: ThisCall, response: Response, keys: KeysBody) -> AddedPublication:
    """As `gridpress publication add`. The same keys again are a 200."""
    added = actions.add_publication(call, _keys_in(keys))
    response.status_code = 201 if added.is_new else 200
    response.headers["Location"] = f"/api/v1/publications/{added.paper.publication.slug}"
    return AddedPublication(**_tagged(response, added.paper), notes=list(map(str, added.notes)))


@router.put("/publications/{slug}")
def change_paper(
    call: ThisCall,
    response: Response,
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
) -> ChangedPublication:
    """As `gridpress publication update`: a key that is left out goes back to its default."""
    # A proxy that compresses makes a tag weak, which says nothing about the settings.
    versions = None if if_match in (None, "*") else re.findall(r"\w+", str(if_match))
    options = {"reassign_from": reassign_from, "dry_run": dry_run, "plan": plan}
    done = actions.change_publication(
        call, slug, _keys_in(keys), versions, force=force, confirmed=yes, **options
    )
    return ChangedPublication(
        **_tagged(response, done.paper), **done.update.as_dict(), dry_run=dry_run
    )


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


def _keys_in(body: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value for key, value in body.items() if value is not None and key not in _ONLY_TOLD
    }


def _tagged(response: Response, paper: actions.Described) -> dict[str, Any]:
    response.headers["ETag"] = f'"{paper.version}"'
    return paper.record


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


class EditionRecord(StoredPuzzle):
    publication: str
    name: str
    date: datetime.date
    number: int
    slot: int
    level_name: str
    printed_symbols: list[str] | None = Field(description="What stands for 1, 2, 3 and so on.")
    answers: list[AnswerRecord] = Field(
        description="Those of the issue before, to print with this one."
    )


class Editions(BaseModel):
    editions: list[EditionRecord]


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
    swaps: list[Retired] = Field(description="The puzzles that once stood here.")


class IssueInFull(BaseModel):
    editions: list[EditionInFull]


class DateOptions(Options):
    first: str | None = Field(None, alias="from", description="By default today.")
    last: str | None = Field(None, alias="to", description="By default the first date.")


class AssignOptions(DateOptions):
    yes: bool = Field(False, description="Allow more than 400 issues to be assigned.")


class ChangeOptions(Options):
    force: bool = Field(False, description="Allow a change to today or earlier.")


class SwapOptions(ChangeOptions):
    slot: int = 1
    puzzle_id: int | None = Field(None, description="Swap only this one, so a retry is safe.")


class SetOptions(ChangeOptions):
    puzzle: int = Field(description="The id of an unused puzzle.")
    slot: int = 1


class SkipOptions(ChangeOptions):
    followers: bool = Field(False, description="Do the same in the papers that follow this one.")
    undo: bool = Field(False, description="Bring a skipped issue back.")


class OutcomeRecord(BaseModel):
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


class Changes(BaseModel):
    changes: list[ChangeRecord]
    next_cursor: str | None


@router.get("/publications/{slug}/changes")
def list_changes(
    call: ThisCall,
    slug: SlugPath,
    limit: Annotated[int | None, Query(ge=1, le=LARGEST_PAGE)] = None,
    cursor: Cursor = None,
) -> Changes:
    """Every change, newest first, with the files that it made out of date.

    They come all at once, unless `limit` or `cursor` is given.
    """
    size, before = (limit or USUAL_PAGE, int(cursor)) if cursor else (limit, None)
    found = issues.list_changes(call, slug, size and size + 1, before)
    page = found[:size]
    return Changes(
        changes=page, next_cursor=str(page[-1]["id"]) if len(page) < len(found) else None
    )


@router.get("/publications/{slug}/editions")
def list_editions(
    call: ThisCall, slug: SlugPath, dates: Annotated[DateOptions, Query()]
) -> Editions:
    """Those that are assigned between two dates."""
    return Editions(editions=issues.list_editions(call, slug, dates.first, dates.last))


@router.post("/publications/{slug}/editions")
def assign_editions(call: ThisCall, slug: SlugPath, options: AssignOptions) -> Editions:
    """Assign every issue up to the last date, as `gridpress daily` does. Safe to repeat."""
    first, last = issues.assign_issues(call, slug, options.first, options.last, yes=options.yes)
    return Editions(editions=issues.list_editions(call, slug, str(first), str(last)))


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


@router.get("/publications/{slug}/editions/{date}")
def show_issue(call: ThisCall, slug: SlugPath, date: IssuePath) -> IssueInFull:
    """As `gridpress edition show` gives it."""
    return IssueInFull(editions=issues.look_up_issue(call, slug, date))


@router.post("/publications/{slug}/editions/{date}/swap")
def swap_edition(
    call: ThisCall, slug: SlugPath, date: DayPath, options: SwapOptions | None = None
) -> OutcomeRecord:
    """Retire a day's puzzle for good, and assign another."""
    return OutcomeRecord(**issues.swap(call, slug, date, **dict(options or ())).as_dict())


@router.post("/publications/{slug}/editions/{date}/set")
def set_edition(
    call: ThisCall, slug: SlugPath, date: DayPath, options: SetOptions
) -> OutcomeRecord:
    """Retire a day's puzzle for good, and put a chosen one in its place."""
    return OutcomeRecord(**issues.set_puzzle(call, slug, date, **dict(options)).as_dict())


@router.post("/publications/{slug}/editions/{date}/skip")
def skip_issue(
    call: ThisCall, slug: SlugPath, date: DayPath, options: SkipOptions | None = None
) -> OutcomeRecord:
    """Withdraw an issue: numbers close up, and its answer moves on to the next."""
    return OutcomeRecord(**issues.skip(call, slug, date, **dict(options or ())).as_dict())
