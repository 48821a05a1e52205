"""Counts of readers' plays. Nothing is stored of any one reader or game."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple, Self

from sqlalchemy import Connection, literal_column, select
from sqlalchemy.dialects.postgresql import insert

from models.publishing.tables import plays
from models.tables import puzzles

LONGEST_SECONDS = 4 * 3600
"""After so long, a clock was left running."""
FEWEST_READERS = 10
"""Fewer give no share and no median."""
_STEP = 1.05
_BANDS = int(math.log(LONGEST_SECONDS, _STEP)) + 1


class Played(NamedTuple):
    publication_id: int
    date: date
    puzzle_id: int


@dataclass(slots=True)
class Tally:
    starts: int = 0
    solves: int = 0
    times: list[int] = field(default_factory=lambda: [0] * _BANDS)
    """Solves by their time. The first band begins at one second, and each is 5% above the last."""

    @classmethod
    def of_all(cls, tallies: Iterable[Self]) -> Self:
        whole = cls()
        for each in tallies:
            times = [one + other for one, other in zip(whole.times, each.times, strict=True)]
            whole = cls(whole.starts + each.starts, whole.solves + each.solves, times)
        return whole

    def add_time(self, seconds: int) -> None:
        self.times[_band_of(seconds)] += 1

    @property
    def timed(self) -> int:
        return sum(self.times)

    @property
    def finished(self) -> float | None:
        """The share of those who began. A game that was begun offline has no start."""
        begun = max(self.starts, self.solves)
        return round(self.solves / begun, 3) if begun >= FEWEST_READERS else None

    @property
    def median_seconds(self) -> int | None:
        return round(self.quantile(0.5)) if self.timed >= FEWEST_READERS else None

    def quantile(self, share: float) -> float:
        """The seconds within which this share of the timed solves were done."""
        wanted = share * self.timed
        for band, count in enumerate(self.times):
            if count and wanted <= count:
                return math.pow(_STEP, band + wanted / count)
            wanted -= count
        raise ValueError("no solve was timed")

    def share_slower_than(self, seconds: int) -> float:
        return sum(self.times[_band_of(seconds) + 1 :]) / self.timed


def _band_of(seconds: int) -> int:
    return int(math.log(min(max(seconds, 1), LONGEST_SECONDS), _STEP))


_c = plays.c
_NEW = insert(plays)
_ADD = _NEW.on_conflict_do_update(
    constraint=plays.primary_key,
    set_={
        "starts": _c.starts + _NEW.excluded.starts,
        "solves": _c.solves + _NEW.excluded.solves,
        "times": literal_column(
            "ARRAY(SELECT old + new FROM unnest(plays.times, excluded.times) "
            "WITH ORDINALITY AS bands (old, new, band) ORDER BY band)"
        ),
    },
).returning(_c.starts, _c.solves, _c.times)


def add_plays(connection: Connection, new: Mapping[Played, Tally]) -> dict[Played, Tally]:
    """Gives the totals. Rows are taken in one order, so that two web processes cannot deadlock."""
    totals = {}
    for played, tally in sorted(new.items()):
        counts = {"starts": tally.starts, "solves": tally.solves, "times": tally.times}
        totals[played] = Tally(*connection.execute(_ADD, played._asdict() | counts).one())
    return totals


def plays_between(
    connection: Connection, publication_id: int, first: date, last: date
) -> dict[int, tuple[Tally, float | None]]:
    """By the id of each puzzle that was played, its tally and its estimate in minutes."""
    query = (
        select(_c.puzzle_id, puzzles.c.minutes, _c.starts, _c.solves, _c.times)
        .join_from(plays, puzzles)
        .where(_c.publication_id == publication_id, _c.date.between(first, last))
    )
    rows = connection.execute(query)
    return {puzzle_id: (Tally(*counts), minutes) for puzzle_id, minutes, *counts in rows}
