"""How hard a puzzle is: the techniques of its kind, the editorial rules, minutes and effort."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from gridpress.errors import RequestError
from gridpress.puzzle.kinds import Kind, kind_named
from gridpress.puzzle.ratings import (
    LEVELS,
    UNIQUENESS,
    WITH_MARKS,
    WITH_RUNS,
    WITH_SUMS,
    Level,
    Technique,
)
from gridpress.puzzle.rules.killer import combinations_of
from gridpress.puzzle.rules.rule import Items

_OTHER_NAMES = {"intermediate": "medium", "advanced": "hard"}
COEFFICIENTS = (0.3826, 0.3426, 0.2958)
"""Of the minutes. `benchmarks/minutes.py` fits them."""
KILLER_WEIGHTS = (49.01, 9.21, -10.13, 6.43, 0.22, 2.23, 1.0)
"""`benchmarks/effort.py` fits all but the last: the books hardly go beyond hard, and effort must
rise there too."""
_ENDLESS = 1000
"""In minutes."""
_STEP_COSTS = {each.label: each.lowest**2 / 1000 for each in Technique}
_BEYOND_EASY = {each.label for each in Technique if each > Technique.HIDDEN_SINGLE_LINE}


def level_named(name: str) -> Level:
    wanted = str(name).strip().lower()
    for level in LEVELS:
        if level.name == _OTHER_NAMES.get(wanted, wanted):
            return level
    raise RequestError.unknown("level", name, (level.name for level in LEVELS))


def technique_named(name: str) -> Technique:
    """Letter case, spaces and hyphens make no difference."""
    letters = re.sub(r"[\s_-]", "", str(name).upper())
    for technique in Technique:
        if technique.name.replace("_", "") == letters:
            return technique
    raise RequestError.unknown("technique", name, (each.label for each in Technique))


@cache
def techniques_for(kind: Kind) -> tuple[Technique, ...]:
    """Those that a solve of this kind may use, from the easiest."""
    own = {technique for meaning in kind.meanings for technique in meaning.techniques}
    left_out = set(WITH_SUMS | WITH_MARKS | WITH_RUNS) - own
    # Sums and signs cannot be worked without pencil marks, in which a naked single is plain to see.
    left_out.add(Technique.NAKED_SINGLE if own else Technique.LAST_CANDIDATE)
    # Swapping two digits keeps the houses of one grid, but no other condition and no other grid.
    if kind.meanings or len(kind.grids) > 1:
        left_out |= UNIQUENESS
    return tuple(each for each in Technique if each not in left_out)


class EditorialRules(NamedTuple):
    """What a puzzle keeps that looks and solves as if an editor had chosen it."""

    fewest_in_house: int
    most_in_house: int
    """Of clues in each row, column and box."""
    digits_shown: int
    opening: int
    """The cells that hidden singles offer before the first step."""
    endgame: int
    """The first step of the puzzle's level comes while more cells than this are empty."""
    steps: int
    """Of the puzzle's level, in `LEVELS_OF_SEVERAL_STEPS`."""


@cache
def editorial_rules(kind: Kind) -> EditorialRules:
    most, endgame = max(kind.digits - 2, 3), 25 * kind.cell_count // 81
    if kind.counts_digits:  # Such rules give the way in, and clues are only a help.
        return EditorialRules(0, most, 0, 0, endgame, 1)
    return EditorialRules(1, most, kind.digits, 3, endgame, 1 if kind.is_small else 2)


EFFORT_BANDS: dict[str, dict[str, tuple[float, float]]] = {
    "classic": {
        "medium": (0, 10.9),
        "hard": (9.6, 12.4),
        "expert": (11.1, math.inf),
        "diabolical": (12.8, 17.9),
        "extreme": (15.5, math.inf),
    },
    "killer": {
        "easy": (0, 345),
        "medium": (335, 359),
        "hard": (349, 369),
        "expert": (360, 386),
        "diabolical": (373, math.inf),
    },
    "greater-than": {"medium": (0, 76), "hard": (62.5, math.inf)},
}
"""By kind and level, the effort that an ordinary order keeps to, so that it is more work than the
level below in nine pairs of ten. `benchmarks/levels.py` shows where levels need that."""


def estimate(rating: float, effort: float, coefficients: Sequence[float] = COEFFICIENTS) -> float:
    """The minutes that a typical solver takes over a classic. Their logarithm is linear."""
    base, per_rating, per_effort = coefficients
    logarithm = base + per_rating * math.log(rating) + per_effort * math.log1p(effort)
    return round(math.exp(logarithm), 1)


def efforts_for(rating: float, minutes: tuple[float, float]) -> tuple[float, float]:
    """The least and the most effort whose `estimate` at this rating lies within the minutes."""
    base, per_rating, per_effort = COEFFICIENTS
    least, most = (
        (min(max(end, 0), _ENDLESS) / math.exp(base) / rating**per_rating) ** (1 / per_effort) - 1
        for end in (minutes[0] - 0.05, minutes[1] + 0.05)
    )
    return least, most


def effort_of(
    kind: str, techniques: Mapping[str, int], minutes: float | None, cages: Items | None
) -> float:
    """Orders the puzzles of one kind. It follows from a puzzle's record, so it is never stored.

    A classic's is its minutes. Other kinds add up their steps, the harder ones counting for more.
    """
    if minutes is not None:
        return minutes
    if cages:
        terms = zip(
            KILLER_WEIGHTS, killer_features(kind_named(kind), techniques, cages), strict=True
        )
        return round(sum(weight * term for weight, term in terms), 1)
    return round(sum(_STEP_COSTS.get(name, 0) * steps for name, steps in techniques.items()), 1)


def killer_features(kind: Kind, techniques: Mapping[str, int], cages: Items) -> tuple[float, ...]:
    """What makes a killer long, in the order of `KILLER_WEIGHTS`."""

    def steps(*used: Technique) -> float:
        return math.log1p(sum(techniques.get(each.label, 0) for each in used))

    innies = [kind.digits] * len(kind.plain_houses)
    for cells in (cage["cells"] for cage in cages):
        for house in _houses_around(kind, *cells):
            innies[house] -= len(cells)
    return (
        steps(Technique.CAGE_COMBINATIONS, Technique.LARGE_CAGE_COMBINATIONS),
        steps(Technique.HIDDEN_SINGLE_BOX),
        steps(Technique.CAGE_REMAINDER),
        steps(Technique.RULE_OF_45),
        sum(_candidates_left(len(cage["cells"]), cage["sum"], kind.digits) for cage in cages),
        sum(0 < left <= 3 for left in innies),  # Houses in which the rule of 45 has work to do.
        sum(_STEP_COSTS[name] * uses for name, uses in techniques.items() if name in _BEYOND_EASY),
    )


@lru_cache(maxsize=8192)
def _houses_around(kind: Kind, *cells: int) -> list[int]:
    houses, is_in = enumerate(kind.plain_houses), set(cells).issubset
    return [number for number, (_, _, own) in houses if cells[0] in own and is_in(own)]


@cache
def _candidates_left(size: int, total: int, digits: int) -> int:
    """Those that a cage's sum leaves its cells."""
    return size * len(set().union(*combinations_of(size, total, digits)))
