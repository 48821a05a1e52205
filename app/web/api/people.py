"""People, and the log of who did what."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from pydantic import Field

from app.actions import people
from app.actions.log import read_log
from app.web.api.records import (
    LARGEST_PAGE,
    USUAL_PAGE,
    BodyOptions,
    Cursor,
    Json,
    Moment,
    Record,
    list_of,
    with_fields_of,
)
from app.web.site import ThisCall, own_url
from models.log import LogEntry
from models.logins import UserRole

router = APIRouter(tags=["people"])


EmailPath = Annotated[str, Path(examples=["anna@example.com"])]


class Rights(BodyOptions):
    role: UserRole
    publications: list[str] | None = Field(None, description="The slugs to limit them to.")


class Invitation(Rights):
    email: str = Field(examples=["anna@example.com"])


class UserRecord(Record):
    email: str
    role: UserRole
    publications: list[str] | None
    has_password: bool
    created_at: Moment
    signed_in_at: Moment | None


class LinkedUser(UserRecord):
    link: str
    """It lets them set a password, once and within 7 days."""


class RemovedUser(UserRecord):
    tokens: list[str]
    """Those that they made, which work until they are revoked."""


@router.get("/users", response_model=list_of("users", UserRecord))
def list_users(call: ThisCall) -> Json:
    return {"users": people.list_users(call)}


@router.post("/users", status_code=201, response_model=LinkedUser)
def add_user(request: Request, call: ThisCall, body: Invitation) -> Json:
    slugs = body.publications or ()
    user, link = people.add_user(call, body.email, body.role, slugs, own_url(request))
    return user.as_dict() | {"link": link}


@router.post("/users/{email}/link", response_model=LinkedUser)
def link_user(request: Request, call: ThisCall, email: EmailPath) -> Json:
    """A new link, in place of any other. Their password holds until it is followed."""
    user, link = people.link_for(call, email, own_url(request))
    return user.as_dict() | {"link": link}


@router.put("/users/{email}", response_model=UserRecord)
def change_user(call: ThisCall, email: EmailPath, body: Rights) -> Json:
    """They keep their `publications` unless it is given. An empty list lifts the limit."""
    return people.change_user(call, email, body.role, body.publications).as_dict()


@router.delete("/users/{email}", response_model=RemovedUser)
def remove_user(call: ThisCall, email: EmailPath) -> Json:
    """It ends their sessions. The last admin cannot be removed."""
    return people.remove_user(call, email).as_dict() | {
        "tokens": people.tokens_made_by(call, email)
    }


@with_fields_of(LogEntry)
class LogRecord(Record):
    """`who` is a person's address, a token's name, the system's user, or `service`.

    What differs is under `old` and `new` in `detail`.
    """

    at: Moment


@router.get("/log", response_model=list_of("log", LogRecord, paged=True))
def list_log(
    call: ThisCall,
    publication: str | None = None,
    limit: Annotated[int, Query(ge=1, le=LARGEST_PAGE)] = USUAL_PAGE,
    cursor: Cursor = None,
) -> Json:
    """As `gridpress log`: newest first."""
    log, older = read_log(call, publication, limit, cursor)
    return {"log": log, "next_cursor": older}
