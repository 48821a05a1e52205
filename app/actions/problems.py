"""What needs somebody's attention now: the one list behind `status`, the alerts and the desk.

Alerts tell problems apart by their `path`, or else by their code, so the words may change freely.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

from sqlalchemy import Connection

from gridpress.errors import Problem
from gridpress.generating.reach import OutOfReachError, check_reach
from models.hold import current_hold
from models.pipeline.batches import batches_fallen_short
from models.pipeline.presence import live_processes, live_workers, proxy_problems
from models.pipeline.targets import get_targets
from models.publishing.publications import all_publications
from models.refusals import OnHoldError
from models.settings import Settings
from models.stock.selection import some_ids
from models.upkeep import Backup, all_backups, all_recipients
from publishing.calendar.approval import waiting_papers
from publishing.calendar.issues import DAY
from publishing.calendar.store import read_calendar
from publishing.delivery.plan import horizon
from publishing.delivery.status import DeliveryStatus
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot
from publishing.stock import best_first

FAILURES_SHOWN_FOR = timedelta(days=1)
_NOTICE_OF_LOW_STOCK = timedelta(days=14)
"""Before an issue is due, so that there is time to import more."""
_LITTLE_DISK = 10**9
_LONGEST_BACKUP = timedelta(hours=6)


def find_problems(
    connection: Connection, settings: Settings, now: datetime, deliveries: Iterable[DeliveryStatus]
) -> Iterator[Problem]:
    # On hold every delivery is behind, and for that one reason.
    if current_hold(connection):
        yield OnHoldError().problem
    else:
        yield from _of_deliveries(deliveries)
        yield from _of_the_stock(connection, now)
        yield from (x.as_problem() for x in waiting_papers(connection, now) if x.nearly_due)
    # Whoever runs no service has the commands start workers as they need them.
    standing = {each.role for each in live_processes(connection) if not each.temporary}
    is_served = bool(standing - {"worker"})
    if is_served and not live_workers(connection):
        yield Problem(
            "no_workers", "no worker is running, so no puzzle is made and no task is done"
        )
    backups = all_backups(connection)
    yield from _of_backups(backups, now, is_served=is_served)
    yield from _of_disks(settings, backups)
    for each in (each for each in all_recipients(connection, now) if each.error):
        values = {"name": each.name, "cause": each.error}
        words = "alerts do not reach {name}: {cause}"
        yield Problem("alerts_failing", words, values, ("alerts", each.id))
    yield from proxy_problems(connection)


def _of_deliveries(deliveries: Iterable[DeliveryStatus]) -> Iterator[Problem]:
    """Each refused file is a problem of its own, as each wants somebody to act."""
    for each in deliveries:
        path = "delivery", each.publication, each.destination or ""
        if each.problem and (each.stopped or not each.refused):
            yield replace(each.as_problem(), path=path)
        for name, why in each.refused.items():
            refusal = replace(each, problem=why, in_conflict=False)
            yield replace(refusal.as_problem(), path=(*path, name))


def _of_the_stock(connection: Connection, now: datetime) -> Iterator[Problem]:
    """Most puzzles are made as they are needed. Only those that cannot be made can run out."""
    short = [each.request for each in batches_fallen_short(connection, now - FAILURES_SHOWN_FOR)]
    targets = get_targets(connection)
    paused = {(x.kind, x.level) for x in targets if x.paused_until and x.paused_until > now}

    def is_scarce(slot: Slot) -> bool:
        with suppress(OutOfReachError):
            check_reach(request := slot.request())
            return request.options() in short or (slot.kind, slot.level) in paused
        return True

    needed: dict[Slot, list[tuple[date, str]]] = defaultdict(list)
    for row in all_publications(connection):
        with suppress(ValueError):  # Settings that cannot be read are a problem of its delivery.
            paper = Publication.model_validate(row.settings)
            today, last = paper.today(now), horizon(paper, now) + _NOTICE_OF_LOW_STOCK
            days = (today + ahead * DAY for ahead in range((last - today).days + 1))
            if scarce := set(filter(is_scarce, {x for day in days for x in paper.slots_on(day)})):
                calendar = read_calendar(connection, row.slug)
                for day in calendar.vacant(today, last):
                    for slot in (slot for slot in calendar.slots_on(day) if slot in scarce):
                        needed[slot.without_symbols()].append((day, row.slug))
    for slot, issues in needed.items():
        if (left := len(some_ids(connection, best_first(slot)[-1], len(issues)))) < len(issues):
            day, slug = sorted(issues)[left]
            words = (
                "the stock of {slot} runs out for the issue of {date} of {slug}, and the generator "
                "cannot make more; import some, or change the schedule"
            )
            values = {"slot": slot.describe(), "date": str(day), "slug": slug}
            yield Problem("low_stock", words, values, ("stock", slot.describe()))


def _of_backups(backups: list[Backup], now: datetime, *, is_served: bool) -> Iterator[Problem]:
    """The newest comes first. Those at the start that have not ended were killed, or hang."""
    ended = [each for each in backups if each.finished_at]
    unended = backups[: backups.index(ended[0])] if ended else backups
    cause = ended[0].error if ended else None
    if is_served and unended and now - unended[-1].started_at > _LONGEST_BACKUP:
        cause = f"none has ended since {unended[-1].started_at:%Y-%m-%d %H:%M} UTC"
    if cause:
        good = (f"{each.started_at:%Y-%m-%d %H:%M} UTC" for each in ended if each.is_good)
        values = {"place": backups[0].place, "cause": cause, "last": next(good, "never")}
        words = "the backup to {place} failed: {cause} (last success: {last})"
        yield Problem("backup_failed", words, values)


def _of_disks(settings: Settings, backups: list[Backup]) -> Iterator[Problem]:
    """Those of the embedded database and of the backups, if they are this machine's."""
    folders = [settings.home / "postgres", *(Path(each.file).parent for each in backups[:1])]
    needed, seen = _LITTLE_DISK + max((each.size or 0 for each in backups), default=0), set()
    for folder in folders:
        with suppress(OSError):
            disk, free = folder.stat().st_dev, shutil.disk_usage(folder).free
            if free < needed and disk not in seen:
                seen.add(disk)
                values = {"folder": str(folder), "free": free / 1e6}
                words = "the disk of {folder} has only {free:,.0f} MB free"
                yield Problem("low_disk", words, values, ("disk", str(folder)))
