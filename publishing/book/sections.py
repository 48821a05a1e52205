"""A section of a book: its keys, and the puzzles that they call for."""

from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, ValidationError, model_validator

from gridpress.errors import RequestError
from gridpress.puzzle.difficulty import technique_named
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.ratings import LEVELS, Technique, level_of
from publishing.book.printers import MOST_PAGES
from publishing.settings.keys import key
from publishing.settings.schedule import Slot
from publishing.settings.values import PROSE_HELP, LevelName, Name, Prose, listed

PUZZLES_TO_A_PAGE = {1: (1, 1), 2: (1, 2), 4: (2, 2), 6: (2, 3), 9: (3, 3)}
"""Columns and rows."""
ANSWERS_TO_A_PAGE = PUZZLES_TO_A_PAGE | {12: (3, 4)}
MOST_PUZZLES = MOST_PAGES * max(PUZZLES_TO_A_PAGE)

Mix = dict[Slot, int]
"""How many puzzles of each sort."""


def _to_a_page(what: str, counts: Collection[int]) -> BeforeValidator:
    def checked(given: object) -> object:
        if isinstance(given, int) and given not in counts:
            *fewer, most = map(str, counts)
            raise RequestError(f"a page holds {', '.join(fewer)} or {most} {what}, not {given}")
        return given

    return BeforeValidator(checked)


PuzzleId = Annotated[int, Field(ge=1, lt=2**63)]
PerPage = Annotated[StrictInt, _to_a_page("puzzles", PUZZLES_TO_A_PAGE)]
AnswersPerPage = Annotated[StrictInt, _to_a_page("answers", ANSWERS_TO_A_PAGE)]


class Section(Slot):
    """So many puzzles of one sort, under one heading."""

    level: LevelName | None = key(  # type: ignore[assignment]
        "Level", default=None, choices=[each.name for each in LEVELS], blank="by its options"
    )
    count: Annotated[StrictInt, Field(ge=1, le=MOST_PUZZLES)] | None = key(
        "Puzzles",
        more="A `rating` that spans levels shares them evenly. With `pages` it is a share.",
        default=None,
    )
    title: Name | None = key("Heading", default=None, blank="by its puzzles")
    per_page: PerPage | None = key(
        "Puzzles to a page",
        more="Exactly so many, even of a large grid.",
        default=None,
        choices=list(PUZZLES_TO_A_PAGE),
        blank="the book's",
        advanced=True,
    )
    answers_per_page: AnswersPerPage | None = key(
        "Answers to a page",
        default=None,
        choices=list(ANSWERS_TO_A_PAGE),
        blank="the book's",
        advanced=True,
    )
    lesson: StrictBool = key("Open with a lesson", default=False, advanced=True)
    candidates: StrictBool = key("Print the candidates", default=False, advanced=True)
    puzzles: Annotated[tuple[PuzzleId, ...], BeforeValidator(listed), Field(max_length=1000)] = key(
        "These very puzzles",
        "Their ids, with commas.",
        more="They come first, in this order, and must meet its options. `count` may add others.",
        default=(),
        advanced=True,
    )
    text: Prose = key(
        "Words below the heading", PROSE_HELP, default="", sort="lines", advanced=True
    )

    @model_validator(mode="before")
    @classmethod
    def _with_a_level(cls, value: object) -> object:
        """Unlike a slot, it is always a table, and `mix` finds its levels."""
        return value

    @model_validator(mode="after")
    def _check_section(self) -> Self:
        if len(kind_named(self.kind).grids) > 1 and (self.per_page or 1) > 1:
            words = f"a {self.kind} needs a page of its own; leave this out"
            raise RequestError(words, at="per_page")
        if not (self.count or self.puzzles):
            raise RequestError("is missing, and is required", code="missing", at="count")
        if self.count and self.count < len(self.puzzles):
            raise RequestError(f"is less than the {len(self.puzzles)} puzzles named", at="count")
        if not _slots_of(self):
            raise RequestError("is missing, and does not follow from the other options", at="level")
        return self

    @property
    def from_stock(self) -> int:
        """How many puzzles it has besides those that it names."""
        return self.count - len(self.puzzles) if self.count else 0

    @property
    def has_one_kind(self) -> bool:
        """One that only names its puzzles may mix any."""
        return bool("kind" in self.model_fields_set or self.from_stock or self.lettering)

    def mix(self, count: int | None = None) -> Mix:
        """What it calls for from the stock. A band of ratings is shared evenly among its levels."""
        slots, count = _slots_of(self), self.from_stock if count is None else count
        each, spare = divmod(count, len(slots))
        return {slot: each + (n < spare) for n, slot in enumerate(slots[:count])}

    def technique(self) -> Technique | None:
        """The one that all its puzzles need, if it names any."""
        name = self.hardest or self.needs
        return technique_named(name) if name else None


@lru_cache(maxsize=256)
def _slots_of(section: Section) -> list[Slot]:
    options, slots = section.options().given(), []
    lowest, highest = (LEVELS.index(level_of(each)) for each in section.request().rating)
    for level in LEVELS[lowest : highest + 1]:
        with suppress(ValidationError):  # The other options may rule a level out.
            slots.append(Slot.model_validate(options | {"level": level.name}))
    return slots
