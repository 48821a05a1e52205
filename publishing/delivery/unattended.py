"""Keeping a publication's delivery folder filled, and telling whether it is."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from datetime import date, datetime
from pathlib import Path

from sqlalchemy import Connection, Engine

from gridpress.errors import GridpressError
from models.database import snapshot
from models.publishing.publications import all_publications
from publishing.calendar.editions import assign
from publishing.calendar.loading import read_series
from publishing.calendar.series import DAY
from publishing.calendar.sheets import Role, sheets_of
from publishing.delivery.folder import Folder, Job, Written
from publishing.delivery.manifest import locked_folder
from publishing.pages.artwork import artwork_for
from publishing.settings.publication import Publication
from publishing.stock.taking import ShortfallError


def assign_ahead(engine: Engine, publication: Publication, now: datetime) -> None:
    """Assign the issues that are due. Before a ShortfallError, as many as the stock allows."""
    slug, horizon = publication.slug, _horizon(publication, now)
    with snapshot(engine) as connection:
        series = read_series(connection, slug)
    if not (due := list(series.upcoming(series.paper(slug), horizon))):
        return

    def assign_through(day: date) -> None:
        with engine.begin() as connection:
            assign(connection, slug, day)

    try:
        assign_through(horizon)
    except ShortfallError:
        with suppress(ShortfallError):
            for day in due:
                assign_through(day)
        # This raises again, with just what is missing now.
        assign_through(horizon)


def fill_folder(engine: Engine, publication: Publication, now: datetime) -> Written:
    """Write the assigned issues that are due and missing, and replace those that have changed."""
    written = Written()
    if publication.deliver_to is None:
        return written
    path = Path(publication.deliver_to)
    with locked_folder(path):
        with snapshot(engine) as connection:
            folder = Folder(connection, publication.slug, path)
            jobs = folder.with_outdated(_due(folder, now))
            artwork = artwork_for(connection, folder.paper, (sheet for sheet, _ in jobs))
        jobs = [job for job in jobs if not folder.is_current(artwork, job)]
        folder.refuse_strangers(artwork, jobs)
        folder.write(artwork, jobs, written)
    return written


def _horizon(publication: Publication, now: datetime) -> date:
    return publication.today(now) + publication.days_ahead * DAY


def _due(folder: Folder, now: datetime) -> Iterator[Job]:
    """All from today to the horizon, and what was missed since deliveries began."""
    publication = folder.paper.publication
    today = publication.today(now)
    delivered = folder.entries.values()
    stems = {entry.stem for entry in delivered if not entry.withdrawn}
    began = min([today, *(entry.date for entry in delivered)])
    for sheet in sheets_of(folder.series, folder.paper, began, _horizon(publication, now)):
        # Separate answers that are switched on today are not wanted for years gone by.
        stem = sheet.stem.removesuffix("-answer") if sheet.role is Role.ANSWER else sheet.stem
        if sheet.date >= today or stem not in stems:
            yield from ((sheet, extension) for extension in publication.formats)


def delivery_problems(engine: Engine, now: datetime) -> list[str]:
    """For each paper with a folder or with readers: what is not there, or why delivery stopped."""
    with engine.connect() as connection:
        rows = all_publications(connection)
    problems = []
    for row in rows:
        publication = Publication.model_validate(row.settings)
        if publication.deliver_to:
            found = _folder_problem(engine, publication, Path(publication.deliver_to), now)
        elif publication.public:
            found = _readers_problem(engine, publication, now)
        else:
            continue
        reasons = dict.fromkeys(filter(None, (found, row.delivery_problem)))
        problems += [f"delivery of {row.slug}: {reason}" for reason in reasons]
    return problems


def _readers_problem(engine: Engine, publication: Publication, now: datetime) -> str | None:
    with snapshot(engine) as connection:
        series = read_series(connection, publication.slug)
    late = next(series.upcoming(series.paper(publication.slug), publication.today(now)), None)
    return f"the issue of {late} is not assigned, so readers cannot see it" if late else None


def _folder_problem(
    engine: Engine, publication: Publication, path: Path, now: datetime
) -> str | None:
    try:
        # A delivery that is under way would look like a fault.
        with locked_folder(path) if path.is_dir() else nullcontext(), snapshot(engine) as moment:
            return _not_ready(moment, publication, path, now)
    except (GridpressError, OSError) as error:
        return str(error)


def _not_ready(
    connection: Connection, publication: Publication, path: Path, now: datetime
) -> str | None:
    folder = Folder(connection, publication.slug, path)
    tomorrow = publication.today(now) + DAY
    planned = folder.series.copy()
    paper = planned.paper(publication.slug)
    planned.assign(paper, tomorrow)
    sheets = list(sheets_of(planned, paper, tomorrow, tomorrow))
    artwork = artwork_for(connection, paper, sheets)
    for sheet in sheets:
        for extension in publication.formats:
            file = path / f"{sheet.stem}.{extension}"
            if not file.exists():
                return f"tomorrow's file is missing: {file}"
            if not folder.is_current(artwork, (sheet, extension)):
                return f"tomorrow's file is out of date: {file}"
    return None
