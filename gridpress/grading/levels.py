"""The levels: bands of the rating scale that never overlap."""

from dataclasses import dataclass
from functools import lru_cache

from gridpress.errors import RequestError

TOP_RATING = 12.0
"""Above every rating that the grader can give."""


@dataclass(frozen=True, slots=True)
class Level:
    name: str
    ratings: tuple[float, float]


LEVELS = (
    Level("beginner", (1.0, 1.2)),
    Level("easy", (1.3, 1.5)),
    Level("medium", (1.6, 2.5)),
    Level("hard", (2.6, 4.0)),
    Level("expert", (4.1, 6.2)),
    Level("diabolical", (6.3, 7.9)),
    Level("extreme", (8.0, TOP_RATING)),
)
_OTHER_NAMES = {"intermediate": "medium", "advanced": "hard"}


def level_named(name: str) -> Level:
    wanted = str(name).strip().lower()
    for level in LEVELS:
        if level.name == _OTHER_NAMES.get(wanted, wanted):
            return level
    raise RequestError.unknown("level", name, (level.name for level in LEVELS))


@lru_cache
def level_of(rating: float) -> Level:
    return next(level for level in LEVELS if rating <= level.ratings[1])
