"""The options that say which puzzles are meant: the one definition of them.

`generate` makes puzzles by them. Search, export, claims, slots and book sections choose by them.
Flags, forms, the API's schema, a slot's keys and the manual's reference all derive from `OPTIONS`.

A new option is a field of `Options`. Then `generate.py` or `generator.py` must make puzzles that
meet it, and `in_detail` in `models/stock/selection.py` must find those that do.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, Literal, Self

from gridpress.errors import RequestError
from gridpress.puzzle.difficulty import level_named, technique_named
from gridpress.puzzle.kinds import KINDS, kind_named
from gridpress.puzzle.patterns import SYMMETRIES, named_patterns, read_pattern, symmetry_named
from gridpress.puzzle.ratings import LEVELS, UNIQUENESS, Technique

STYLES = EDITED, PREFERRED, PLAIN = "edited", "preferred", "plain"
"""Whether the editorial rules must hold, hold where they can, or are not looked at."""
ENDLESS_MINUTES = 999.0
"""The upper end of a range that is meant to have none."""
_MOST_MINUTES = 10_000
_MOST_STEPS = 500
_TECHNIQUES = tuple(each.label for each in Technique)
_NUMBER = r"\s*([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*"
_RANGE = re.compile(f"{_NUMBER}(?:[-\N{EN DASH}]{_NUMBER})?")

Range = str | float | tuple[float, float] | list[float]
"""One number or two: `30`, `"28-32"` or `(28, 32)`."""


def _read_range(name: str, value: Range) -> tuple[float, float]:
    text = "-".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    match = _RANGE.fullmatch(text)
    if not match:
        raise RequestError(f"{name} must be a number or a range written LOW-HIGH, not {value!r}")
    low, high = float(match[1]), float(match[2] or match[1])
    if low > high:
        raise RequestError(f"{name} {text.strip()} runs backwards; put the lower number first")
    return low, high


def spelled_range(ends: tuple[float, float], style: str = "g") -> str:
    return "-".join(format(end, style) for end in dict.fromkeys(ends))


def _read_clues(value: Range) -> tuple[int, int]:
    low, high = ends = _read_range("clues", value)
    if not (low.is_integer() and high.is_integer()):
        raise RequestError(f"clues must be whole numbers, not {spelled_range(ends)}")
    return int(low), int(high)


def minutes_range(value: Range) -> tuple[float, float]:
    """One whole number stands for the times that round to it."""
    low, high = _read_range("minutes", value)
    if not 0 < high <= _MOST_MINUTES:
        raise RequestError(f"minutes must be above 0 and at most {_MOST_MINUTES:,}, not {high:g}")
    return _rounding_to(low) if low == high and low.is_integer() else (low, high)


def _rounding_to(whole: float) -> tuple[float, float]:
    return whole - 0.5, round(whole + 0.4, 1)


def _typed_minutes(ends: tuple[float, float]) -> str:
    whole = round(ends[1])
    return str(whole) if ends == _rounding_to(whole) else spelled_range(ends)


def spelled_minutes(ends: tuple[float, float]) -> str:
    if ends[1] >= ENDLESS_MINUTES > ends[0] + 1:
        return f"{ends[0]:g} minutes or more"
    return f"{_typed_minutes(ends)} minutes" if ends[0] else f"up to {ends[1]:g} minutes"


def _read_technique(name: str) -> str:
    return technique_named(name).label


def _read_techniques(given: object) -> tuple[str, ...] | None:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    found: set[Technique] = set()
    for name in (part.strip() for each in listed for part in re.split("[,;]", str(each))):
        if name:
            found |= UNIQUENESS if name.lower() == "uniqueness" else {technique_named(name)}
    return tuple(each.label for each in sorted(found)) or None


def _read_steps(value: object) -> int:
    text = str(value).strip()
    if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= _MOST_STEPS:
        raise RequestError(f"steps must be a whole number from 1 to {_MOST_STEPS}, not {value!r}")
    return int(text)


def _read_style(name: str) -> str:
    if (style := str(name).strip().lower()) not in STYLES:
        raise RequestError.unknown("style", name, STYLES)
    return style


@dataclass(frozen=True, slots=True)
class Option:
    label: str
    help: str
    """A short sentence, which stands beside its flag or its field."""
    example: str
    read: Callable[[Any], Any]
    """From any spelling to the standard one, which it also takes."""
    takes: Literal["NAME", "TECHNIQUE", "TECHNIQUES", "PATTERN", "RANGE", "N"] = "NAME"
    choices: tuple[str, ...] = ()
    typed: Callable[[Any], str] = str
    """A value as one would type it."""
    said: Callable[[Any], str] = str
    """A value as part of a description: "needs x-wing"."""
    default: str = ""
    """What `generate` does without it, in words. In choosing from the stock, any puzzle will do."""
    more: str = ""
    """What the reference says besides."""


def _option(*about: Any, **more: Any) -> Any:
    return field(default=None, metadata={"option": Option(*about, **more)})


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """None means that it was not given. `parse` checks each option alone, and `Request` all."""

    level: str | None = _option(
        "Level",
        "How hard it is.",
        "hard",
        lambda name: level_named(name).name,
        choices=tuple(each.name for each in LEVELS),
        default="medium",
        more="Without it, `rating`, `hardest`, `needs` or `minutes` decides. A 4x4 is `beginner`.",
    )
    kind: str | None = _option(
        "Kind",
        "Its shape and rules, joined by +.",
        "classic",
        lambda name: kind_named(name).name,
        choices=tuple(KINDS),
        default="classic",
    )
    symmetry: str | None = _option(
        "Symmetry",
        "That of the clues' places.",
        "rot180",
        symmetry_named,
        choices=tuple(SYMMETRIES),
        said="symmetry {}".format,
        default="rot180",
        more="`rot180` is a half turn and `rot90` a quarter turn. `mirror` is left to right, "
        "`flip` top to bottom, and `dihedral` all of them.",
    )
    rating: tuple[float, float] | None = _option(
        "Rating",
        "A rating, or a band of them.",
        "3.0-3.4",
        partial(_read_range, "rating"),
        "RANGE",
        typed=spelled_range,
        said=lambda ends: f"rated {spelled_range(ends, '.1f')}",
        default="all of the level's",
    )
    clues: tuple[int, int] | None = _option(
        "Clues",
        "How many clues it has.",
        "28-32",
        _read_clues,
        "RANGE",
        typed=spelled_range,
        said=lambda ends: f"{spelled_range(ends)} clues",
        default="by level",
    )
    needs: str | None = _option(
        "Needs",
        "A technique that the solve uses, perhaps with harder ones.",
        "x-wing",
        _read_technique,
        "TECHNIQUE",
        _TECHNIQUES,
        said="needs {}".format,
    )
    hardest: str | None = _option(
        "Hardest step",
        "A technique that the solve uses, with none harder.",
        "x-wing",
        _read_technique,
        "TECHNIQUE",
        _TECHNIQUES,
        said="hardest {}".format,
    )
    without: tuple[str, ...] | None = _option(
        "Without",
        "Techniques that the solve does not use.",
        "uniqueness,nishio",
        _read_techniques,
        "TECHNIQUES",
        typed=", ".join,
        said=lambda names: f"without {' or '.join(names)}",
        more="`uniqueness` names all that assume one solution.",
    )
    steps: int | None = _option(
        "Steps of its level",
        "At least so many steps use a technique of its level.",
        "3",
        _read_steps,
        "N",
        said="{} steps or more".format,
    )
    pattern: str | None = _option(
        "Pattern",
        "Exactly these cells are clues: a name, or a mask with x for a clue and . for none.",
        "heart",
        read_pattern,
        "PATTERN",
        tuple(named_patterns()),
        said=lambda name: f"pattern {name if name in named_patterns() else 'of its own'}",
        more="It decides the symmetry and the number of clues.",
    )
    minutes: tuple[float, float] | None = _option(
        "Minutes",
        "The estimated time to solve it.",
        "8-12",
        minutes_range,
        "RANGE",
        typed=_typed_minutes,
        said=spelled_minutes,
        more="For classic puzzles only. One whole number stands for the times that round to it.",
    )
    style: str | None = _option(
        "Style",
        "Whether the editorial rules must hold.",
        EDITED,
        _read_style,
        choices=STYLES,
        default="edited, or preferred for a narrow order",
    )

    @classmethod
    def parse(cls, **given: Any) -> Self:
        """From the options as a user gave them. A subclass's own fields pass as they are."""
        values = {name: value for name, value in given.items() if value is not None}
        problems = []
        for name in filter(values.__contains__, OPTIONS):
            try:
                values[name] = OPTIONS[name].read(values[name])
            except RequestError as error:
                problems.append(replace(error.problem, path=(name,)))
        if problems:
            raise RequestError.of(*problems)
        return cls(**values)

    def given(self) -> dict[str, Any]:
        """As keywords for `parse` or `generate`."""
        return {name: value for name in OPTIONS if (value := getattr(self, name)) is not None}

    def as_typed(self) -> dict[str, str]:
        return {name: OPTIONS[name].typed(value) for name, value in self.given().items()}

    def in_words(self) -> list[str]:
        return [OPTIONS[name].said(value) for name, value in self.given().items()]


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options)}
