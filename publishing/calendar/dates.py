"""Dates as an editor gives them, and the range in which they make sense."""

import calendar
import re
from datetime import date, datetime

from gridpress.errors import RequestError
from publishing.calendar.series import DAY
from publishing.settings.publication import Publication
from publishing.settings.values import parse_date

YEARS_AHEAD = 5


def read_day(publication: Publication, given: str | date, now: datetime) -> date:
    """An ISO date, or `today` or `tomorrow` in the publication's time zone."""
    today = publication.today(now)
    words = {"today": today, "tomorrow": today + DAY}
    try:
        return words.get(str(given).strip().lower()) or parse_date(given)
    except RequestError as error:
        raise RequestError(f"{error}, or today or tomorrow") from None


def day_in_run(publication: Publication, given: str | date, now: datetime) -> date:
    """The same, refusing a date before the first issue or too far ahead."""
    day, today = read_day(publication, given, now), publication.today(now)
    if day < publication.start:
        raise RequestError(f"{day} is before the start of {publication.slug}, {publication.start}")
    if (day.year - YEARS_AHEAD, day.month, day.day) > (today.year, today.month, today.day):
        raise RequestError(f"{day} is over five years ahead; check the year")
    return day


def day_range(
    publication: Publication, first: str | date | None, last: str | date | None, now: datetime
) -> tuple[date, date]:
    """With no `first` it begins today, or at a later start. With no `last` it is one day."""
    if first is None:
        first = "today" if last is None else max(publication.today(now), publication.start)
    begin = day_in_run(publication, first, now)
    end = day_in_run(publication, last or begin, now)
    if end < begin:
        raise RequestError(f"the last date, {end}, is before the first, {begin}")
    return begin, end


def read_month(month: str) -> date:
    """The first day of a month that is written as 2027-03."""
    if not re.fullmatch(r"(19|2\d)\d\d-(0[1-9]|1[0-2])", month.strip()):
        raise RequestError(f"{month!r} is not a month; write year and month, as in 2027-03")
    return parse_date(f"{month.strip()}-01")


def month_range(publication: Publication, month: str, now: datetime) -> tuple[date, date]:
    """The part of a month that lies on or after the start."""
    first = read_month(month)
    last = first.replace(day=calendar.monthrange(first.year, first.month)[1])
    return day_range(publication, min(last, max(first, publication.start)), last, now)
