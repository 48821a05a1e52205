"""Adding, updating and describing publications.

Each function that writes works within the caller's transaction, to be rolled back if it raises.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from gridpress.errors import RequestError, within
from models.publishing.editions import Action
from models.publishing.publications import all_publications, fonts_of, logo_of, store_publication
from models.refusals import NameTakenError, NotFoundError
from models.stock.puzzles import ids_by_fingerprint, store_puzzles
from models.stock.uses import Purpose, mark_used
from publishing.calendar.files import (
    Outcome,
    Page,
    Place,
    Resend,
    Role,
    compare,
    pages_of,
    refuse_past,
)
from publishing.calendar.issues import DAY, Calendar, Edition, Paper, day_in_run
from publishing.calendar.store import (
    followers_of,
    locked_calendar,
    note_change,
    read_calendar,
    read_calendars,
    refuse_too_many,
    save,
)
from publishing.drawing.fonts import own_typeface
from publishing.drawing.logo import own_logo
from publishing.pages.artwork import Artwork, artwork_for
from publishing.pages.legibility import check_legibility
from publishing.settings.file import PublicationFile
from publishing.settings.keys import located
from publishing.settings.publication import Publication
from publishing.settings.schedule import names_of
from publishing.settings.values import check_names_differ, name_of_issue


@dataclass(frozen=True, slots=True)
class Update:
    changed: tuple[str, ...]
    """The keys that differ."""
    outcome: Outcome


@located()
def add_publication(connection: Connection, file: PublicationFile) -> bool:
    """False if it exists already, and is the same in every way."""
    publication = file.publication
    calendar = _calendar_to_join(connection, publication)
    check_file_names(connection, publication, calendar)
    typeface = own_typeface(file.font, file.bold_font)
    check_legibility(publication, typeface, own_logo(file.logo), calendar)
    if _store(connection, file, calendar, replace=False):
        return True
    stored = locked_calendar(connection, publication.slug).paper(publication.slug).publication
    if _changed_keys(connection, stored, file):
        raise NameTakenError(
            "{slug} exists already", code="slug_taken", at="slug", slug=publication.slug
        )
    return False


@located()
def update_publication(
    connection: Connection,
    file: PublicationFile,
    now: datetime,
    *,
    reassign_from: str | date | None = None,
    force: bool = False,
    confirmed: bool = False,
    dry_run: bool = False,
) -> Update:
    new = file.publication
    before = locked_calendar(connection, new.slug)
    old = before.paper(new.slug)
    after = before.copy()
    paper = after.paper(new.slug)
    paper.publication = new
    earliest = min(old.publication, new, key=lambda each: each.start)
    since = None if reassign_from is None else day_in_run(earliest, reassign_from, now)
    _refuse_rewriting_history(before, old, new, since)
    moves = new.follows != old.publication.follows
    joined = _calendar_to_join(connection, new) if moves else after
    _check_type(connection, file, joined)
    if since:
        after.reassign(paper, since)
    check_file_names(connection, new, joined)

    def vet(force: bool, confirmed: bool) -> tuple[Resend, ...]:
        if since:
            refuse_past(paper, since, now, force)
        refuse_too_many(before, after, confirmed)
        return compare(before, after, now, force)

    notes = [*_unapplied(after, paper, now), *_revived(before, after, now)]
    notes += cautions(_with(joined, paper) if moves else after, new.slug, now)
    try:
        resend = vet(force, confirmed)
    except RequestError as refusal:
        if not dry_run:
            raise
        resend = vet(force=True, confirmed=True)
        notes.append(f"without `dry_run` this would be refused: {refusal}")
    update = Update(_changed_keys(connection, old.publication, file), Outcome(resend, tuple(notes)))
    if dry_run:
        return update
    _store(connection, file, joined, replace=True)
    if paper.issues and new.previous != old.publication.previous:
        note_change(connection, paper, Action.CORRECTION, paper.issues[0], resend)
    if since:
        change = note_change(connection, paper, Action.REASSIGN, since, resend)
        save(connection, before, after, change)
    return update


def cautions_about(connection: Connection, slug: str, now: datetime) -> tuple[str, ...]:
    """To be told after `add_publication`. An update has them among its notes."""
    return tuple(cautions(read_calendar(connection, slug), slug, now))


def first_issue(connection: Connection, slug: str) -> date:
    """Its `start`, unless the schedule has nothing on that day."""
    calendar = read_calendar(connection, slug)
    paper = calendar.paper(slug)
    return calendar.next_issue(paper, paper.publication.start - DAY) or paper.publication.start


def describe_publication(connection: Connection, slug: str) -> dict[str, Any]:
    """Its keys, and how far its issues are assigned."""
    paper = read_calendar(connection, slug).paper(slug)
    return _description(paper, followers_of(connection, paper))


def list_publications(connection: Connection) -> list[dict[str, Any]]:
    described = [
        _description(paper, [each.publication for each in calendar.papers])
        for calendar in read_calendars(connection)
        for paper in calendar.papers
    ]
    return sorted(described, key=lambda each: each["slug"])


def _description(paper: Paper, family: list[Publication]) -> dict[str, Any]:
    last = paper.issues[-1] if paper.issues else None
    return paper.publication.as_dict() | {
        "credit": paper.publication.credit or None,
        "issues": len(paper.issues),
        "assigned_through": paper.reached,
        "last_number": last and paper.number_of(last),
        "skipped": sorted(paper.withdrawn),
        "followers": [each.slug for each in family if each.follows == paper.slug],
    }


def _calendar_to_join(connection: Connection, publication: Publication) -> Calendar:
    if publication.follows is None:
        return Calendar([Paper(0, publication)])
    try:
        with within("follows"):
            calendar = locked_calendar(connection, publication.follows)
    except NotFoundError as error:
        raise RequestError.of(*error.problems) from None
    if calendar.leader.slug != publication.follows:
        raise RequestError(
            f"{publication.follows} is a follower itself; follow {calendar.leader.slug}",
            at="follows",
        )
    return calendar


def _with(joined: Calendar, paper: Paper) -> Calendar:
    return Calendar([joined.leader, paper], joined.days) if paper.publication.follows else joined


def _store(
    connection: Connection, file: PublicationFile, calendar: Calendar, *, replace: bool
) -> bool:
    publication = file.publication
    # The former supplier's puzzles have been in print, so they must never be assigned.
    printed = [each.graded() for each in publication.previous]
    if printed:
        store_puzzles(connection, printed)
        ids = ids_by_fingerprint(connection, (puzzle.fingerprint for puzzle in printed))
        mark_used(connection, ids.values(), Purpose.PUBLISHED, publication.slug)
    leader_id = calendar.leader.id if publication.follows else None
    fonts = file.font, file.bold_font
    return store_publication(
        connection,
        publication.slug,
        leader_id,
        publication.as_dict(),
        fonts,
        file.logo,
        replace=replace,
    )


def _check_type(connection: Connection, file: PublicationFile, calendar: Calendar) -> None:
    """A leader's symbols are set in its followers' fonts too."""
    typeface = own_typeface(file.font, file.bold_font)
    check_legibility(file.publication, typeface, own_logo(file.logo), calendar)
    for paper in calendar.papers:
        if paper.publication.follows == file.publication.slug:
            typeface = own_typeface(*fonts_of(connection, paper.slug))
            logo = own_logo(logo_of(connection, paper.slug))
            check_legibility(paper.publication, typeface, logo, calendar)


def _refuse_rewriting_history(
    calendar: Calendar, paper: Paper, new: Publication, since: date | None
) -> None:
    old = paper.publication
    leads = paper is calendar.leader and (len(calendar.papers) > 1 or calendar.days)
    if new.follows != old.follows and (paper.reached or leads):
        raise RequestError(
            "cannot change, as {slug} has issues or followers; give it an {@end}, and "
            "add a new publication that takes over with {@first_number} and {@previous}",
            code="follows_fixed",
            at="follows",
            slug=new.slug,
        )
    if paper.reached is None:
        return
    first = min(old.start, new.start)
    for key in ("start", "first_number"):
        if getattr(old, key) != getattr(new, key) and (since is None or since > first):
            raise RequestError(
                "changing it would renumber the issues that are assigned",
                code="renumbers",
                at=key,
                advice="keep {old}, or set {@reassign_from} to {first}",
                old=getattr(old, key),
                first=first,
            )


def _changed_keys(
    connection: Connection, old: Publication, file: PublicationFile
) -> tuple[str, ...]:
    font, bold_font = fonts_of(connection, old.slug)
    other_data = {"font": font != file.font, "bold_font": bold_font != file.bold_font}
    other_data["logo"] = logo_of(connection, old.slug) != file.logo
    new = file.publication.as_dict()
    return tuple(k for k, value in old.as_dict().items() if value != new[k] or other_data.get(k))


def _unapplied(calendar: Calendar, paper: Paper, now: datetime) -> Iterator[str]:
    """A warning if coming dates were assigned by another schedule than the file has now."""
    afresh = Calendar([Paper(p.id, p.publication, withdrawn=p.withdrawn) for p in calendar.papers])
    afresh.assign(afresh.paper(paper.slug), paper.reached or date.min)
    today = paper.publication.today(now)
    actual, planned = (
        {
            day: [edition.wanted for edition in each.days[day]]
            for day in each.paper(paper.slug).issues
            if day >= today
        }
        for each in (calendar, afresh)
    )
    if stale := sorted(day for day in actual | planned if actual.get(day) != planned.get(day)):
        yield (
            f"assigned dates do not change by themselves: {len(stale):,} of them, from {stale[0]} "
            f"on, differ from this schedule; `reassign_from {stale[0]}` applies it to them"
        )


def _revived(before: Calendar, after: Calendar, now: datetime) -> Iterator[str]:
    """A warning for each running paper that gains an issue in the past."""
    for old, new in zip(before.papers, after.papers, strict=True):
        yesterday = new.publication.today(now) - DAY
        gained = set(after.upcoming(new, yesterday)) - set(before.upcoming(old, yesterday))
        if gained and new.issues:
            yield (
                f"{min(gained)} has passed and now counts as an issue of {new.slug}, whose answer "
                "the next one prints; if it was not printed, add it to `skip`"
            )


_DAYS_CHECKED = 13 * 366
"""Enough for a date to fall on the same day of the week again."""


def check_file_names(connection: Connection, new: Publication, calendar: Calendar) -> None:
    """A leader's schedule decides its followers' dates too."""
    _refuse_shared_names(connection, new)
    followers = (
        each.publication for each in calendar.papers if each.publication.follows == new.slug
    )
    for publication in (new, *followers):
        _refuse_repeated_names(publication, calendar)


def _refuse_repeated_names(publication: Publication, calendar: Calendar) -> None:
    """Skipped dates count, as they can be brought back."""
    if publication.file_name is None:
        return
    start = publication.start
    span = (max([start, *calendar.days]) - start).days + _DAYS_CHECKED
    days = {start + ahead * DAY for ahead in range(span)}
    days.update(day for day in calendar.leader.publication.dates if day >= start)
    issues = {
        day for each in calendar.papers if each.slug == publication.slug for day in each.issues
    }
    issues.update(
        day
        for day in days
        if publication.takes(day) and (day in calendar.days or calendar.slots_on(day))
    )
    with located(publication.slug), within("file_name"):
        check_names_differ(publication.file_name, sorted(issues))


def _refuse_shared_names(connection: Connection, new: Publication) -> None:
    """Two papers must not write over each other's files."""
    places = {str(each) for each in new.addresses if each.scheme != "mailto"}
    name = name_of_issue(new.file_name, new.slug, new.start, 1)
    for row in all_publications(connection) if places else ():
        other_name = name_of_issue(row.settings.get("file_name"), row.slug, new.start, 1)
        if row.slug != new.slug and other_name == name:
            theirs = Publication.model_validate(row.settings).addresses
            if shared := places.intersection(map(str, theirs)):
                raise RequestError(
                    f"{row.slug} sends files of the same names to {min(shared)}; put "
                    "{slug} in the name, or give this paper a folder of its own",
                    at="file_name",
                )


def cautions(calendar: Calendar, slug: str, now: datetime) -> Iterator[str]:
    """About one paper, and about its followers, which depend on its settings."""
    leader = calendar.leader.publication
    for paper in (each.publication for each in calendar.papers):
        if slug == paper.slug:
            yield from _dates_never_printed(calendar, paper)
        if paper.follows and slug in (paper.slug, paper.follows):
            yield from _gives_away(paper, leader, now)
            yield from _days_never_printed(calendar, paper)


def _gives_away(follower: Publication, leader: Publication, now: datetime) -> Iterator[str]:
    first = max(follower.start, leader.start, follower.today(now))
    if not follower.public or any(each.end and each.end < first for each in (follower, leader)):
        return
    if not leader.public:
        yield (
            f"{follower.slug} is public, but its leader {leader.slug} is private. Its player and "
            f"feed give away the puzzles and answers of {leader.slug} early: to anybody, from "
            f"midnight in {follower.timezone}"
        )
    elif hours := _head_start(follower, leader, now) / timedelta(hours=1):
        yield (
            f"{follower.slug} is public, and its day begins before that of its leader "
            f"{leader.slug}. Its player and feed give away the puzzles and answers of "
            f"{leader.slug} up to {hours:g} h early"
        )


def _head_start(follower: Publication, leader: Publication, now: datetime) -> timedelta:
    """The most in a year, as clocks are changed on other dates in other places."""
    ours, theirs = ZoneInfo(follower.timezone), ZoneInfo(leader.timezone)

    def clock(moment: datetime, zone: ZoneInfo) -> datetime:
        return moment.astimezone(zone).replace(tzinfo=None)

    year = (now + ahead * DAY for ahead in range(366))
    return max(timedelta(0), *(clock(each, ours) - clock(each, theirs) for each in year))


def _days_never_printed(calendar: Calendar, follower: Publication) -> Iterator[str]:
    if not follower.days:
        return
    printed = {name for day, _ in calendar.foreseen(follower) for name in names_of(day)}
    if idle := [name for name in follower.days if name not in printed]:
        yield (
            f"days: {follower.follows} has no puzzle on {' or '.join(idle)}, so {follower.slug} "
            "gets no issue then"
        )


def _dates_never_printed(calendar: Calendar, publication: Publication) -> Iterator[str]:
    for day, slots in publication.dates.items():
        if slots and day not in calendar.days and not any(p.appears(day) for p in calendar.papers):
            yield f"dates: {day} gets no issue, as it is skipped or outside the paper's run"


def redrawn(
    connection: Connection, calendar: Calendar, file: PublicationFile, now: datetime
) -> list[Resend]:
    """From today on, as delivery sends them, with every puzzle staying where it is."""
    old = calendar.paper(file.publication.slug)
    new, today = replace(old, publication=file.publication), old.publication.today(now)
    was, is_now = (_files(calendar, paper, today) for paper in (old, new))
    before = artwork_for(connection, old, [*was.values(), *is_now.values()])
    typeface, logo = own_typeface(file.font, file.bold_font), own_logo(file.logo)
    after = Artwork(file.publication, typeface, logo, before.puzzles)
    found: dict[tuple[Place, str, str], list[str]] = defaultdict(list)
    for name in sorted(was.keys() - is_now.keys()):
        found[was[name].place, "withdraw", "no longer one of its files"].append(name)
    differs: dict[object, bool] = {}
    for name, page in is_now.items():
        extension = name.rpartition(".")[2]
        if name not in was:
            found[page.place, "send", "new file"].append(name)
            continue
        if (sort := (_sort_of(page), extension)) not in differs:
            differs[sort] = _look(before, was[name], extension) != _look(after, page, extension)
        if differs[sort]:
            found[page.place, "send", "new look"].append(name)
    return [
        Resend(old.slug, day, slot, Role(role), action, reason, tuple(names))
        for ((day, slot, role), action, reason), names in found.items()
    ]


def _files(calendar: Calendar, paper: Paper, first: date) -> dict[str, Page]:
    pages = pages_of(calendar, paper, first)
    return {f"{each.stem}.{ending}": each for each in pages for ending in paper.publication.formats}


def _sort_of(page: Page) -> object:
    """Pages with the same slots gain and lose the same by a new look, so one is drawn for all."""
    sources = (*page.editions, *(answer.source for answer in page.answers))
    slots = (each.wanted if isinstance(each, Edition) else each.blank_grid() for each in sources)
    return page.role, len(page.editions), *slots


def _look(artwork: Artwork, page: Page, extension: str) -> object:
    """Every graphic format draws the same page, and SVG is the quickest."""
    if extension in ("json", "txt"):
        return artwork.file(page, extension)
    return artwork.file(page, "svg"), extension == "pdf" and artwork.publication.condition
