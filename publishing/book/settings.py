"""A book's keys. Its file, the flags of `book` and the desk's form all give these same ones."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, ValidationError, model_validator

from gridpress.errors import KeyPath, RequestError, within
from gridpress.puzzle.difficulty import technique_named
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.ratings import LEVELS, Technique, level_of
from publishing.book.kdp import MOST_PAGES, PAPERS, TRIMS
from publishing.book.ornaments import SCHEMES
from publishing.drawing.pictures import check_pdf, grey_picture
from publishing.languages.captions import captions_for, language_names
from publishing.settings.file import read_named, read_toml
from publishing.settings.keys import FileType, Keys, Topic, key, located, place_of
from publishing.settings.publication import FONT, level_names_key
from publishing.settings.schedule import Slot
from publishing.settings.values import (
    LevelName,
    Name,
    Slug,
    Words,
    choice_of_symbols,
    clean_text,
    listed,
)

PUZZLES_TO_A_PAGE = {1: (1, 1), 2: (1, 2), 4: (2, 2), 6: (2, 3), 9: (3, 3)}
"""Columns and rows."""
ANSWERS_TO_A_PAGE = PUZZLES_TO_A_PAGE | {12: (3, 4)}
MOST_PUZZLES = MOST_PAGES * max(PUZZLES_TO_A_PAGE)
MOST_SECTIONS = MOST_OWN_PAGES = 60
MOST_MEGABYTES = 100
"""Of all a book's files together, which are stored with it."""
LONGEST_PROSE = 20_000

ALSO_OF_SECTIONS = frozenset({"per_page", "answers_per_page", "symbols"})
_NEVER_EMPTY = frozenset({"title", "isbn", "language", "font", "symbols", "picture"})
"""An empty flag takes such a key away."""

_PICTURE = FileType([".jpg", ".jpeg", ".png", ".tif", ".tiff"], grey_picture)
_PROSE = "An empty line ends a paragraph, and “- ” begins an item of a list."
_PLACES = {
    "opening": "before the contents",
    "front": "after the contents",
    "back": "after the answers",
}

Files = Mapping[str, bytes]
"""Fonts, pictures and PDFs, by the names that the keys give them. A name is never opened."""
Mix = dict[Slot, int]
"""How many puzzles of each sort."""


def _one_of(what: str, names: Collection[str], **others: str) -> BeforeValidator:
    spellings = {name.lower(): name for name in names} | others

    def named(given: object) -> str:
        text = "".join(str(given).lower().split()).replace("\N{MULTIPLICATION SIGN}", "x")
        if name := spellings.get(text) or spellings.get(text.removesuffix("in")):
            return name
        raise RequestError.unknown(what, given, names)

    return BeforeValidator(named)


def _to_a_page(what: str, counts: Collection[int]) -> BeforeValidator:
    def checked(given: object) -> object:
        if isinstance(given, int) and given not in counts:
            *fewer, most = map(str, counts)
            raise RequestError(f"a page holds {', '.join(fewer)} or {most} {what}, not {given}")
        return given

    return BeforeValidator(checked)


def _prose(given: object) -> str:
    """Text that keeps its line breaks."""
    if not isinstance(given, str):
        return clean_text(given)
    if len(given) > LONGEST_PROSE:
        raise RequestError(f"has {len(given):,} characters; at most {LONGEST_PROSE:,} are allowed")
    lines = (" ".join(map(clean_text, filter(None, x.split(" ")))) for x in given.splitlines())
    return "\n".join(lines).strip()


def _isbn(given: object) -> str:
    text = re.sub("[\u2010-\u2015]", "-", clean_text(str(given))).upper()
    text = re.sub(r"^ISBN(-1[03]\b)?:? *", "", text)
    digits = re.sub("[ -]", "", text)
    if not re.fullmatch("97[89][0-9]{10}", digits):
        raise RequestError(f"{given!r} is not an ISBN, which has 13 digits and begins 978 or 979")
    if sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits)) % 10:
        raise RequestError(f"{given!r} has a wrong digit, as its check digit does not fit")
    return text


def _language(given: object) -> str:
    captions_for(language := clean_text(given))
    return language


def _page_range(given: object) -> tuple[int, int]:
    text = "-".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    found = re.fullmatch(r" *([1-9]\d{0,4}) *(?:[-\u2013] *([1-9]\d{0,4}) *)?", text)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise RequestError(f'{given!r} is not a page or a range of pages, such as 3 or "3-4"')
    return int(found[1]), int(found[2] or found[1])


Prose = Annotated[str, BeforeValidator(_prose)]
FileName = Annotated[str, Field(min_length=1)]
TypedDate = Annotated[str, BeforeValidator(lambda day: clean_text(str(day)))]
PerPage = Annotated[StrictInt, _to_a_page("puzzles", PUZZLES_TO_A_PAGE)]
AnswersPerPage = Annotated[StrictInt, _to_a_page("answers", ANSWERS_TO_A_PAGE)]


class Section(Slot):
    """So many puzzles of one sort, under one heading."""

    level: LevelName | None = key(  # type: ignore[assignment]
        "Level", default=None, choices=[each.name for each in LEVELS], blank="by its options"
    )
    count: Annotated[StrictInt, Field(ge=1, le=MOST_PUZZLES)] = key(
        "Puzzles", more="A `rating` that spans levels shares them evenly."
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
    text: Prose = key("Words below the heading", _PROSE, default="", sort="lines", advanced=True)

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
        if not self.mix():
            raise RequestError("is missing, and does not follow from the other options", at="level")
        return self

    def mix(self) -> Mix:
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

    title: Words = key(
        "Heading", more="It is listed in the contents, and a PDF's only there.", default=""
    )
    place: Annotated[str, _one_of("place", _PLACES)] = key(
        "Place",
        more="`opening` is before the contents, `front` after them, and `back` after the answers.",
        default="front",
        choices=_PLACES,
    )
    text: Prose = key("Text", _PROSE, default="", sort="lines")
    align: Annotated[str, _one_of("align", ("left", "centre"), center="centre")] = key(
        "Align",
        more="Or `centre`, which also keeps each line of the text as it is.",
        default="left",
        choices=["left", "centre"],
        advanced=True,
    )
    lines: Annotated[StrictInt, Field(ge=0, le=20)] = key(
        "Lines to write on", default=0, advanced=True
    )
    picture: FileName | None = key(
        "Picture",
        "JPEG, PNG or TIFF. It stands above the text, in grey.",
        more="It is as large as fits, but never coarser than 300 dpi.",
        default=None,
        file=_PICTURE,
        advanced=True,
    )
    pdf: FileName | None = key(
        "PDF",
        "In place of text and picture.",
        default=None,
        file=FileType([".pdf"], check_pdf),
        advanced=True,
    )
    pages: Annotated[tuple[int, int], BeforeValidator(_page_range)] | None = key(
        "Pages of the PDF",
        more='Up to 40, as in `"2-3"`.',
        default=None,
        sort="range",
        blank="all",
        advanced=True,
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.pdf and (self.text or self.picture or self.lines):
            words = "fills its pages; put text, picture or lines in another page"
            raise RequestError(words, at="pdf")
        if self.pages and not self.pdf:
            raise RequestError("chooses among the pages of a PDF, and there is none", at="pages")
        if not (self.title or self.text or self.picture or self.pdf):
            raise RequestError("is empty; give a title, text, picture or PDF")
        return self


class Cover(Keys):
    scheme: Annotated[str, _one_of("scheme", SCHEMES)] = key(
        "Colours of the cover", default="navy", choices=list(SCHEMES)
    )
    blurb: Prose | None = key(
        "Words for the back", _PROSE, default=None, sort="lines", blank="a few general lines"
    )
    picture: FileName | None = key(
        "Your own artwork",
        "JPEG, PNG or TIFF. An upright one is the front, and a wide one the whole wrap.",
        more="It is cropped evenly to fill its part, bleed included, and needs 300 dpi.",
        default=None,
        file=_PICTURE,
    )


class BookSettings(Keys):
    """Its puzzles are those of its sections or of its reprint. The other keys are its look."""

    name: Name = key(
        "Name",
        "Its puzzles are kept under this name for good.",
        example="Volume 1",
        topic=Topic("book", "The book"),
    )
    title: Name | None = key("Title", default=None, blank="its name")
    subtitle: Words | None = key("Subtitle", default=None, blank="the number of puzzles")
    author: Words = key("Author", default="")
    reprint: Slug | None = key(
        "Its puzzles",
        more="The slug of a paper whose past issues it collects, in place of sections.",
        default=None,
        sort="choice",
        blank="new ones",
    )
    section: Annotated[
        tuple[Section, ...], BeforeValidator(listed), Field(max_length=MOST_SECTIONS)
    ] = key(
        "Sections",
        more="Up to 60. Each has the keys of a [slot](#slots), and these.",
        default=(),
        noun="section",
        topic=Topic("sections", "Sections"),
    )
    start: TypedDate | None = key(
        "From",
        "Empty for the first issue.",
        default=None,
        sort="date",
        topic=Topic("reprint", "Which issues"),
    )
    end: TypedDate | None = key(
        "To", "Empty for the latest issue whose answer is out.", default=None, sort="date"
    )

    trim: Annotated[str, _one_of("trim", TRIMS)] = key(
        "Trim", default="6x9", choices=list(TRIMS), topic=Topic("look", "The pages")
    )
    paper: Annotated[str, _one_of("paper", PAPERS)] = key(
        "Paper", more="Or `cream`, which makes a thicker spine.", default="white", choices=[*PAPERS]
    )
    language: Annotated[str, BeforeValidator(_language)] | None = key(
        "Language",
        more="The same as a paper has.",
        example="en, de, es, fr, it, nl, pt",
        default=None,
        choices=language_names,
        blank="English, or the paper's",
    )
    per_page: PerPage | None = key(
        "Puzzles to a page", default=None, choices=[*PUZZLES_TO_A_PAGE], blank="2, or 1 if large"
    )
    answers_per_page: AnswersPerPage | None = key(
        "Answers to a page", default=None, choices=[*ANSWERS_TO_A_PAGE], blank="as suits"
    )
    symbols: Annotated[str | tuple[str, ...], BeforeValidator(choice_of_symbols)] | None = key(
        "Symbols",
        more="For every section that names none.",
        default=None,
        sort="text",
        choices=Slot.about("symbols").choices,
        blank="digits",
    )
    large_print: StrictBool = key("Large print", "No type is under 16 pt.", default=False)
    minutes: StrictBool = key(
        "Print each puzzle's estimated time",
        more="Only classic puzzles have one. A book that is made by flags begins with it on.",
        default=False,
    )
    cover: Cover = key("The cover", default=Cover(), topic=Topic("cover", "The cover"))
    page: Annotated[
        tuple[OwnPage, ...], BeforeValidator(listed), Field(max_length=MOST_OWN_PAGES)
    ] = key(
        "Your own pages",
        more="Up to 60.",
        default=(),
        noun="page",
        topic=Topic("own-pages", "Your own pages", folded=True),
    )
    copyright: Words | None = key(
        "Copyright line",
        default=None,
        blank="©, the first year and the author",
        topic=Topic("imprint", "Copyright and ISBN", folded=True),
    )
    isbn: Annotated[str, BeforeValidator(_isbn)] | None = key("ISBN", default=None)
    font: FileName | None = key(
        "Font",
        "TrueType, in place of Source Sans Pro.",
        default=None,
        file=FONT,
        topic=Topic("fonts", "Your own font", folded=True),
    )
    level_names: dict[LevelName, Name] = level_names_key()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.section) == bool(self.reprint):
            words = "a book has either 1 to {most} sections or {@reprint}"
            raise RequestError(words, code="no_contents", at="section", most=MOST_SECTIONS)
        if (self.start or self.end) and not self.reprint:
            words, at = "goes with {@reprint}", "start" if self.start else "end"
            raise RequestError(words, code="needs_reprint", at=at)
        if (count := sum(section.count for section in self.section)) > MOST_PUZZLES:
            words = f"{count:,} puzzles cannot fit {MOST_PAGES} pages"
            raise RequestError(words, at=("section", len(self.section) - 1, "count"))
        return self

    @classmethod
    def of(cls, keys: Mapping[str, Any]) -> Self:
        """A mistake names its key, and its section or page."""
        return cls.read(keys, partial(_place, keys))

    def blaming(self, path: KeyPath) -> AbstractContextManager[None]:
        """The same for one that shows only as the book is made."""
        return within(*path, place=_place(self.written(), path))

    def recipe(self) -> tuple[object, ...]:
        """All that decides its puzzles. While this stays the same, so do they."""
        return [section.mix() for section in self.section], self.reprint, self.start, self.end

    def file_names(self) -> Iterator[tuple[KeyPath, str]]:
        """Each key that names a file, with that name."""
        return ((path, table[path[-1]]) for path, table in file_keys(self.written()))

    def with_look(self, look: Mapping[str, Any]) -> Self:
        """With these keys changed, in its sections too."""
        keys, unset = self.written(), look.keys() & ALSO_OF_SECTIONS
        if look.get("large_print") and not self.large_print:
            unset |= {"per_page", "answers_per_page"}
        for table in (keys, *keys.get("section", ())):
            for name in unset & table.keys():
                del table[name]
        cover = _changed(keys.get("cover", {}), look.get("cover", {}))
        return self.of(_changed(keys, look) | {"cover": cover})


def _changed(keys: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in {**keys, **changes}.items() if v != "" or k not in _NEVER_EMPTY}


def table_name(table: str, index: int, title: object) -> str:
    """How a message names a section or a page: `section 2 (The X-Wing)`."""
    name = f"{table} {index + 1}"
    return f"{name} ({title[:60]})" if title and isinstance(title, str) else name


def _place(keys: Mapping[str, Any], path: KeyPath) -> str:
    match path:
        case ("section" | "page" as name, int(index), *inside):
            given = keys[name]
            table = given[index] if isinstance(given, list | tuple) else given
            title = table.get("title") if isinstance(table, dict) else None
            return ": ".join(filter(None, (table_name(name, index, title), place_of((*inside,)))))
    return place_of(path)


def file_keys(keys: Mapping[str, Any]) -> Iterator[tuple[KeyPath, Any]]:
    """The path of each key that is given a file, and the table that has that key."""
    places: list[tuple[KeyPath, Any]] = [(("font",), keys)]
    places += [(("cover", "picture"), keys.get("cover", {}))]
    for index, page in enumerate(keys.get("page", ())):
        places += [(("page", index, name), page) for name in ("picture", "pdf")]
    return ((path, table) for path, table in places if table.get(path[-1]))


class BookFile(NamedTuple):
    """A book's keys, and the files that they name."""

    settings: BookSettings
    files: Files


def read_book(path: Path) -> BookFile:
    with located(str(path)):
        settings = BookSettings.of(read_toml(path, "book"))
        return BookFile(settings, read_files(settings.written(), path.absolute().parent))


def read_files(keys: Mapping[str, Any], folder: Path) -> Files:
    files: dict[str, bytes] = {}
    for path, table in file_keys(keys):
        name = table[path[-1]]
        with within(*path, place=_place(keys, path)):
            files[name] = read_named(folder, name, MOST_MEGABYTES)
            check_size(files)
    return files


def check_size(files: Files) -> None:
    if sum(map(len, files.values())) > MOST_MEGABYTES * 2**20:
        raise RequestError(f"with this, the book's files have more than {MOST_MEGABYTES} MB")
