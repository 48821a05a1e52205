"""What to generate: the options, checked against each other and with their defaults filled in.

The functions below `Request` narrow an option to what the generator can make, or say why it cannot.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

from gridpress.errors import RequestError, within
from gridpress.generating.options import (
    EDITED,
    PLAIN,
    PREFERRED,
    Options,
    spelled_range,
)
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.difficulty import (
    EFFORT_BANDS,
    editorial_rules,
    level_named,
    technique_named,
    techniques_for,
)
from gridpress.puzzle.kinds import Kind, kind_named, nearest_made
from gridpress.puzzle.patterns import (
    check_mask,
    clue_counts,
    mask_of,
    symmetries_for,
    symmetries_of,
)
from gridpress.puzzle.ratings import LEVELS, TOP_RATING, Level, Technique, level_of
from gridpress.puzzle.shapes import HouseType

USUAL_SYMMETRY = "rot180"
_STRONG_SYMMETRIES = ("dihedral", "rot90")
_MORE_DIGS = {"classic": 16, "8x8": 16, "6x6": 3}


@dataclass(frozen=True, slots=True, kw_only=True)
class Request(Options):
    """Its `level` is None if the ratings span several."""

    kind: str
    symmetry: str
    rating: tuple[float, float]
    clues: tuple[int, int]
    style: str
    may_drop_symmetry: bool
    """When none was asked for, and the kind has so few symmetric puzzles that they run out."""

    @classmethod
    def parse(cls, level: str | None = None, **given: Any) -> Self:
        """Refuses what is mistyped or known to be impossible, at the option that is to blame."""
        asked = Options.parse(level=level, **given)
        kind = kind_named(asked.kind)
        _check_made(kind, asked.symmetry)
        rating = _ratings_for(kind, asked)
        if asked.minutes is not None and not kind.is_classic:
            words = f"minutes are estimated for classic puzzles only, not {kind.name}"
            raise RequestError(words, at="minutes")
        symmetry, clues = asked.symmetry or USUAL_SYMMETRY, _default_clues(kind, rating)
        mask = asked.pattern and mask_of(asked.pattern)
        if mask:
            symmetry, clues = _drawn_by(mask, kind, asked)
        elif asked.clues is not None:
            clues = _clues_within(asked.clues, kind, symmetry)
        if asked.style == EDITED and (reason := why_not_edited(kind, clues, mask)):
            raise RequestError(
                f"an edited puzzle {reason}", at="style", advice="leave out {@style}"
            )
        lowest, highest = map(level_of, rating)
        filled: dict[str, Any] = {
            "level": lowest.name if lowest is highest else None,
            "kind": kind.name,
            "symmetry": symmetry,
            "rating": rating,
            "clues": clues,
            "style": PLAIN,
            "may_drop_symmetry": kind.has_few_grids and not (asked.symmetry or mask),
        }
        request = cls(**asked.given() | filled)
        return replace(request, style=asked.style or request.usual_style)

    @property
    def tenths(self) -> tuple[int, int]:
        return round(10 * self.rating[0]), round(10 * self.rating[1])

    @property
    def is_whole_level(self) -> bool:
        return self.rating == level_of(self.rating[0]).ratings

    @property
    def has_usual_clues(self) -> bool:
        return self.clues == _default_clues(kind_named(self.kind), self.rating)

    @property
    def usual_style(self) -> str:
        """The editorial rules are only a preference where an option may leave no room for them."""
        narrow = self.needs or self.hardest or self.minutes or self.pattern
        usual = self.is_whole_level and self.has_usual_clues
        return EDITED if usual and not narrow and not self._has_strong_symmetry else PREFERRED

    @property
    def _is_ordinary(self) -> bool:
        return self.style == self.usual_style == EDITED and not self.steps

    @property
    def more_digs(self) -> int:
        """How many times more often a grid is dug than otherwise. That saves filling new ones."""
        return _MORE_DIGS.get(self.kind, 1) if self._is_ordinary else 1

    @property
    def effort_band(self) -> tuple[float, float] | None:
        """What keeps an ordinary order apart from the levels beside it."""
        return EFFORT_BANDS.get(self.kind, {}).get(str(self.level)) if self._is_ordinary else None

    @property
    def _has_strong_symmetry(self) -> bool:
        """The smaller the grid, the fewer puzzles a symmetry leaves to choose from."""
        kind = kind_named(self.kind)
        if self.symmetry == "none" or self.may_drop_symmetry:
            return False
        if self.symmetry == USUAL_SYMMETRY:
            return kind.has_few_grids
        return kind.is_small or self.symmetry in _STRONG_SYMMETRIES

    def options(self) -> dict[str, Any]:
        """The one form that is stored, which `parse` reads. It leaves out what is not set."""
        given = self.given()
        if self.may_drop_symmetry:
            del given["symmetry"]
        return {name: list(x) if isinstance(x, tuple) else x for name, x in given.items()}

    def asked(self) -> Options:
        """As a person would order it: its level, and whatever is not the default."""
        is_any_rating = self.minutes and self.rating == (1.0, TOP_RATING)
        follows = {
            "kind": self.kind == "classic",
            "symmetry": self.symmetry == USUAL_SYMMETRY or self.pattern,
            "rating": is_any_rating or self.is_whole_level or self.hardest,
            "clues": self.has_usual_clues or self.pattern,
            "style": self.style == self.usual_style,
        }
        return Options(**{name: x for name, x in self.given().items() if not follows.get(name)})

    def describe(self) -> str:
        """A few words: `hard, 30 clues, needs x-wing`."""
        asked = self.asked()
        return ", ".join(
            [*([] if asked.level or asked.rating else ["any level"]), *asked.in_words()]
        )


def _check_made(kind: Kind, symmetry: str | None) -> None:
    if not kind.clues:
        raise RequestError(
            "{kind} puzzles can be solved, graded and printed, but not generated; "
            "the nearest kind that can is {nearest}",
            code="not_generated",
            at="kind",
            kind=kind.name,
            nearest=nearest_made(kind).name,
        )
    if symmetry and symmetry not in symmetries_for(kind):
        known = ", ".join(symmetries_for(kind))
        words = f"a {kind.name} cannot have the symmetry {symmetry}; choose from {known}"
        raise RequestError(words, at="symmetry")


def _ratings_for(kind: Kind, asked: Options) -> tuple[float, float]:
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
        with within("needs", place=""):
            _check_usable(kind, needs, ratings)
    if asked.without:
        _check_without(kind, asked, ratings)
    return ratings


def _implied_level(kind: Kind, technique: Technique | None, minutes: object) -> str | None:
    if technique is not None:
        return level_of(technique.lowest / 10).name
    if minutes is not None:
        return None
    return "medium" if "medium" in kind.clues else next(iter(kind.clues))


def _reachable(kind: Kind) -> list[Technique]:
    """On a classic grid, each direct claiming has a direct pointing with the same effect."""
    skipped = Technique.DIRECT_CLAIMING if kind.is_classic else None
    return [each for each in techniques_for(kind) if each is not skipped]


@within("rating", place="")
def _ratings_within(
    kind: Kind, level: Level | None, asked: tuple[float, float] | None
) -> tuple[float, float]:
    floor, ceiling = level.ratings if level else (1.0, TOP_RATING)
    if asked is None:
        return floor, ceiling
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


@within("hardest", place="")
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
        words = "{@needs} {needs} is harder than {@hardest} {hardest}"
        raise RequestError(words, code="contradiction", needs=needs.label, hardest=hardest.label)
    return max(ratings[0], hardest.lowest / 10), min(ratings[1], hardest.highest / 10)


@within("without", place="")
def _check_without(kind: Kind, asked: Options, ratings: tuple[float, float]) -> None:
    banned = asked.without or ()
    for name in ("needs", "hardest"):
        if (technique := getattr(asked, name)) in banned:
            words = "{technique} is in both {@" + name + "} and {@without}"
            raise RequestError(words, code="contradiction", technique=technique)
    if Technique.FULL_HOUSE.label in banned:
        raise RequestError("every solve ends with a full-house, so none can do without it")
    allowed = (each for each in _reachable(kind) if each.label not in banned)
    if not any(e.lowest / 10 <= ratings[1] and ratings[0] <= e.highest / 10 for e in allowed):
        words = "{@without} leaves no technique rated {rating}"
        raise RequestError(words, code="contradiction", rating=spelled_range(ratings, ".1f"))


def _default_clues(kind: Kind, ratings: tuple[float, float]) -> tuple[int, int]:
    first, last = (LEVELS.index(level_of(rating)) for rating in ratings)
    levels = [level.name for level in LEVELS[first : last + 1]]
    if missing := [level for level in levels if level not in kind.clues]:
        raise RequestError(
            f"{kind.name} puzzles cannot be made at the level {missing[0]}; "
            f"choose from {', '.join(kind.clues)}",
            at="level",
        )
    ends = [end for level in levels for end in kind.clues[level]]
    return min(ends), max(ends)


@within("clues", place="")
def _clues_within(asked: tuple[int, int], kind: Kind, symmetry: str) -> tuple[int, int]:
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
    low, high = max(asked[0], kind.fewest_clues), min(asked[1], kind.cell_count - 1)
    counts = sorted(clue_counts(symmetry, kind))
    if not any(low <= count <= high for count in counts):
        below = [count for count in counts if kind.fewest_clues <= count < low]
        above = [count for count in counts if high < count < kind.cell_count]
        near = " or ".join(map(str, below[-1:] + above[:1]))
        raise RequestError(
            f"the symmetry {symmetry} cannot give {spelled_range(asked)} clues; try {near}"
        )
    return low, high


def _drawn_by(mask: str, kind: Kind, asked: Options) -> tuple[str, tuple[int, int]]:
    """The symmetry and the clues of a pattern, which any that were asked for must agree with."""
    check_mask(mask, kind)
    symmetries, clues = symmetries_of(mask, kind), mask.count("x")
    if asked.symmetry not in (None, *symmetries):
        raise RequestError(
            f"the pattern's symmetry is {symmetries[0]}, not {asked.symmetry}",
            at="symmetry",
            advice="leave out {@symmetry}",
        )
    if asked.clues and not asked.clues[0] <= clues <= asked.clues[1]:
        raise RequestError(
            f"the pattern has {clues} clues, not {spelled_range(asked.clues)}",
            at="clues",
            advice="leave out {@clues}",
        )
    return asked.symmetry or symmetries[0], (clues, clues)


def why_not_edited(kind: Kind, clues: tuple[int, int], mask: str | None) -> str | None:
    """The editorial rule that no puzzle with these clues can keep, if one is plain to see."""
    rules = editorial_rules(kind)
    if kind.cell_count - clues[0] <= rules.endgame:
        return f"has more than {rules.endgame} empty cells, and {clues[0]} clues leave fewer"
    types = [HouseType.ROW, HouseType.COLUMN, *([] if kind.has_regions else [HouseType.BOX])]
    for house in Constraints(kind).houses if mask else ():
        held = sum(mask is not None and mask[cell] == "x" for cell in house.cells)
        if house.type in types and not rules.fewest_in_house <= held <= rules.most_in_house:
            return (
                f"has {rules.fewest_in_house} to {rules.most_in_house} clues in each row, column "
                f"and box, and the pattern has {held} in {house.name}"
            )
    return None
