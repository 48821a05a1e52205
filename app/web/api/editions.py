"""Publications and their editions. A GET never assigns a puzzle."""

import datetime
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app.actions import issues as editions
from app.actions.issues import look_up_issue
from app.actions.publications import version_of
from app.web.api.records import LARGEST_PAGE, USUAL_PAGE, Clues, Moment, Options, StoredPuzzle
from app.web.changes import change_editions
from app.web.filters import Cursor
from app.web.guards.access import ThisCaller
from app.web.guards.own_papers import visible_change, visible_publication, visible_publications
from app.web.pages import MEDIA_TYPES, attachment
from app.web.site import Site, ThisSite
from gridpress.errors import RequestError
from models.database import snapshot
from models.publishing.editions import Action, changes_with_files
from publishing import papers
from publishing.calendar.files import Outcome, Resend, Role
from publishing.calendar.issues import Paper, day_range
from publishing.calendar.store import assign, read_calendar
from publishing.pages.downloads import edition_file, edition_records
from publishing.settings.values import FORMATS

router = APIRouter(prefix="/publications", tags=["publications"])

MOST_DAYS = 366

Slug = Annotated[str, Path(examples=["gazette"])]
Day = Annotated[str, Path(description="A date, `today` or `tomorrow`.", examples=["2027-03-01"])]
Issue = Annotated[str, Path(description="A date, or the issue's number.", examples=["2027-03-01"])]


class Publication(BaseModel, extra="allow"):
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
    publications: list[Publication]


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
    action: Action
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


class Change(BaseModel):
    publication: str | None = Field(
        description="The paper in which it was made, unless the token cannot see it."
    )
    action: Action
    date: datetime.date
    made_at: Moment
    resend: list[Resend]


class Changes(BaseModel):
    changes: list[Change]
    next_cursor: str | None


@router.get("")
def list_publications(site: ThisSite, caller: ThisCaller) -> Publications:
    with snapshot(site.engine) as connection:
        described = papers.list_publications(connection)
    return Publications(publications=visible_publications(caller, described))


@router.get("/{slug}")
def show_publication(
    site: ThisSite, caller: ThisCaller, response: Response, slug: Slug
) -> Publication:
    """Its `ETag` is for the `If-Match` of a `PUT`."""
    with snapshot(site.engine) as connection:
        described = papers.describe_publication(connection, slug)
        response.headers["ETag"] = etag(connection, slug)
    return Publication(**visible_publication(caller, described))


def etag(connection: Connection, slug: str) -> str:
    return f'"{version_of(connection, slug)}"'


@router.get("/{slug}/changes")
def list_changes(
    site: ThisSite,
    caller: ThisCaller,
    slug: Slug,
    limit: Annotated[int | None, Query(ge=1, le=LARGEST_PAGE)] = None,
    cursor: Cursor = None,
) -> Changes:
    """Every swap, skip and reassignment, newest first, with the files that it made out of date.

    They come all at once, unless `limit` or `cursor` is given.
    """
    size, before = (limit or USUAL_PAGE, int(cursor)) if cursor else (limit, None)
    with snapshot(site.engine) as connection:
        paper = read_calendar(connection, slug).paper(slug)
        found = changes_with_files(connection, paper.id, slug, size and size + 1, before)
    page = [visible_change(caller, each) for each in found[:size]]
    return Changes(
        changes=page, next_cursor=str(page[-1]["id"]) if len(page) < len(found) else None
    )


@router.get("/{slug}/editions")
def list_editions(site: ThisSite, slug: Slug, dates: Annotated[Dates, Query()]) -> Editions:
    """Those that are assigned between two dates."""
    with snapshot(site.engine) as connection:
        calendar = read_calendar(connection, slug)
        first, last = _span(site, calendar.paper(slug), dates)
        return Editions(editions=edition_records(connection, calendar, slug, first, last))


@router.post("/{slug}/editions")
def assign_editions(
    site: ThisSite, caller: ThisCaller, slug: Slug, options: AssignOptions
) -> Editions:
    """Assign every issue up to the last date, as `gridpress daily` does. Safe to repeat."""
    with snapshot(site.engine) as connection:
        first, last = _span(site, read_calendar(connection, slug).paper(slug), options)
    work = partial(assign, slug=slug, through=last, confirmed=options.yes)
    change_editions(site, partial(work, own=caller.papers))
    with snapshot(site.engine) as connection:
        calendar = read_calendar(connection, slug)
        return Editions(editions=edition_records(connection, calendar, slug, first, last))


def _span(site: Site, paper: Paper, dates: Dates) -> tuple[datetime.date, datetime.date]:
    first, last = day_range(paper.publication, dates.first, dates.last, site.now())
    if (last - first).days >= MOST_DAYS:
        raise RequestError(f"{first} to {last} is too long; ask for {MOST_DAYS} days at most")
    return first, last


@router.get(
    "/{slug}/editions/{date}.{format}",
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPES[extension]: {} for extension in FORMATS}}},
)
def download_edition(
    site: ThisSite,
    slug: Slug,
    date: Issue,
    format: Annotated[str, Path(json_schema_extra={"enum": list(FORMATS)})],
    slot: int = 1,
    role: Role = Role.PUZZLE,
) -> Response:
    """The very file that `gridpress daily` writes."""
    return attachment(edition_file(site.engine, slug, date, format, site.now(), slot, role))


@router.get("/{slug}/editions/{date}")
def show_issue(site: ThisSite, slug: Slug, date: Issue) -> IssueInFull:
    """As `gridpress edition show` gives it."""
    with snapshot(site.engine) as connection:
        return IssueInFull(editions=look_up_issue(connection, slug, date, site.now()))


@router.post("/{slug}/editions/{date}/swap")
def swap_edition(
    site: ThisSite, caller: ThisCaller, slug: Slug, date: Day, options: SwapOptions | None = None
) -> Outcome:
    """Retire a day's puzzle for good, and assign another."""
    given = options.model_dump() if options else {}
    work = partial(editions.swap, slug=slug, when=date, now=site.now(), **given)
    return change_editions(site, partial(work, own=caller.papers))


@router.post("/{slug}/editions/{date}/set")
def set_edition(site: ThisSite, slug: Slug, date: Day, options: SetOptions) -> Outcome:
    """Retire a day's puzzle for good, and put a chosen one in its place."""
    work = partial(editions.set_puzzle, slug=slug, when=date, now=site.now(), **dict(options))
    return change_editions(site, work)


@router.post("/{slug}/editions/{date}/skip")
def skip_issue(
    site: ThisSite, caller: ThisCaller, slug: Slug, date: Day, options: SkipOptions | None = None
) -> Outcome:
    """Withdraw an issue: numbers close up, and its answer moves on to the next."""
    given = options.model_dump() if options else {}
    work = partial(editions.skip, slug=slug, when=date, now=site.now(), **given)
    return change_editions(site, partial(work, own=caller.papers))
