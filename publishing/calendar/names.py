"""Checks, before a publication is stored, that no issue's files would replace another's."""

from sqlalchemy import Connection

from gridpress.errors import RequestError
from models.publishing.publications import all_publications
from publishing.calendar.series import DAY, Series
from publishing.settings.file_names import check_names_differ, name_of_issue
from publishing.settings.publication import Publication

_DAYS_CHECKED = 13 * 366
"""Enough for a date to fall on the same day of the week again."""


def check_file_names(connection: Connection, new: Publication, series: Series) -> None:
    """A leader's schedule decides its followers' dates too."""
    _refuse_shared_names(connection, new)
    followers = (each.publication for each in series.papers if each.publication.follows == new.slug)
    for publication in (new, *followers):
        _refuse_repeated_names(publication, series)


def _refuse_repeated_names(publication: Publication, series: Series) -> None:
    """Skipped dates count, as they can be brought back."""
    if publication.file_name is None:
        return
    start = publication.start
    span = (max([start, *series.days]) - start).days + _DAYS_CHECKED
    days = {start + ahead * DAY for ahead in range(span)}
    days.update(day for day in series.leader.publication.dates if day >= start)
    issues = {day for each in series.papers if each.slug == publication.slug for day in each.issues}
    issues.update(
        day
        for day in days
        if publication.takes(day) and (day in series.days or series.slots_on(day))
    )
    try:
        check_names_differ(publication.file_name, sorted(issues))
    except RequestError as error:
        raise RequestError(f"{publication.slug}: file_name: {error}") from None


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
                    f"file_name: {row.slug} sends files of the same names to {min(shared)}; put "
                    "{slug} in the name, or give this paper a folder of its own"
                )
