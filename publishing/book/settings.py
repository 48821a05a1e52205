"""A book's keys, as its file, the flags or a form give them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, ValidationError, model_validator

from gridpress.errors import RequestError
from gridpress.puzzle.difficulty import technique_named
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.ratings import LEVELS, Technique, level_of
from publishing.book.design import PUZZLES_TO_A_PAGE, SCHEMES
from publishing.book.kdp import MOST_PAGES, PAPERS, TRIMS
from publishing.book.mistakes import table_name
from publishing.book.values import (
    AnswersPerPage,
    FileName,
    PerPage,
    Prose,
    one_of,
    parse_isbn,
    parse_language,
    parse_page_range,
)
from publishing.settings.keys import Keys
from publishing.settings.schedule import Slot
from publishing.settings.values import LevelName, Name, Words, choice_of_symbols, listed

MOST_PUZZLES = MOST_PAGES * max(PUZZLES_TO_A_PAGE)
MOST_SECTIONS = MOST_OWN_PAGES = 60

Files = Mapping[str, bytes]
"""Fonts, pictures and PDFs, by the names that the keys give them. A name is never opened."""


class Cover(Keys):
    scheme: Annotated[str, one_of("scheme", SCHEMES)] = "navy"
    blurb: Prose | None = None
    picture: FileName | None = None


class Look(Keys):
    """All that may change while a book keeps its puzzles. A reprint's paper fills the gaps."""

    title: Name | None = None
    subtitle: Words | None = None
    author: Words = ""
    copyright: Words | None = None
    isbn: Annotated[str, BeforeValidator(parse_isbn)] | None = None
    trim: Annotated[str, one_of("trim", TRIMS)] = "6x9"
    paper: Annotated[str, one_of("paper", PAPERS)] = "white"
    per_page: PerPage | None = None
    answers_per_page: AnswersPerPage | None = None
    large_print: StrictBool = False
    minutes: StrictBool | None = None
    """Whether to print them. By default a book from a file does not, and any other does."""
    language: Annotated[str, BeforeValidator(parse_language)] | None = None
    level_names: dict[LevelName, Name] = Field(default_factory=dict)
    font: FileName | None = None
    symbols: Annotated[str | tuple[str, ...], BeforeValidator(choice_of_symbols)] | None = None
    cover: Cover = Cover()

    def file_names(self) -> Iterator[tuple[str, str]]:
        """Each key that names a file, with that name."""
        named = ("font", self.font), ("cover.picture", self.cover.picture)
        return ((key, name) for key, name in named if name)


class Section(Slot):
    """So many puzzles of one sort, under one heading."""

    level: LevelName | None = None  # type: ignore[assignment]
    """Without one, the levels are those that `generate` would make."""
    title: Name | None = None
    text: Prose = ""
    count: Annotated[StrictInt, Field(ge=1, le=MOST_PUZZLES)]
    per_page: PerPage | None = None
    answers_per_page: AnswersPerPage | None = None
    lesson: StrictBool = False

    @model_validator(mode="before")
    @classmethod
    def _with_a_level(cls, value: object) -> object:
        """Unlike a slot, it is always a table, and `mix` finds its levels."""
        return value

    @model_validator(mode="after")
    def _check_section(self) -> Self:
        if len(KINDS[self.kind].grids) > 1 and (self.per_page or 1) > 1:
            raise RequestError(f"per_page: a {self.kind} needs a page of its own; leave this out")
        if not self.mix():
            raise RequestError("level: is missing, and does not follow from the other options")
        return self

    def mix(self) -> dict[Slot, int]:
        """The puzzles that it calls for. A band of ratings is shared evenly among its levels."""
        options, slots = self.options().given(), []
        lowest, highest = (LEVELS.index(level_of(each)) for each in self.request().rating)
        for level in LEVELS[lowest : highest + 1]:
            with suppress(ValidationError):  # The other options may rule a level out.
                slots.append(Slot.model_validate(options | {"level": level.name}))
        each, spare = divmod(self.count, len(slots) or 1)
        return {slot: each + (n < spare) for n, slot in enumerate(slots[: self.count])}

    def technique(self) -> Technique | None:
        """The one that all its puzzles need, if it names any."""
        name = self.hardest or self.needs
        return technique_named(name) if name else None


class OwnPage(Keys):
    """Something of the author's own, which may run to several pages."""

    place: Annotated[str, one_of("place", ("opening", "front", "back"))] = "front"
    title: Words = ""
    text: Prose = ""
    align: Annotated[str, one_of("align", ("left", "centre"), center="centre")] = "left"
    lines: Annotated[StrictInt, Field(ge=0, le=20)] = 0
    """Ruled, to write on."""
    picture: FileName | None = None
    pdf: FileName | None = None
    pages: Annotated[tuple[int, int], BeforeValidator(parse_page_range)] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.pdf and (self.text or self.picture or self.lines):
            raise RequestError("pdf: fills its pages; put text, picture or lines in another page")
        if self.pages and not self.pdf:
            raise RequestError("pages: chooses among the pages of a pdf, and there is none")
        if not (self.title or self.text or self.picture or self.pdf):
            raise RequestError("is empty; give a title, text, picture or pdf")
        return self


class BookSettings(Look):
    name: Name
    section: Annotated[tuple[Section, ...], BeforeValidator(listed)]
    page: Annotated[tuple[OwnPage, ...], BeforeValidator(listed)] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 1 <= len(self.section) <= MOST_SECTIONS:
            raise RequestError(f"section: a book has 1 to {MOST_SECTIONS}, not {len(self.section)}")
        if len(self.page) > MOST_OWN_PAGES:
            raise RequestError(f"page: a book has at most {MOST_OWN_PAGES}, not {len(self.page)}")
        if (count := sum(section.count for section in self.section)) > MOST_PUZZLES:
            raise RequestError(f"count: {count:,} puzzles cannot fit {MOST_PAGES} pages")
        return self

    def file_names(self) -> Iterator[tuple[str, str]]:
        yield from super().file_names()
        for number, page in enumerate(self.page, 1):
            for key, name in (("picture", page.picture), ("pdf", page.pdf)):
                if name:
                    yield f"{table_name('page', number, page.title)}: {key}", name

    def overridden(self, look: Look) -> Self:
        """With the keys that were given in `look`, which win over a section's too."""
        given = {key: getattr(look, key) for key in look.model_fields_set}
        given["cover"] = self.cover.model_copy(update=look.cover.model_dump(exclude_unset=True))
        unset: dict[str, Any] = {}
        if look.large_print and not self.large_print:
            unset = {"per_page": None, "answers_per_page": None}
        of_sections = unset | dict.fromkeys(given.keys() & _ALSO_OF_SECTIONS)
        sections = tuple(section.model_copy(update=of_sections) for section in self.section)
        return self.model_copy(update=unset | given | {"section": sections})


_ALSO_OF_SECTIONS = {"per_page", "answers_per_page", "symbols"}


@dataclass(frozen=True, slots=True)
class BookFile:
    settings: BookSettings
    files: Files = field(default_factory=dict)
