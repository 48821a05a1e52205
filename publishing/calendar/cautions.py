"""What is allowed in a series' settings, but is seldom meant. Told when a paper is stored."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from publishing.calendar.series import DAY, Series
from publishing.settings.publication import Publication
from publishing.settings.special_days import names_of


def cautions(series: Series, slug: str, now: datetime) -> Iterator[str]:
    """About one paper, and about its followers, which depend on its settings."""
    leader = series.leader.publication
    for paper in (each.publication for each in series.papers):
        if slug == paper.slug:
            yield from _dates_never_printed(series, paper)
        if paper.follows and slug in (paper.slug, paper.follows):
            yield from _gives_away(paper, leader, now)
            yield from _days_never_printed(series, paper)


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


def _days_never_printed(series: Series, follower: Publication) -> Iterator[str]:
    if not follower.days:
        return
    printed = {name for day, _ in series.foreseen(follower) for name in names_of(day)}
    if idle := [name for name in follower.days if name not in printed]:
        yield (
            f"days: {follower.follows} has no puzzle on {' or '.join(idle)}, so {follower.slug} "
            "gets no issue then"
        )


def _dates_never_printed(series: Series, publication: Publication) -> Iterator[str]:
    for day, slots in publication.dates.items():
        if slots and day not in series.days and not any(p.appears(day) for p in series.papers):
            yield f"dates: {day} gets no issue, as it is skipped or outside the paper's run"
