"""The options that say which puzzles are meant: the one definition of them.

`generate` makes puzzles by them. Search, export, claims, slots and book sections choose by them.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

from gridpress.errors import RequestError
from gridpress.generating.ranges import (
    Range,
    minutes_range,
    parse_range,
    spelled_minutes,
    spelled_range,
)
from gridpress.puzzle.difficulty import level_named, technique_named
from gridpress.puzzle.kinds import KINDS, kind_named
from gridpress.puzzle.patterns import SYMMETRIES, named_patterns, read_pattern, symmetry_named
from gridpress.puzzle.ratings import LEVELS, UNIQUENESS, Technique

STYLES = EDITED, PREFERRED, PLAIN = "edited", "preferred", "plain"
"""Whether the editorial rules must hold, hold where they can, or are not looked at."""
_MOST_STEPS = 500
_TECHNIQUES = tuple(each.label for each in Technique)


class Option(NamedTuple):
    read: Callable[[Any], Any]
    """From any spelling to the standard one, which it also takes."""
    takes: str
    """What a value is, in a word: `NAME`, `RANGE`, `TECHNIQUES`, `N`..."""
    meaning: str
    example: str
    choices: tuple[str, ...] = ()


def _option(*about: Any, **more: Any) -> Any:
    return field(default=None, metadata={"option": Option(*about, **more)})


def _named(
    read: Callable[[str], str], meaning: str, example: str, *choices: str, takes: str = "NAME"
) -> Any:
    return _option(read, takes, meaning, example, choices)


def _technique(name: str) -> str:
    return technique_named(name).label


def _techniques(given: object) -> tuple[str, ...] | None:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    found: set[Technique] = set()
    for name in (part.strip() for each in listed for part in re.split("[,;]", str(each))):
        if name:
            found |= UNIQUENESS if name.lower() == "uniqueness" else {technique_named(name)}
    return tuple(each.label for each in sorted(found)) or None


def _style(name: str) -> str:
    if (style := str(name).strip().lower()) not in STYLES:
        raise RequestError.unknown("style", name, STYLES)
    return style


def _clues(value: Range) -> tuple[float, ...]:
    return tuple(int(end) if end.is_integer() else end for end in parse_range(value, "clues"))


def _steps(value: object) -> int:
    text = str(value).strip()
    if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= _MOST_STEPS:
        raise RequestError(f"steps must be a whole number from 1 to {_MOST_STEPS}, not {value!r}")
    return int(text)


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """None means that it was not given. `parse` checks each option alone, and `Request` all."""

    level: str | None = _named(
        lambda name: level_named(name).name, "How hard", "hard", *(each.name for each in LEVELS)
    )
    kind: str | None = _named(lambda name: kind_named(name).name, "The rules", "classic", *KINDS)
    symmetry: str | None = _named(symmetry_named, "Of the clues", "rot180", *SYMMETRIES)
    clues: tuple[float, float] | None = _option(_clues, "RANGE", "How many clues", "28-32")
    rating: tuple[float, float] | None = _option(
        lambda value: parse_range(value, "rating"), "RANGE", "A band of ratings", "3.0-3.4"
    )
    minutes: tuple[float, float] | None = _option(
        minutes_range, "RANGE", "Estimated time to solve", "8-12"
    )
    needs: str | None = _named(
        _technique, "One that the solve uses", "x-wing", *_TECHNIQUES, takes="TECHNIQUE"
    )
    hardest: str | None = _named(
        _technique, "That of the hardest step", "x-wing", *_TECHNIQUES, takes="TECHNIQUE"
    )
    without: tuple[str, ...] | None = _option(
        _techniques, "TECHNIQUES", "Those that the solve does not use", "uniqueness,nishio"
    )
    steps: int | None = _option(_steps, "N", "At least so many steps of its level", "3")
    pattern: str | None = _named(
        read_pattern, "Exactly these cells are clues", "heart", *named_patterns(), takes="PATTERN"
    )
    style: str | None = _named(_style, "With or without the editorial rules", EDITED, *STYLES)

    @classmethod
    def parse(cls, **given: Any) -> Self:
        """From the options as a user gave them. A subclass's own fields pass as they are."""
        known = {name: value for name, value in given.items() if value is not None}
        return cls(**known | {n: OPTIONS[n].read(known[n]) for n in OPTIONS if n in known})

    def given(self) -> dict[str, Any]:
        """As keywords for `parse`, `Request.parse` or `generate`."""
        return {name: value for name in OPTIONS if (value := getattr(self, name)) is not None}

    def solve_and_look(self) -> list[str]:
        """In words, those that are about the techniques and the pattern."""
        drawn = self.pattern if self.pattern in named_patterns() else "of its own"
        parts = (
            self.needs and f"needs {self.needs}",
            self.hardest and f"hardest {self.hardest}",
            self.without and f"without {' or '.join(self.without)}",
            self.steps and f"{self.steps} steps or more",
            self.pattern and f"pattern {drawn}",
        )
        return [part for part in parts if part]

    def in_words(self) -> list[str]:
        parts = (
            self.level,
            self.kind,
            self.symmetry,
            self.rating and f"rated {spelled_range(self.rating, '.1f')}",
            self.clues and f"{spelled_range(self.clues)} clues",
            *self.solve_and_look(),
            self.minutes and spelled_minutes(self.minutes),
            self.style,
        )
        return [part for part in parts if part]


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options)}
