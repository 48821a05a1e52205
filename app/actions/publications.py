"""Publications: listing, adding and changing them, from a file or by keys from the web."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection

from app.actions.call import Call, Caller, Permission, action
from app.actions.downloads import Download
from app.actions.previewing import Preview, preview_paper
from app.actions.uploading import checked, not_uploaded, uploaded
from gridpress.errors import Problem, RequestError, within
from models.database import snapshot
from models.pipeline.presence import service_is_running
from models.publishing.publications import FILE_KEYS, all_publications, own_files, set_put_away
from models.refusals import ConflictError, StaleError
from models.tasks import DESTINATION_TEST, add_task, delete_task, get_task
from publishing import papers
from publishing.calendar.issues import Calendar
from publishing.calendar.store import locked_calendar, read_calendar, read_calendars
from publishing.delivery.destinations import Trial
from publishing.delivery.status import delivery_status
from publishing.settings.addresses import Bounds, addresses_of, parse_deliver_to
from publishing.settings.file import PublicationFile, resolve
from publishing.settings.keys import FileType
from publishing.settings.publication import Publication

_TAKEN_UP_SECONDS = 10
_POLL_SECONDS = 0.1
_UNTESTED = "it was not tested, as the service that delivers is not running"


PaperSource = PublicationFile | Mapping[str, Any]
"""A file that the operator named, or keys from the web."""


@dataclass(frozen=True, slots=True)
class Described:
    publication: Publication
    record: dict[str, Any]
    """Its keys, and how far its issues are assigned."""
    version: str
    """It changes with the paper's settings, and not as its issues are assigned."""


@dataclass(frozen=True, slots=True)
class Addition:
    paper: Described
    is_new: bool
    """False if it was there already, and the same in every way."""
    first_issue: date
    notes: tuple[Problem, ...]


@dataclass(frozen=True, slots=True)
class Amendment:
    paper: Described
    """As it is stored, so after a dry run as it was."""
    wanted: Publication
    update: papers.Update


@action(Permission.READ_PAPERS)
def list_publications(call: Call) -> list[dict[str, Any]]:
    with snapshot(call.engine) as connection:
        calendars = read_calendars(connection)
    seen = ((each, p.slug) for each in calendars for p in each.papers if call.caller.sees(p.slug))
    return sorted((_describe(call.caller, *each).record for each in seen), key=itemgetter("slug"))


@action(Permission.READ_PAPERS)
def paper_names(call: Call) -> dict[str, str]:
    """By slug."""
    with snapshot(call.engine) as connection:
        seen = (row for row in all_publications(connection) if call.caller.sees(row.slug))
        return {row.slug: row.settings["name"] for row in seen}


@action(Permission.READ_STOCK)
def list_settings(call: Call) -> list[dict[str, Any]]:
    """Every paper's keys alone, which is far quicker than its calendar."""
    with snapshot(call.engine) as connection:
        return [row.settings for row in all_publications(connection)]


@action(Permission.READ_PAPERS)
def show_publication(call: Call, slug: str) -> Described:
    with snapshot(call.engine) as connection:
        return _describe(call.caller, read_calendar(connection, slug, whole=True), slug)


@action(Permission.CHANGE_PAPERS)
def download_settings(call: Call, slug: str) -> Download:
    return Download(f"{slug}.toml", show_publication(call, slug).publication.as_toml())


def _describe(caller: Caller, calendar: Calendar, slug: str) -> Described:
    """It names no paper that the caller cannot see."""
    paper = calendar.paper(slug)
    followers = (each.slug for each in calendar.papers if each.publication.follows == slug)
    record = paper.publication.as_dict() | {
        "follows": paper.publication.follows if caller.sees(calendar.leader.slug) else None,
        "credit": paper.publication.credit or None,
        "issues": len(paper.issues),
        "assigned_through": paper.reached,
        "last_number": calendar.number_of(paper, paper.issues[-1]) if paper.issues else None,
        "unapproved": sorted(paper.unapproved),
        "put_away": paper.put_away,
        "skipped": sorted(paper.withdrawn),
        "followers": list(filter(caller.sees, followers)),
    }
    return Described(paper.publication, record, str(paper.version))


@action(Permission.CHANGE_PAPERS)
def add_publication(call: Call, source: PaperSource, *, dry_run: bool = False) -> Addition:
    def work(connection: Connection) -> Addition:
        with connection.begin_nested() as trial:
            file = _read(call, connection, source)
            is_new = papers.add_publication(connection, file, call.now())
            calendar = read_calendar(connection, slug := file.publication.slug, whole=True)
            if dry_run:
                trial.rollback()
        first = calendar.first_issue(calendar.paper(slug))
        notes = (
            *papers.question_start(file.publication, call.now()),
            *papers.notes_on(calendar, slug),
        )
        return Addition(_describe(call.caller, calendar, slug), is_new, first, notes)

    return call.change(work)


@action(Permission.CHANGE_PAPERS)
def change_publication(
    call: Call,
    /,
    slug: str,
    source: PaperSource,
    versions: Collection[str] | None = None,
    **options: Any,
) -> Amendment:
    """Only if it is still at one of `versions`. The options are those of `update_publication`."""

    def work(connection: Connection) -> Amendment:
        version = locked_calendar(connection, slug).paper(slug).version
        if versions is not None and str(version) not in versions:
            raise StaleError(
                f"{slug} was changed after you read it, so nothing was done; read it again"
            )
        if isinstance(source, Mapping) and source.get("slug", slug) != slug:
            with within("slug"):
                raise RequestError(f"must stay {slug}; add a new publication for another")
        file = _read(call, connection, source, slug=slug)
        update = papers.update_publication(connection, file, call.now(), **options)
        paper = _describe(call.caller, read_calendar(connection, slug, whole=True), slug)
        return Amendment(paper, file.publication, update)

    return call.change(work)


@action(Permission.CHANGE_PAPERS)
def remove_publication(call: Call, slug: str) -> int:
    """For one that was added by mistake. Gives how many puzzles are retired with it."""
    return call.change(lambda connection: papers.remove_publication(connection, slug, call.now()))


@action(Permission.CHANGE_PAPERS)
def put_away(call: Call, slug: str, *, undo: bool = False) -> None:
    """Lists leave it out. Its archive, its invoices and its reprints stay as they are."""
    with call.engine.begin() as connection:
        publication = locked_calendar(connection, slug).paper(slug).publication
        if not undo and publication.today(call.now()) <= (publication.end or date.max):
            words = "{slug} has not ended; it can be put away once its {@end} is past"
            raise ConflictError(words, code="not_ended", slug=slug)
        set_put_away(connection, slug, not undo)


@action(Permission.CHANGE_PAPERS)
def preview_publication(call: Call, keys: Mapping[str, Any], day: str) -> Preview:
    with snapshot(call.engine) as connection:
        file = _read(call, connection, keys)
        return preview_paper(call.engine, connection, file, call.now(), day)


def _read(call: Call, connection: Connection, source: PaperSource, **fixed: str) -> PublicationFile:
    """Nothing on the server is opened by a name in keys from the web.

    A font or a logo is an upload, or else the name under which the paper has it already.
    """
    if isinstance(source, PublicationFile):
        return source
    keys, sent = {**source, **fixed}, {}
    for key in FILE_KEYS:
        if isinstance(keys.get(key), dict):
            with within(key):
                keys[key], sent[key] = uploaded(connection, keys[key])
    publication = Publication.read(keys)
    slug = publication.slug
    stored = next((row.settings for row in all_publications(connection) if row.slug == slug), {})

    def read(key: str, name: str, kind: FileType) -> bytes:
        if key in sent:
            return checked(kind.check, sent[key])
        if stored.get(key) != name:
            raise not_uploaded(name)
        return own_files(connection, slug)[key]

    return resolve(publication, Bounds.of(connection, call.settings, slug).place, read)


@action(Permission.CHANGE_PAPERS)
def try_destination(call: Call, slug: str | None, given: object) -> Trial:
    """Have the scheduler, which has the folders and the secrets, try all that delivery does."""
    if isinstance(given, list) or not (addresses := addresses_of(parse_deliver_to(given))):
        raise RequestError("give one folder or address to test")
    with call.engine.begin() as connection:
        place = Bounds.of(connection, call.settings, slug).place(addresses[0])
        if not service_is_running(connection):
            return Trial(_UNTESTED)
    written = {"url": str(place), "secret": place.secret} if place.secret else str(place)
    if (trial := await_trial(call, str(place), {"destination": written})).problem:
        return trial
    for each in delivery_status(call.engine, call.now(), [slug] if slug else (), see_folders=True):
        if each.destination == str(place) and (each.stopped or each.in_conflict or each.refused):
            return Trial(f"it can be reached, but delivery has stopped: {each.problem}", trial.can)
    return trial


def await_trial(call: Call, title: str, options: Mapping[str, object]) -> Trial:
    with call.engine.begin() as connection:
        task_id = add_task(connection, DESTINATION_TEST, title, options)
    asked_at = time.monotonic()
    try:
        while True:
            time.sleep(_POLL_SECONDS)
            with call.engine.connect() as connection:
                task = get_task(connection, task_id)
            waited = time.monotonic() - asked_at - _TAKEN_UP_SECONDS
            if task.finished_at:
                return Trial(**task.result) if task.result else Trial(task.reason)
            if task.status == "queued" and waited > 0:
                return Trial(_UNTESTED)
            if waited > call.settings.delivery_seconds:
                return Trial("it does not answer")
    finally:
        with call.engine.begin() as connection:
            delete_task(connection, task_id)
