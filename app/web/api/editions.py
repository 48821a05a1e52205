"""A publication's issues. A GET never assigns a puzzle."""

import datetime
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, Field

from app.actions import issues
from app.actions.downloads import download_page
from app.web.api.records import LARGEST_PAGE, USUAL_PAGE, Clues, Moment, Options, StoredPuzzle
from app.web.changes import ThisCall
from app.web.filters import Cursor
from app.web.pages import MEDIA_TYPES, attachment
from models.publishing.changes import ChangeKind
from publishing.calendar.files import Resend, Role
from publishing.settings.values import FORMATS

router = APIRouter(prefix="/publications", tags=["publications"])


Slug = Annotated[str, Path(examples=["gazette"])]
Day = Annotated[str, Path(description="A date, `today` or `tomorrow`.", examples=["2027-03-01"])]
Issue = Annotated[str, Path(description="A date, or the issue's number.", examples=["2027-03-01"])]


class Answer(Clues):
    number: int | None
    slot: int
    solution: str
    printed_symbols: list[str] | None


class Edition(StoredPuzzle):
    publication: str
    name: str
    date: datetime.date
    number: int
    slot: int
    level_name: str
    printed_symbols: list[str] | None = Field(description="What stands for 1, 2, 3 and so on.")
    answers: list[Answer] = Field(description="Those of the issue before, to print with this one.")


class Editions(BaseModel):
    editions: list[Edition]


class Retired(BaseModel, extra="allow"):
    id: int
    slot: int
    level: str
    puzzle: str
    action: ChangeKind
    retired_at: Moment


class EditionInFull(Edition):
    rules: str
    drawn: dict[str, str] = Field(description="The `puzzle` and `solution` as plain text.")
    answered_on: datetime.date | None
    swaps: list[Retired] = Field(description="The puzzles that once stood here.")


class IssueInFull(BaseModel):
    editions: list[EditionInFull]


class Dates(Options):
    first: str | None = Field(None, alias="from", description="By default today.")
    last: str | None = Field(None, alias="to", description="By default the first date.")


class AssignOptions(Dates):
    yes: bool = Field(False, description="Allow more than 400 issues to be assigned.")


class SwapOptions(Options):
    slot: int = 1
    puzzle_id: int | None = Field(None, description="Swap only this one, so a retry is safe.")
    force: bool = Field(False, description="Allow a change to today or earlier.")


class SetOptions(Options):
    puzzle: int = Field(description="The id of an unused puzzle.")
    slot: int = 1
    force: bool = Field(False, description="Allow a change to today or earlier.")


class SkipOptions(Options):
    followers: bool = Field(False, description="Do the same in the papers that follow this one.")
    undo: bool = Field(False, description="Bring a skipped issue back.")
    force: bool = Field(False, description="Allow a change to today or earlier.")


class Outcome(BaseModel):
    resend: list[Resend] = Field(description="The files that are now out of date.")
    notes: list[str]


class Change(BaseModel):
    publication: str | None = Field(
        description="The paper in which it was made, unless the token cannot see it."
    )
    action: ChangeKind
    date: datetime.date
    made_at: Moment
    resend: list[Resend]


class Changes(BaseModel):
    changes: list[Change]
    next_cursor: str | None


@router.get("/{slug}/changes")
def list_changes(
    call: ThisCall,
    slug: Slug,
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


@router.get("/{slug}/editions")
def list_editions(call: ThisCall, slug: Slug, dates: Annotated[Dates, Query()]) -> Editions:
    """Those that are assigned between two dates."""
    return Editions(editions=issues.list_editions(call, slug, dates.first, dates.last))


@router.post("/{slug}/editions")
def assign_editions(call: ThisCall, slug: Slug, options: AssignOptions) -> Editions:
    """Assign every issue up to the last date, as `gridpress daily` does. Safe to repeat."""
    first, last = issues.assign_issues(call, slug, options.first, options.last, yes=options.yes)
    return Editions(editions=issues.list_editions(call, slug, str(first), str(last)))


@router.get(
    "/{slug}/editions/{date}.{format}",
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPES[extension]: {} for extension in FORMATS}}},
)
def download_edition(
    call: ThisCall,
    slug: Slug,
    date: Issue,
    format: Annotated[str, Path(json_schema_extra={"enum": list(FORMATS)})],
    slot: int = 1,
    role: Role = Role.PUZZLE,
) -> Response:
    """The very file that `gridpress daily` writes."""
    return attachment(download_page(call, slug, date, format, slot, role))


@router.get("/{slug}/editions/{date}")
def show_issue(call: ThisCall, slug: Slug, date: Issue) -> IssueInFull:
    """As `gridpress edition show` gives it."""
    return IssueInFull(editions=issues.look_up_issue(call, slug, date))


@router.post("/{slug}/editions/{date}/swap")
def swap_edition(
    call: ThisCall, slug: Slug, date: Day, options: SwapOptions | None = None
) -> Outcome:
    """Retire a day's puzzle for good, and assign another."""
    return Outcome(**issues.swap(call, slug, date, **dict(options or ())).as_dict())


@router.post("/{slug}/editions/{date}/set")
def set_edition(call: ThisCall, slug: Slug, date: Day, options: SetOptions) -> Outcome:
    """Retire a day's puzzle for good, and put a chosen one in its place."""
    return Outcome(**issues.set_puzzle(call, slug, date, **dict(options)).as_dict())


@router.post("/{slug}/editions/{date}/skip")
def skip_issue(
    call: ThisCall, slug: Slug, date: Day, options: SkipOptions | None = None
) -> Outcome:
    """Withdraw an issue: numbers close up, and its answer moves on to the next."""
    return Outcome(**issues.skip(call, slug, date, **dict(options or ())).as_dict())
