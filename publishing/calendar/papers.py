"""Adding, updating and describing publications.

Each function that writes works within the caller's transaction, to be rolled back if it raises.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection

from gridpress.errors import RequestError
from models.publishing.editions import Action
from models.publishing.publications import fonts_of, logo_of, store_publication
from models.refusals import NameTakenError
from models.stock.puzzles import ids_by_fingerprint, store_puzzles
from models.stock.uses import Purpose, mark_used
from publishing.calendar.cautions import cautions
from publishing.calendar.changes import Outcome, Resend, compare, note_change, refuse_past
from publishing.calendar.dates import day_in_run
from publishing.calendar.editions import refuse_too_many
from publishing.calendar.loading import followers_of, locked_series, read_every_series, read_series
from publishing.calendar.names import check_file_names
from publishing.calendar.saving import save
from publishing.calendar.series import DAY, Paper, Series
from publishing.drawing.fonts import own_typeface
from publishing.drawing.logo import own_logo
from publishing.settings.file import PublicationFile
from publishing.settings.legibility import check_legibility
from publishing.settings.publication import Publication


@dataclass(frozen=True, slots=True)
class Update:
    changed: tuple[str, ...]
    """The keys that differ."""
    outcome: Outcome


def add_publication(connection: Connection, file: PublicationFile) -> bool:
    """False if it exists already, and is the same in every way."""
    publication = file.publication
    series = _series_to_join(connection, publication)
    check_file_names(connection, publication, series)
    typeface = own_typeface(file.font, file.bold_font)
    check_legibility(publication, typeface, own_logo(file.logo), series)
    if _store(connection, file, series, replace=False):
        return True
    stored = locked_series(connection, publication.slug).paper(publication.slug).publication
    if _changed_keys(connection, stored, file):
        raise NameTakenError(
            "slug: {slug} exists already", code="slug_taken", slug=publication.slug
        )
    return False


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
    before = locked_series(connection, new.slug)
    old = before.paper(new.slug)
    after = before.copy()
    paper = after.paper(new.slug)
    paper.publication = new
    earliest = min(old.publication, new, key=lambda each: each.start)
    since = None if reassign_from is None else day_in_run(earliest, reassign_from, now)
    _refuse_rewriting_history(before, old, new, since)
    moves = new.follows != old.publication.follows
    joined = _series_to_join(connection, new) if moves else after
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
    return tuple(cautions(read_series(connection, slug), slug, now))


def first_issue(connection: Connection, slug: str) -> date:
    """Its `start`, unless the schedule has nothing on that day."""
    series = read_series(connection, slug)
    paper = series.paper(slug)
    return series.next_issue(paper, paper.publication.start - DAY) or paper.publication.start


def describe_publication(connection: Connection, slug: str) -> dict[str, Any]:
    """Its keys, and how far its issues are assigned."""
    paper = read_series(connection, slug).paper(slug)
    return _description(paper, followers_of(connection, paper))


def list_publications(connection: Connection) -> list[dict[str, Any]]:
    described = [
        _description(paper, [each.publication for each in series.papers])
        for series in read_every_series(connection)
        for paper in series.papers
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


def _series_to_join(connection: Connection, publication: Publication) -> Series:
    if publication.follows is None:
        return Series([Paper(0, publication)])
    try:
        series = locked_series(connection, publication.follows)
    except RequestError as error:
        raise RequestError(f"follows: {error}") from None
    if series.leader.slug != publication.follows:
        raise RequestError(
            f"follows: {publication.follows} is a follower itself; follow {series.leader.slug}"
        )
    return series


def _with(joined: Series, paper: Paper) -> Series:
    return Series([joined.leader, paper], joined.days) if paper.publication.follows else joined


def _store(connection: Connection, file: PublicationFile, series: Series, *, replace: bool) -> bool:
    publication = file.publication
    # The former supplier's puzzles have been in print, so they must never be assigned.
    printed = [each.graded() for each in publication.previous]
    if printed:
        store_puzzles(connection, printed)
        ids = ids_by_fingerprint(connection, (puzzle.fingerprint for puzzle in printed))
        mark_used(connection, ids.values(), Purpose.PUBLISHED, publication.slug)
    leader_id = series.leader.id if publication.follows else None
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


def _check_type(connection: Connection, file: PublicationFile, series: Series) -> None:
    """A leader's symbols are set in its followers' fonts too."""
    typeface = own_typeface(file.font, file.bold_font)
    check_legibility(file.publication, typeface, own_logo(file.logo), series)
    for paper in series.papers:
        if paper.publication.follows == file.publication.slug:
            typeface = own_typeface(*fonts_of(connection, paper.slug))
            logo = own_logo(logo_of(connection, paper.slug))
            check_legibility(paper.publication, typeface, logo, series)


def _refuse_rewriting_history(
    series: Series, paper: Paper, new: Publication, since: date | None
) -> None:
    old = paper.publication
    leads = paper is series.leader and (len(series.papers) > 1 or series.days)
    if new.follows != old.follows and (paper.reached or leads):
        raise RequestError(
            f"follows: cannot change, as {new.slug} has issues or followers; give it an `end`, and "
            "add a new publication that takes over with `first_number` and `previous`"
        )
    if paper.reached is None:
        return
    first = min(old.start, new.start)
    for key in ("start", "first_number"):
        if getattr(old, key) != getattr(new, key) and (since is None or since > first):
            raise RequestError(
                f"{key}: changing it would renumber the issues that are assigned; keep "
                f"{getattr(old, key)}, or add `reassign_from {first}`"
            )


def _changed_keys(
    connection: Connection, old: Publication, file: PublicationFile
) -> tuple[str, ...]:
    font, bold_font = fonts_of(connection, old.slug)
    other_data = {"font": font != file.font, "bold_font": bold_font != file.bold_font}
    other_data["logo"] = logo_of(connection, old.slug) != file.logo
    new = file.publication.as_dict()
    return tuple(k for k, value in old.as_dict().items() if value != new[k] or other_data.get(k))


def _unapplied(series: Series, paper: Paper, now: datetime) -> Iterator[str]:
    """A warning if coming dates were assigned by another schedule than the file has now."""
    afresh = Series([Paper(p.id, p.publication, withdrawn=p.withdrawn) for p in series.papers])
    afresh.assign(afresh.paper(paper.slug), paper.reached or date.min)
    today = paper.publication.today(now)
    actual, planned = (
        {
            day: [edition.wanted for edition in each.days[day]]
            for day in each.paper(paper.slug).issues
            if day >= today
        }
        for each in (series, afresh)
    )
    if stale := sorted(day for day in actual | planned if actual.get(day) != planned.get(day)):
        yield (
            f"assigned dates do not change by themselves: {len(stale):,} of them, from {stale[0]} "
            f"on, differ from this schedule; `reassign_from {stale[0]}` applies it to them"
        )


def _revived(before: Series, after: Series, now: datetime) -> Iterator[str]:
    """A warning for each running paper that gains an issue in the past."""
    for old, new in zip(before.papers, after.papers, strict=True):
        yesterday = new.publication.today(now) - DAY
        gained = set(after.upcoming(new, yesterday)) - set(before.upcoming(old, yesterday))
        if gained and new.issues:
            yield (
                f"{min(gained)} has passed and now counts as an issue of {new.slug}, whose answer "
                "the next one prints; if it was not printed, add it to `skip`"
            )
