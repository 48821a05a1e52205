"""A book's keys. Its file, the flags of `book` and the desk's form all give these same ones."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, model_validator

from gridpress.errors import KeyPath, RequestError, within
from publishing.book.ornaments import SCHEMES
from publishing.book.printers import (
    KDP,
    MOST_PAGES,
    PAPERS,
    PRINTERS,
    TRIMS,
    likely_spines,
    trim_named,
    trim_size,
)
from publishing.book.sections import (
    ANSWERS_TO_A_PAGE,
    MOST_PUZZLES,
    PUZZLES_TO_A_PAGE,
    AnswersPerPage,
    PerPage,
    Section,
)
from publishing.drawing.pictures import check_pdf, grey_picture
from publishing.languages.captions import captions_for, language_names
from publishing.settings.keys import FileType, Keys, Topic, key, place_of
from publishing.settings.publication import FONT, level_names_key
from publishing.settings.schedule import Slot
from publishing.settings.values import (
    PROSE_HELP,
    LevelName,
    Name,
    Prose,
    Slug,
    Words,
    choice_of_symbols,
    clean_text,
    listed,
)

MOST_SECTIONS = MOST_OWN_PAGES = 60

ALSO_OF_SECTIONS = frozenset({"per_page", "answers_per_page", "symbols"})
_NEVER_EMPTY = frozenset(
    {"title", "isbn", "language", "font", "symbols", "picture", "series", "spine", "design"}
)
"""An empty flag takes such a key away."""

DESIGNS = "bold", "classic", "children", "large-print", "tiles"

_PICTURE = FileType([".jpg", ".jpeg", ".png", ".tif", ".tiff"], grey_picture)
_PLACES = {
    "opening": "before the contents",
    "front": "after the contents",
    "back": "after the answers",
}


def _one_of(what: str, names: Collection[str], **others: str) -> BeforeValidator:
    spellings = {name.lower(): name for name in names} | others

    def named(given: object) -> str:
        if name := spellings.get("-".join(str(given).lower().replace("_", " ").split())):
            return name
        raise RequestError.unknown(what, given, names)

    return BeforeValidator(named)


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


def _spine(given: object) -> str:
    if not 0.02 <= _inches(text := "".join(str(given).lower().replace(",", ".").split())) <= 3.5:
        raise RequestError(f'{given!r} is not the width of a spine, such as "0.45in" or "11.4mm"')
    return text


def _inches(text: str) -> float:
    found = re.fullmatch(r'(\d{0,2}\.?\d{1,6})(in|"|mm)', text)
    return float(found[1]) / (25.4 if found[2] == "mm" else 1) if found else 0


def _page_range(given: object) -> tuple[int, int]:
    text = "-".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    found = re.fullmatch(r" *([1-9]\d{0,4}) *(?:[-\u2013] *([1-9]\d{0,4}) *)?", text)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise RequestError(f'{given!r} is not a page or a range of pages, such as 3 or "3-4"')
    return int(found[1]), int(found[2] or found[1])


FileName = Annotated[str, Field(min_length=1)]
TypedDate = Annotated[str, BeforeValidator(lambda day: clean_text(str(day)))]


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
    at: Annotated[StrictInt, Field(ge=2, le=MOST_PAGES)] | None = key(
        "On page",
        "For an advertisement. It overrules the place.",
        default=None,
        advanced=True,
    )
    text: Prose = key("Text", PROSE_HELP, default="", sort="lines")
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
    design: Annotated[str, _one_of("design", DESIGNS, childrens="children")] | None = key(
        "Design of the cover", default=None, choices=DESIGNS, blank="bold, or large-print"
    )
    scheme: Annotated[str, _one_of("scheme", SCHEMES)] = key(
        "Colours of the cover", default="navy", choices=list(SCHEMES)
    )
    blurb: Prose | None = key(
        "Words for the back", PROSE_HELP, default=None, sort="lines", blank="a few general lines"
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
        more="A volume of a series needs none.",
        example="Volume 1",
        topic=Topic("book", "The book"),
    )
    title: Name | None = key("Title", default=None, blank="its name")
    subtitle: Words | None = key("Subtitle", default=None, blank="the number of puzzles")
    author: Words = key("Author", default="")
    series: Name | None = key(
        "Series", "It is the title too, unless you give one.", default=None, blank="none"
    )
    volume: Annotated[StrictInt, Field(ge=1, le=9999)] | None = key(
        "Volume", "Another number makes a new book in the same look.", default=None, blank="1"
    )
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

    layout: Annotated[str, _one_of("layout", ("book", "magazine"))] = key(
        "Layout",
        more="Or `magazine`, in which sections run on and kinds share pages.",
        default="book",
        choices=["book", "magazine"],
        topic=Topic("look", "The pages"),
    )
    pages: Annotated[StrictInt, Field(ge=1, le=MOST_PAGES)] | None = key(
        "Exactly so many pages",
        "The sections' counts are then shares.",
        default=None,
        blank="as needed",
    )
    printer: Annotated[str, _one_of("printer", PRINTERS, ingramspark="ingram")] = key(
        "Printer",
        more="Or `ingram`, or `lulu`.",
        default="kdp",
        choices={name: printer.name for name, printer in PRINTERS.items()},
    )
    spine: Annotated[str, BeforeValidator(_spine)] | None = key(
        "Spine at IngramSpark",
        "From its template. The other printers' is worked out.",
        default=None,
        example="0.45in",
    )
    trim: Annotated[str, BeforeValidator(trim_named)] = key(
        "Trim",
        "Or any other: 7.5x9.25, 170x240mm.",
        more="From 4x6 to 8.5x11.69. Lulu has a list.",
        default="6x9",
        sort="text",
        choices=TRIMS,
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
    candidates: StrictBool = key("Print every puzzle's candidates", "For learners.", default=False)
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

    @model_validator(mode="before")
    @classmethod
    def _named_by_its_series(cls, keys: Any) -> Any:
        if not (isinstance(keys, dict) and keys.get("series")):
            return keys
        keys = keys | {"volume": 1} if keys.get("volume") is None else keys
        return {"name": f"{keys['series']} {keys['volume']}"} | keys

    @model_validator(mode="after")
    def _check_printing(self) -> Self:
        printer = PRINTERS[self.printer]
        with within("trim"):
            printer.check_trim(self.trim)
        fewest, most = printer.fewest_pages, printer.page_limit(trim_size(self.trim), self.paper)
        if self.pages and (self.pages % 2 or not fewest <= self.pages <= most):
            words = f"{printer.name} binds an even number from {fewest} to {most} at {self.trim}"
            raise RequestError(f"{words}, not {self.pages}", at="pages")
        return self

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.volume and not self.series:
            raise RequestError("goes with {@series}", code="needs_series", at="volume")
        if self.series and self.reprint:
            raise RequestError("a series has new puzzles, so it cannot be a reprint", at="series")
        named: set[int] = set()
        for index, puzzle in ((n, x) for n, each in enumerate(self.section) for x in each.puzzles):
            if puzzle in named:
                raise RequestError(f"names {puzzle} again", at=("section", index, "puzzles"))
            named.add(puzzle)
        if bool(self.section) == bool(self.reprint):
            words = "a book has either 1 to {most} sections or {@reprint}"
            raise RequestError(words, code="no_contents", at="section", most=MOST_SECTIONS)
        if (self.start or self.end) and not self.reprint:
            words, at = "goes with {@reprint}", "start" if self.start else "end"
            raise RequestError(words, code="needs_reprint", at=at)
        if (count := sum(section.from_stock for section in self.section)) > MOST_PUZZLES:
            words = f"{count:,} puzzles cannot fit {MOST_PAGES} pages"
            raise RequestError(words, at=("section", len(self.section) - 1, "count"))
        return self

    @classmethod
    def of(cls, keys: Mapping[str, Any]) -> Self:
        """A mistake names its key, and its section or page."""
        return cls.read(keys, partial(place_in, keys))

    def blaming(self, path: KeyPath) -> AbstractContextManager[None]:
        """The same for one that shows only as the book is made."""
        tables = {x: [vars(each) for each in getattr(self, x)] for x in ("section", "page")}
        return within(*path, place=place_in(tables, path))

    def recipe(self) -> tuple[object, ...]:
        """All that decides its puzzles. While this stays the same, so do they."""
        sections = [(section.puzzles, section.mix()) for section in self.section]
        return sections, self.pages if sections else None, self.reprint, self.start, self.end

    def spine_inches(self, pages: int) -> float | None:
        """None where it must come from the printer's template, and is not given."""
        by_rule = PRINTERS[self.printer].spine_inches(pages, self.paper)
        return by_rule or (round(_inches(self.spine), 6) if self.spine else None)

    def check_spine(self, pages: int) -> None:
        """A slip, or the spine of another book, would put the front in the wrong place."""
        if self.spine and not PRINTERS[self.printer].spine:
            (least, most), inches = likely_spines(pages), _inches(self.spine)
            if not least <= inches <= most:
                with self.blaming(("spine",)):
                    raise RequestError(
                        f"{self.spine} cannot be the spine of {pages} pages, which make about "
                        f"{KDP.spine_inches(pages, self.paper):.2f}in; take it from the template "
                        "for that page count"
                    )

    def changes_since(self, before: Self) -> Iterator[str]:
        """In words, as in "Trim: A4"."""
        for now, was in ((self, before), (self.cover, before.cover)):
            for name, value in now:
                if name != "cover" and value != getattr(was, name):
                    is_short = isinstance(value, str | int) and len(str(value)) <= 60
                    words = {True: "yes", False: "no"}[value] if isinstance(value, bool) else value
                    label = now.about(name).label.format("a level")
                    yield f"{label}: {words}" if is_short and words != "" else label

    def written(self) -> dict[str, Any]:
        """`classic` is no mere default where it is said of named puzzles."""
        keys = super().written()
        for table, section in zip(keys.get("section", ()), self.section, strict=True):
            if section.puzzles and "kind" in section.model_fields_set:
                table["kind"] = section.kind
        return keys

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


def place_in(keys: Mapping[str, Any], path: KeyPath) -> str:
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
    pages: Any = listed(keys.get("page", []))
    for index, page in enumerate(pages):
        places += [(("page", index, name), page) for name in ("picture", "pdf")]
    return ((path, x) for path, x in places if isinstance(x, Mapping) and x.get(path[-1]))
