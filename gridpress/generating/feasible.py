"""What the generator can make. Each function narrows an option to that, or says why it cannot."""

import math

from gridpress.errors import RequestError
from gridpress.generating.ranges import Range, parse_range, spelled_range
from gridpress.grading.levels import LEVELS, TOP_RATING, Level, level_of
from gridpress.grading.techniques import Technique, techniques_for
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.symmetry import clue_counts


def implied_level(kind: Kind, technique: Technique | None, minutes: Range | None) -> str | None:
    if technique is not None:
        return level_of(technique.lowest / 10).name
    if minutes is not None:
        return None
    return "medium" if "medium" in kind.clues else next(iter(kind.clues))


def _reachable(kind: Kind) -> list[Technique]:
    """On a classic grid, each direct claiming has a direct pointing with the same effect."""
    skipped = Technique.DIRECT_CLAIMING if kind.is_classic else None
    return [each for each in techniques_for(kind) if each is not skipped]


def ratings_within(kind: Kind, level: Level | None, rating: Range | None) -> tuple[float, float]:
    floor, ceiling = level.ratings if level else (1.0, TOP_RATING)
    if rating is None:
        return floor, ceiling
    asked = parse_range(rating, "rating")
    low = math.ceil(round(10 * max(asked[0], floor), 6))
    high = math.floor(round(10 * min(asked[1], ceiling), 6))
    if level and (asked[0] > ceiling or asked[1] < floor):
        raise RequestError(
            f"rating {spelled_range(asked)} is outside the level {level.name}, which runs from "
            f"{floor} to {ceiling}; leave out one of the two"
        )
    reachable = _reachable(kind)
    if low > high or not any(each.lowest <= high and low <= each.highest for each in reachable):
        below = [each.highest for each in reachable if each.highest < low]
        above = [each.lowest for each in reachable if each.lowest > high]
        near = " or ".join(str(tenths / 10) for tenths in sorted(below)[-1:] + above[:1])
        raise RequestError(f"no puzzle is rated {spelled_range(asked)}; try {near}")
    return low / 10, high / 10


def ratings_with(
    kind: Kind, technique: Technique, ratings: tuple[float, float]
) -> tuple[float, float]:
    if technique not in techniques_for(kind):
        raise RequestError(f"{technique.label} is not among the techniques of {kind.name} puzzles")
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


def default_clues(kind: Kind, ratings: tuple[float, float]) -> tuple[int, int]:
    first, last = (LEVELS.index(level_of(rating)) for rating in ratings)
    levels = [level.name for level in LEVELS[first : last + 1]]
    if missing := [level for level in levels if level not in kind.clues]:
        raise RequestError(
            f"{kind.name} puzzles cannot be made at the level {missing[0]}; "
            f"choose from {', '.join(kind.clues)}"
        )
    ends = [end for level in levels for end in kind.clues[level]]
    return min(ends), max(ends)


def clues_within(value: Range, kind: Kind, symmetry: str) -> tuple[int, int]:
    asked = parse_range(value, "clues")
    if not all(end.is_integer() for end in asked):
        raise RequestError(f"clues must be whole numbers, not {spelled_range(asked)}")
    if asked[1] < kind.fewest_clues:
        raise RequestError(
            f"no puzzle with fewer than {kind.fewest_clues} clues has a unique solution on a "
            f"{kind.name} grid, so {spelled_range(asked)} cannot be met"
        )
    if asked[0] >= kind.cell_count:
        raise RequestError(
            f"{spelled_range(asked)} clues leave nothing to solve: "
            f"the grid has {kind.cell_count} cells"
        )
    low, high = max(int(asked[0]), kind.fewest_clues), min(int(asked[1]), kind.cell_count - 1)
    counts = sorted(clue_counts(symmetry, kind))
    if not any(low <= count <= high for count in counts):
        below = [count for count in counts if kind.fewest_clues <= count < low]
        above = [count for count in counts if high < count < kind.cell_count]
        near = " or ".join(map(str, below[-1:] + above[:1]))
        raise RequestError(
            f"the symmetry {symmetry} cannot give {spelled_range(asked)} clues; try {near}"
        )
    return low, high
