"""Adding and changing a publication whose keys come from the web, and not from a file."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Engine

from app.actions.uploading import checked, not_uploaded, uploaded
from gridpress.errors import RequestError, within
from models.pipeline.presence import service_is_running
from models.publishing.publications import all_publications, fonts_of, logo_of, updates_of
from models.refusals import StaleError
from models.settings import Settings
from models.tasks.destination_tests import TAKEN_UP_WITHIN, ask_for_test, state_of_test
from publishing.calendar.files import Resend
from publishing.calendar.store import locked_calendar
from publishing.drawing.embedding import checked_font
from publishing.drawing.logo import logo_from
from publishing.papers import redrawn, update_publication
from publishing.settings.addresses import Confines, Written, addresses_of, parse_deliver_to
from publishing.settings.file import FILE_KEYS, PublicationFile, resolve
from publishing.settings.publication import Publication

_POLL_SECONDS = 0.1
_UNTESTED = "it was not tested, as the service that delivers is not running"


@dataclass(frozen=True, slots=True)
class Changed:
    changed: tuple[str, ...]
    """The keys that differ."""
    resend: tuple[Resend, ...]
    """The files whose puzzle, answer or number differs."""
    redrawn: tuple[Resend, ...]
    """The other files from today on that differ, come or go."""
    notes: tuple[str, ...]


def read_keys(
    connection: Connection, settings: Settings, keys: Mapping[str, Any]
) -> PublicationFile:
    """As `read_publication`, but nothing on the server is opened by a name in the keys.

    A font or a logo is an upload, or else the name under which the paper has it already.
    """
    keys, sent = dict(keys), {}
    for key in FILE_KEYS:
        if isinstance(keys.get(key), dict):
            with within(key):
                keys[key], sent[key] = uploaded(connection, keys[key])
    publication = Publication.read(keys)
    slug = publication.slug
    stored = next((row.settings for row in all_publications(connection) if row.slug == slug), {})

    def read(key: str, name: str) -> bytes:
        if key in sent:
            return checked(logo_from if key == "logo" else checked_font, sent[key])
        if stored.get(key) != name:
            raise not_uploaded(name)
        kept = (
            logo_of(connection, slug)
            if key == "logo"
            else fonts_of(connection, slug)[key == "bold_font"]
        )
        if kept is None:
            raise not_uploaded(name)
        return kept

    return resolve(publication, Confines.of(connection, settings, slug).place, read)


def change_publication(
    connection: Connection,
    settings: Settings,
    slug: str,
    keys: Mapping[str, Any],
    now: datetime,
    versions: Collection[str] | None,
    **options: Any,
) -> Changed:
    """Only if it is still at one of `versions`. The options are those of `update_publication`."""
    calendar = locked_calendar(connection, slug)
    if versions is not None and version_of(connection, slug) not in versions:
        raise StaleError(
            f"{slug} was changed after you read it, so nothing was done; read it again"
        )
    if keys.get("slug", slug) != slug:
        with within("slug"):
            raise RequestError(f"must stay {slug}; add a new publication for another")
    file = read_keys(connection, settings, {**keys, "slug": slug})
    trying: dict[str, Any] = options | {"dry_run": True}
    trial = update_publication(connection, file, now, **trying)
    listed = {name for each in trial.outcome.resend for name in each.files}
    others = [x for x in redrawn(connection, calendar, file, now) if listed.isdisjoint(x.files)]
    others.sort(key=lambda each: (each.date, each.slot))
    is_idle = options.get("dry_run") or not (trial.changed or options.get("reassign_from"))
    update = trial if is_idle else update_publication(connection, file, now, **options)
    return Changed(update.changed, update.outcome.resend, tuple(others), update.outcome.notes)


def version_of(connection: Connection, slug: str) -> str:
    """It changes with the paper's settings, and not as its issues are assigned."""
    return str(updates_of(connection, slug))


def try_destination(
    engine: Engine, settings: Settings, slug: str | None, given: object
) -> str | None:
    """Have the scheduler log in, and write and remove a file. Gives the problem, if any."""
    if isinstance(given, list) or not (addresses := addresses_of(parse_deliver_to(given))):
        raise RequestError("give one folder or address to test")
    with engine.begin() as connection:
        place = Confines.of(connection, settings, slug).place(addresses[0])
        if not service_is_running(connection):
            return _UNTESTED
        written: Written = (
            {"url": str(place), "secret": place.secret} if place.secret else str(place)
        )
        test_id, asked_at = ask_for_test(connection, written), time.monotonic()
    while True:
        time.sleep(_POLL_SECONDS)
        with engine.connect() as connection:
            status, problem = state_of_test(connection, test_id)
        waited = time.monotonic() - asked_at - TAKEN_UP_WITHIN.total_seconds()
        if status == "done":
            return problem
        if status == "asked" and waited > 0:
            return _UNTESTED
        if waited > settings.delivery_seconds:
            return "it does not answer"
