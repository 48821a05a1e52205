"""For the editor: how many played a month's puzzles, how many finished, and how long they took."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from statistics import median
from typing import Any

from app.actions.call import Call, Permission, action
from gridpress.puzzle.difficulty import level_named
from gridpress.puzzle.ratings import LEVELS
from models.publishing.plays import Tally, plays_between
from publishing.calendar.issues import end_of_month, read_month
from publishing.calendar.plays import LOOKING_BACK, Verdict, pace_of, verdict_on
from publishing.calendar.store import reading
from publishing.pages.readers import Listed, listed
from publishing.settings.publication import Publication


@dataclass(frozen=True, slots=True)
class Figures:
    """Of one puzzle, or of all of a kind and level. What too few readers give is null."""

    kind: str
    level: str
    starts: int
    solves: int
    finished: float | None
    """The share of those who began."""
    timed: int
    """The solves behind the median: one for an address, with no hint and a likely time."""
    median_seconds: int | None
    estimate_seconds: int | None
    """Ours, for a typical solver. Only a classic puzzle that was played has one."""


@dataclass(frozen=True, slots=True)
class PuzzleFigures(Figures):
    date: date
    slot: int
    number: int
    verdict: Verdict | None
    """If it took much longer or shorter than the paper's others of its kind and level."""


@dataclass(frozen=True, slots=True)
class Readership:
    publication: Publication
    month: date
    pace: float | None
    puzzles: list[PuzzleFigures]
    levels: list[Figures]


@action(Permission.READ_PAPERS)
def readership(call: Call, slug: str, month: str | None = None) -> Readership:
    """By default, of the paper's present month."""
    with reading(call.engine, slug) as (connection, calendar, paper):
        today = paper.publication.today(call.now())
        first = read_month(month) if month else today.replace(day=1)
        since, last = first - LOOKING_BACK, end_of_month(first)
        played = plays_between(connection, paper.id, since, last)
        pace = pace_of(connection, paper.id, min(today, last))
    alike: dict[tuple[str, str], list[Listed]] = defaultdict(list)
    for each in listed(calendar, paper, [day for day in paper.issues if since <= day <= last]):
        if each.date <= today or each.id in played:
            alike[each.kind, each.level].append(each)

    def tally_of(puzzle: Listed) -> Tally:
        return played[puzzle.id][0] if puzzle.id in played else Tally()

    def figures(group: list[Listed]) -> dict[str, Any]:
        tally = Tally.of_all(map(tally_of, group))
        minutes = [x for each in group if each.id in played and (x := played[each.id][1])]
        counts = ("starts", "solves", "finished", "timed", "median_seconds")
        return {name: getattr(tally, name) for name in counts} | {
            "kind": group[0].kind,
            "level": group[0].level,
            "estimate_seconds": round(60 * median(minutes)) if minutes else None,
        }

    puzzles, levels = [], []
    for group in alike.values():
        medians = {each: tally_of(each).median_seconds for each in group}
        if of_month := [each for each in group if each.date >= first]:
            levels.append(Figures(**figures(of_month)))
        for each in of_month:
            peers = [seconds for other, seconds in medians.items() if seconds and other != each]
            place: dict[str, Any] = {"date": each.date, "slot": each.slot, "number": each.number}
            verdict = verdict_on(tally_of(each), peers)
            puzzles.append(PuzzleFigures(**figures([each]), **place, verdict=verdict))
    puzzles.sort(key=lambda each: (each.date, each.slot))
    levels.sort(key=lambda each: (each.kind, LEVELS.index(level_named(each.level))))
    return Readership(paper.publication, first, pace, puzzles, levels)


def clock(seconds: int | None) -> str | None:
    """In minutes and seconds, as in 7:05."""
    return None if seconds is None else f"{seconds // 60}:{seconds % 60:02}"
