"""What is done for a paper with nobody there: assigning what is due, and sending it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime

from sqlalchemy import Engine

from models.database import snapshot
from models.publishing.deliveries import StoredDestination, update_destination
from publishing.calendar.store import assign, read_calendar
from publishing.delivery.destinations import Destination
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.folders import folder_reconciler
from publishing.delivery.ledger import Begin, Ledger
from publishing.delivery.manifest import MANIFEST
from publishing.delivery.plan import File, Plan, horizon
from publishing.delivery.reconciling import Reconciler, Sent
from publishing.delivery.watch import Watch
from publishing.settings.publication import Publication
from publishing.stock.taking import ShortfallError


def assign_ahead(engine: Engine, publication: Publication, now: datetime) -> None:
    """Assign the issues that are due. Before a ShortfallError, as many as the stock allows."""
    slug, last = publication.slug, horizon(publication, now)
    with snapshot(engine) as connection:
        calendar = read_calendar(connection, slug)
    if not (due := list(calendar.upcoming(calendar.paper(slug), last))):
        return

    def assign_through(day: date) -> None:
        with engine.begin() as connection:
            assign(connection, slug, day)

    try:
        assign_through(last)
    except ShortfallError:
        with suppress(ShortfallError):
            for day in due:
                assign_through(day)
        # This raises again, with just what is missing now.
        assign_through(last)


def send_due(
    engine: Engine,
    begin: Begin,
    slug: str,
    stored: StoredDestination,
    destination: Destination,
    watch: Watch,
    now: datetime,
) -> Iterator[Sent]:
    """Send the assigned issues that are due and missing, and mend those that have changed."""
    if not isinstance(destination, Folder):
        with watch.own_work(), snapshot(engine) as connection:
            plan, ledger = Plan(connection, slug), Ledger(begin, stored)
        reconciler = Reconciler(engine, plan, ledger, destination, watch)
        if stored.delivered_at is None:
            # A wrong password should show today, not on the eve of the first issue.
            reconciler.connect()
        due = plan.due(reconciler.held.values(), stored.since or date.max, now)
        yield from _send(reconciler, due)
        if stored.in_doubt:
            with begin() as connection:
                update_destination(connection, stored.id, in_doubt=[])
        return
    with destination.locked(watch):
        with folder_reconciler(engine, begin, slug, stored, destination, watch) as reconciler:
            plan, held = reconciler.plan, reconciler.held.values()
            due = plan.due(held, min((each.date for each in held), default=date.max), now)
            yield from _send(reconciler, due)
        kept = [file.name for file in plan.due((), date.max, now)]
        # One that was taken away just now matches no later glance, and so is written again.
        left_as = dict.fromkeys(kept, "gone") | destination.glance([MANIFEST, *kept])
    with begin() as connection:
        update_destination(connection, stored.id, left_as=left_as)


def _send(reconciler: Reconciler, due: Iterable[File]) -> Iterator[Sent]:
    return reconciler.carry_out(reconciler.still_to_do(reconciler.work_for(due)))
