"""Listing, adding and changing publications, with the keys of their files."""

import datetime
import re
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Header, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from app.actions import publications as actions
from app.actions.publications import try_destination
from app.actions.uploading import label_of
from app.web.api.editions import Slug
from app.web.api.records import Options
from app.web.changes import ThisCall
from app.web.pages import attachment
from app.web.site import ThisSite
from gridpress.errors import RequestError
from models.tasks.uploads import store_upload
from publishing.calendar.files import Resend

router = APIRouter(tags=["publications"])

_EXAMPLE = {"slug": "herald", "name": "Herald", "start": "2027-03-01", "week": {"mon": "easy"}}
_ONLY_TOLD = {
    *("issues", "assigned_through", "last_number", "skipped", "followers"),
    *("notes", "changed", "dry_run", "resend", "redrawn", "retired", "plan"),
}
"""What a record has besides the keys. It is passed over, so that a record can be sent back."""

Keys = Annotated[
    dict[str, Any], Body(description="The keys of a publication's file.", examples=[_EXAMPLE])
]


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


class Added(Publication):
    notes: list[str] = Field(description="Settings that have no effect, and the like.")


class Changed(Added):
    """After a dry run, the keys are still those that are stored."""

    changed: list[str] = Field(description="The keys that differ.")
    dry_run: bool
    resend: list[Resend] = Field(description="Files whose puzzle, answer or number differs.")
    redrawn: list[Resend] = Field(description="Other files from today on that differ, come or go.")
    retired: int = Field(description="How many puzzles are lost for good.")
    plan: str = Field(description="Send that of a dry run back, to do just this or nothing.")


class Upload(BaseModel):
    """Give all of this as a publication's `font`, `bold_font` or `logo`."""

    name: str
    upload: str


class Destination(Options):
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
def show_publication(call: ThisCall, response: Response, slug: Slug) -> Publication:
    """Its `ETag` is for the `If-Match` of a `PUT`."""
    return Publication(**_tagged(response, actions.show_publication(call, slug)))


@router.post("/publications", status_code=201, responses={200: {"model": Added}})
def add_paper(call: ThisCall, response: Response, keys: Keys) -> Added:
    """As `gridpress publication add`. The same keys again are a 200."""
    added = actions.add_publication(call, _keys_in(keys))
    response.status_code = 201 if added.is_new else 200
    response.headers["Location"] = f"/api/v1/publications/{added.paper.publication.slug}"
    return Added(**_tagged(response, added.paper), notes=list(map(str, added.notes)))


@router.put("/publications/{slug}")
def change_paper(
    call: ThisCall,
    response: Response,
    slug: Slug,
    keys: Keys,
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
) -> Changed:
    """As `gridpress publication update`: a key that is left out goes back to its default."""
    # A proxy that compresses makes a tag weak, which says nothing about the settings.
    versions = None if if_match in (None, "*") else re.findall(r"\w+", str(if_match))
    options = {"reassign_from": reassign_from, "dry_run": dry_run, "plan": plan}
    done = actions.change_publication(
        call, slug, _keys_in(keys), versions, force=force, confirmed=yes, **options
    )
    return Changed(**_tagged(response, done.paper), **done.update.as_dict(), dry_run=dry_run)


@router.get(
    "/publications/{slug}/settings.toml",
    response_class=Response,
    responses={200: {"content": {"application/toml": {}}}},
)
def download_settings(call: ThisCall, slug: Slug) -> Response:
    """The publication's file."""
    return attachment(actions.download_settings(call, slug))


@router.post(
    "/uploads",
    status_code=201,
    openapi_extra={"requestBody": {"content": {"application/octet-stream": {}}}},
)
async def upload_file(
    request: Request,
    site: ThisSite,
    name: Annotated[str, Query(max_length=200, examples=["logo.svg"])],
) -> Upload:
    """The body is a font or a logo. It is checked when a publication names it."""

    def store(content: bytes) -> str:
        with site.engine.begin() as connection:
            return store_upload(connection, content)

    if not (content := await request.body()):
        raise RequestError("the body is empty; send the file itself as the body")
    return Upload(name=label_of(name), upload=await run_in_threadpool(partial(store, content)))


@router.post("/destinations/test")
def try_out_destination(call: ThisCall, destination: Destination) -> Tested:
    """Log in, and write, read, replace and delete a file. No mail is sent."""
    given = destination.model_dump(include={"url", "secret"})
    return Tested(**try_destination(call, destination.publication, given)._asdict())


def _keys_in(body: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value for key, value in body.items() if value is not None and key not in _ONLY_TOLD
    }


def _tagged(response: Response, paper: actions.Described) -> dict[str, Any]:
    response.headers["ETag"] = f'"{paper.version}"'
    return paper.record
