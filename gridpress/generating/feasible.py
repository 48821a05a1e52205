"""What the generator can make. Each function narrows an option to that, or says why it cannot."""

import math

from gridpress.errors import RequestError
from gridpress.generating.options import Options
from gridpress.generating.ranges import Range, parse_range, spelled_range
from gridpress.puzzle.constraints import Constraints, Shape
from gridpress.puzzle.difficulty import (
    editorial_rules,
    level_named,
    technique_named,
    techniques_for,
)
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.patterns import check_mask, clue_counts, symmetries_of
from gridpress.puzzle.ratings import LEVELS, TOP_RATING, Level, Technique, level_of


def ratings_for(kind: Kind, asked: Options) -> tuple[float, float]:
    """The band that the level, the rating and the techniques leave."""
    needs, hardest = (
        technique_named(each) if each else None for each in (asked.needs, asked.hardest)
    )
    level = asked.level
    if level is None and asked.rating is None:
        level = _implied_level(kind, needs if hardest is None else hardest, asked.minutes)
    ratings = _ratings_within(kind, level_named(level) if level else None, asked.rating)
    if hardest is not None:
        ratings = _ratings_of_hardest(kind, hardest, needs, ratings)
    if needs is not None:
        _check_usable(kind, needs, ratings)
    if asked.without:
        _check_without(kind, asked, ratings)
    return ratings


def _implied_level(kind: Kind, technique: Technique | None, minutes: Range | None) -> str | None:
    if technique is not None:
        return level_of(technique.lowest / 10).name
    if minutes is not None:
        return None
    return "medium" if "medium" in kind.clues else next(iter(kind.clues))


def _reachable(kind: Kind) -> list[Technique]:
    """On a classic grid, each direct claiming has a direct pointing with the same effect."""
    skipped = Technique.DIRECT_CLAIMING if kind.is_classic else None
    return [each for each in techniques_for(kind) if each is not skipped]


def _ratings_within(kind: Kind, level: Level | None, rating: Range | None) -> tuple[float, float]:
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


def _check_usable(kind: Kind, technique: Technique, ratings: tuple[float, float]) -> None:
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


def _ratings_of_hardest(
    kind: Kind, hardest: Technique, needs: Technique | None, ratings: tuple[float, float]
) -> tuple[float, float]:
    _check_usable(kind, hardest, ratings)
    if hardest.highest / 10 < ratings[0]:
        level = level_of(hardest.lowest / 10).name
        raise RequestError(
            f"{hardest.label} rates at most {hardest.highest / 10}, so it is the hardest step of "
            f"no puzzle rated {ratings[0]} or more; its level is {level}"
        )
    if needs is not None and needs > hardest:
        raise RequestError(f"`needs` {needs.label} is harder than `hardest` {hardest.label}")
    return max(ratings[0], hardest.lowest / 10), min(ratings[1], hardest.highest / 10)


def _check_without(kind: Kind, asked: Options, ratings: tuple[float, float]) -> None:
    banned = asked.without or ()
    for name in ("needs", "hardest"):
        if (technique := getattr(asked, name)) in banned:
            raise RequestError(f"{technique} is in both `{name}` and `without`")
    if Technique.FULL_HOUSE.label in banned:
        raise RequestError("every solve ends with a full-house, so `without` cannot name it")
    allowed = (each for each in _reachable(kind) if each.label not in banned)
    if not any(e.lowest / 10 <= ratings[1] and ratings[0] <= e.highest / 10 for e in allowed):
        raise RequestError(f"`without` leaves no technique rated {spelled_range(ratings, '.1f')}")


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


def drawn_by(mask: str, kind: Kind, asked: Options) -> tuple[str, tuple[int, int]]:
    """The symmetry and the clues of a pattern, which any that were asked for must agree with."""
    check_mask(mask, kind)
    symmetries, clues = symmetries_of(mask, kind), mask.count("x")
    if asked.symmetry not in (None, *symmetries):
        raise RequestError(
            f"the pattern's symmetry is {symmetries[0]}, not {asked.symmetry}; leave out `symmetry`"
        )
    if asked.clues and not asked.clues[0] <= clues <= asked.clues[1]:
        raise RequestError(
            f"the pattern has {clues} clues, not {spelled_range(asked.clues)}; leave out `clues`"
        )
    return asked.symmetry or symmetries[0], (clues, clues)


def why_not_edited(kind: Kind, clues: tuple[int, int], mask: str | None) -> str | None:
    """The editorial rule that no puzzle with these clues can keep, if one is plain to see."""
    rules = editorial_rules(kind)
    if kind.cell_count - clues[0] <= rules.endgame:
        return f"has more than {rules.endgame} empty cells, and {clues[0]} clues leave fewer"
    shapes = (Shape.ROW, Shape.COLUMN) if kind.has_regions else (Shape.ROW, Shape.COLUMN, Shape.BOX)
    for house in Constraints(kind).houses if mask else ():
        held = sum(mask is not None and mask[cell] == "x" for cell in house.cells)
        if house.shape in shapes and not rules.fewest_in_house <= held <= rules.most_in_house:
            return (
                f"has {rules.fewest_in_house} to {rules.most_in_house} clues in each row, column "
                f"and box, and the pattern has {held} in {house.name}"
            )
    return None


def check_editable(kind: Kind, clues: tuple[int, int], mask: str | None) -> None:
    if reason := why_not_edited(kind, clues, mask):
        raise RequestError(f"an edited puzzle {reason}; leave out `style`")
