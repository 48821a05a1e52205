"""What to generate: the options, checked once and put in a normal form."""

import math
import re
from dataclasses import dataclass
from typing import Any, Self

from gridpress.errors import RequestError
from gridpress.grading.levels import LEVELS, TOP_RATING, Level, level_named, level_of
from gridpress.grading.techniques import Technique, technique_named
from gridpress.puzzle.kinds import Kind, kind_named
from gridpress.puzzle.symmetry import clue_counts, symmetry_named

Range = str | float | tuple[float, float] | list[float]
"""One number or two: `30`, `"28-32"` or `(28, 32)`."""

_MOST_MINUTES = 10_000
_NUMBER = r"\s*([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*"
_RANGE = re.compile(f"{_NUMBER}(?:[-\N{EN DASH}]{_NUMBER})?")

# By level, the puzzles of a job, and its budget of attempts: about a second or two of work.
_JOB_SIZES = {
    "beginner": (2_000, 30_000),
    "easy": (2_000, 30_000),
    "medium": (2_000, 30_000),
    "hard": (1_000, 20_000),
    "expert": (1_000, 20_000),
    "diabolical": (800, 8_000),
    "extreme": (40, 5_000),
}
_PATIENCE_IN_JOBS = 25


@dataclass(frozen=True, slots=True)
class Request:
    kind: str
    symmetry: str
    ratings: tuple[float, float]
    clues: tuple[int, int]
    needs: str | None
    minutes: tuple[float, float] | None

    @classmethod
    def parse(
        cls,
        level: str | None = None,
        *,
        kind: str | None = None,
        symmetry: str | None = None,
        clues: Range | None = None,
        rating: Range | None = None,
        needs: str | None = None,
        minutes: Range | None = None,
    ) -> Self:
        """Refuse, with the reason, whatever is mistyped or known to be impossible."""
        rules = kind_named(kind)
        symmetry = symmetry_named("rot180" if symmetry is None else symmetry)
        technique = None if needs is None else technique_named(needs)
        if level is None and rating is None:
            level = _implied_level(rules, technique, minutes)
        ratings = _ratings(rules, None if level is None else level_named(level), rating)
        if technique is not None:
            ratings = _ratings_with(rules, technique, ratings)
        if minutes is not None and not rules.is_classic:
            raise RequestError(f"minutes are estimated for classic puzzles only, not {rules.name}")
        usual_clues = _default_clues(rules, ratings)
        return cls(
            kind=rules.name,
            symmetry=symmetry,
            ratings=ratings,
            clues=usual_clues if clues is None else _clues(clues, rules, symmetry),
            needs=None if technique is None else technique.label,
            minutes=None if minutes is None else minutes_range(minutes),
        )

    @property
    def level(self) -> str | None:
        """None if the ratings span several levels."""
        lowest, highest = map(level_of, self.ratings)
        return lowest.name if lowest is highest else None

    @property
    def tenths(self) -> tuple[int, int]:
        return round(10 * self.ratings[0]), round(10 * self.ratings[1])

    @property
    def job_quota(self) -> int:
        return math.ceil(_JOB_SIZES[level_of(self.ratings[0]).name][0] / self._attempt_cost)

    @property
    def job_attempts(self) -> int:
        return _JOB_SIZES[level_of(self.ratings[1]).name][1] // self._attempt_cost

    @property
    def _attempt_cost(self) -> int:
        return kind_named(self.kind).attempt_cost

    @property
    def patience(self) -> int:
        """How many attempts in a row may find nothing before the search is given up."""
        return _PATIENCE_IN_JOBS * self.job_attempts

    def options(self) -> dict[str, Any]:
        """The same request as keywords for `parse` or `generate`, ready for JSON."""
        return {
            "level": self.level,
            "kind": self.kind,
            "symmetry": self.symmetry,
            "clues": list(self.clues),
            "rating": list(self.ratings),
            "needs": self.needs,
            "minutes": self.minutes and list(self.minutes),
        }

    def describe(self) -> str:
        """A few words, which leave out the defaults: `hard, 30 clues, needs x-wing`."""
        any_rating = self.ratings == (1.0, TOP_RATING)
        whole_levels = any_rating or self.ratings == level_of(self.ratings[0]).ratings
        usual_clues = self.clues == _default_clues(kind_named(self.kind), self.ratings)
        parts = (
            "any level" if any_rating else self.level,
            None if whole_levels else f"rated {_span(self.ratings, '.1f')}",
            None if self.kind == "classic" else self.kind,
            None if self.symmetry == "rot180" else f"symmetry {self.symmetry}",
            None if usual_clues else f"{_span(self.clues)} clues",
            self.needs and f"needs {self.needs}",
            self.minutes and f"{_span(self.minutes)} minutes",
        )
        return ", ".join(part for part in parts if part)


def parse_range(value: Range, name: str) -> tuple[float, float]:
    text = "-".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    match = _RANGE.fullmatch(text)
    if not match:
        raise RequestError(f"{name} must be a number or a range written LOW-HIGH, not {value!r}")
    low, high = float(match[1]), float(match[2] or match[1])
    if low > high:
        raise RequestError(f"{name} {text.strip()} runs backwards; put the lower number first")
    return low, high


def minutes_range(value: Range) -> tuple[float, float]:
    """One whole number stands for the times that round to it."""
    low, high = parse_range(value, "minutes")
    if not 0 < high <= _MOST_MINUTES:
        raise RequestError(f"minutes must be above 0 and at most {_MOST_MINUTES:,}, not {high:g}")
    if low == high and low.is_integer():
        return low - 0.5, round(high + 0.4, 1)
    return low, high


def _span(ends: tuple[float, float], style: str = "g") -> str:
    return "-".join(format(end, style) for end in dict.fromkeys(ends))


def _implied_level(kind: Kind, technique: Technique | None, minutes: Range | None) -> str | None:
    if technique is not None:
        return level_of(technique.lowest / 10).name
    if minutes is not None:
        return None
    return "medium" if "medium" in kind.clues else next(iter(kind.clues))


def _reachable(kind: Kind) -> list[Technique]:
    """On a classic grid, each direct claiming has a direct pointing with the same effect."""
    skipped = Technique.DIRECT_CLAIMING if kind.is_classic else None
    return [each for each in Technique if each is not skipped]


def _ratings(kind: Kind, level: Level | None, rating: Range | None) -> tuple[float, float]:
    floor, ceiling = level.ratings if level else (1.0, TOP_RATING)
    if rating is None:
        return floor, ceiling
    asked = parse_range(rating, "rating")
    low = math.ceil(round(10 * max(asked[0], floor), 6))
    high = math.floor(round(10 * min(asked[1], ceiling), 6))
    if level and (asked[0] > ceiling or asked[1] < floor):
        raise RequestError(
            f"rating {_span(asked)} is outside the level {level.name}, which runs from {floor} to "
            f"{ceiling}; leave out one of the two"
        )
    reachable = _reachable(kind)
    if low > high or not any(each.lowest <= high and low <= each.highest for each in reachable):
        below = [each.highest for each in reachable if each.highest < low]
        above = [each.lowest for each in reachable if each.lowest > high]
        near = " or ".join(str(tenths / 10) for tenths in sorted(below)[-1:] + above[:1])
        raise RequestError(f"no puzzle is rated {_span(asked)}; try {near}")
    return low / 10, high / 10


def _ratings_with(
    kind: Kind, technique: Technique, ratings: tuple[float, float]
) -> tuple[float, float]:
    if technique not in _reachable(kind):
        raise RequestError(
            f"no {kind.name} solve uses {technique.label}: direct-pointing always comes first"
        )
    if technique.lowest / 10 > ratings[1]:
        raise RequestError(
            f"{technique.label} rates {technique.lowest / 10}, so no puzzle rated up to "
            f"{ratings[1]} needs it; its level is {level_of(technique.lowest / 10).name}"
        )
    return ratings


def _default_clues(kind: Kind, ratings: tuple[float, float]) -> tuple[int, int]:
    first, last = (LEVELS.index(level_of(rating)) for rating in ratings)
    levels = [level.name for level in LEVELS[first : last + 1]]
    if missing := [level for level in levels if level not in kind.clues]:
        raise RequestError(
            f"{kind.name} puzzles cannot be made at the level {missing[0]}; "
            f"choose from {', '.join(kind.clues)}"
        )
    ends = [end for level in levels for end in kind.clues[level]]
    return min(ends), max(ends)


def _clues(value: Range, kind: Kind, symmetry: str) -> tuple[int, int]:
    asked = parse_range(value, "clues")
    if not all(end.is_integer() for end in asked):
        raise RequestError(f"clues must be whole numbers, not {_span(asked)}")
    if asked[1] < kind.fewest_clues:
        raise RequestError(
            f"no puzzle with fewer than {kind.fewest_clues} clues has a unique solution on a "
            f"{kind.name} grid, so {_span(asked)} cannot be met"
        )
    if asked[0] >= kind.cell_count:
        raise RequestError(
            f"{_span(asked)} clues leave nothing to solve: the grid has {kind.cell_count} cells"
        )
    low, high = max(int(asked[0]), kind.fewest_clues), min(int(asked[1]), kind.cell_count - 1)
    counts = sorted(clue_counts(symmetry, kind.size))
    if not any(low <= count <= high for count in counts):
        below = [count for count in counts if kind.fewest_clues <= count < low]
        above = [count for count in counts if high < count < kind.cell_count]
        near = " or ".join(map(str, below[-1:] + above[:1]))
        raise RequestError(f"the symmetry {symmetry} cannot give {_span(asked)} clues; try {near}")
    return low, high
