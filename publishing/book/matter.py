"""The pages around a book's puzzles: title, copyright, contents, openers, and the author's own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from math import ceil

from gridpress.errors import RequestError, within
from publishing.book.manuscript import Chapter
from publishing.book.printers import LEAST_DPI, THINNEST_RULE
from publishing.book.settings import OwnPage
from publishing.book.typesetter import (
    LEADING,
    Block,
    Typesetter,
    balanced,
    paginate,
    prose,
    together,
)
from publishing.drawing.fonts import Font
from publishing.drawing.page import INCH, Drawing, Halftone, rule, space, stack
from publishing.drawing.pictures import FINEST_DPI, grey_picture, pdf_page, pdf_pages
from publishing.pages.layout.text import ASCENT, CENTRE, LEFT, RIGHT, line, paragraph, stars

_FEW_WORDS = 400
"""In characters."""
_MOST_LISTED = 12
"""More earlier volumes than this are given as a range."""

Listed = tuple[str, int, str | None]
"""A line of the contents: a heading, its page, and its level if it has one."""


def title_page(setter: Typesetter) -> Drawing:
    with within("title"):
        title = setter.display(setter.book.title, 34, 0.35)
    with within("subtitle"):
        subtitle = setter.centred(setter.book.subtitle, setter.face.regular, 14)
    with within("author"):
        author = setter.centred(setter.book.look.author, setter.face.medium, 14)
    dash = rule(setter.width / 6, 2).centred_in(setter.width)
    volume = setter.centred(setter.book.volume, setter.face.medium, 20)
    head = stack([title, volume, dash, subtitle], setter.body * 1.5)
    if (spare := setter.height - head.height - author.height) < 0:
        words = "the title, subtitle and author are too long to fit the title page"
        raise RequestError(words, at="title")
    marks = head.at(0, min(setter.height * 0.22, spare))
    return Drawing(setter.width, setter.height, marks + author.at(0, setter.height - author.height))


def copyright_page(setter: Typesetter) -> Drawing:
    if (notice := imprint(setter)).height > setter.height:
        words = "the title and copyright are too long to fit the copyright page"
        raise RequestError(words, at="copyright")
    return notice.lowered(setter.height - notice.height)


def imprint(setter: Typesetter) -> Drawing:
    """The series' earlier volumes are here, so that every volume has as many pages."""
    book, look, size, words = (
        setter.book,
        setter.book.look,
        setter.book.type_size(8.5),
        setter.words,
    )

    def set_in(font: Font, *texts: str) -> Drawing:
        return stack(
            (paragraph(x, font, size, setter.width, LEFT, LEADING) for x in texts), size * 0.6
        )

    title = ", ".join(filter(None, (book.title, book.volume)))
    isbn = f"ISBN {look.isbn}" if look.isbn else ""
    with within("copyright"):
        texts = title, look.copyright or "", words["rights"], words["promise"], isbn
        runs_on = [". ".join(x.rstrip(".") for x in texts if x) + "."]
        notice = set_in(setter.face.regular, *(runs_on if book.is_magazine else texts))
    if (earlier := (look.volume or 1) - 1) == 0:
        return notice
    names = [f"{look.series} {number}" for number in range(1, min(earlier, _MOST_LISTED) + 1)]
    if earlier > _MOST_LISTED:
        names = [f"{look.series} 1\N{EN DASH}{earlier}"]
    with within("series"):
        listed = set_in(setter.face.regular, ", ".join(names))
    return stack(
        [set_in(setter.face.bold, words["earlier"]), listed, space(size), notice], size / 2
    )


def contents(setter: Typesetter, entries: Iterable[Listed]) -> list[Drawing]:
    heading = setter.heading(setter.words["contents"])
    return paginate([heading, *contents_rows(setter, entries)], setter.height)


def contents_rows(
    setter: Typesetter, entries: Iterable[Listed], points: float = 12, *, tight: bool = False
) -> Iterator[Block]:
    width, size = setter.width, setter.book.type_size(points)
    air = size * (0.28 if tight else 0.5)
    star = min(size * 0.78, width / 31)
    for heading, page, level in entries:
        text = paragraph(heading, setter.face.medium, size, width * 0.64)
        number = line(str(page), setter.face.regular, size, width, size * ASCENT, RIGHT)
        rating = stars(level, star, THINNEST_RULE) if level else space(0)
        marks = *text.marks, number, *rating.at(width * 0.67, size * ASCENT - star * 0.93)
        row = stack([Drawing(width, text.height, marks), rule(width, THINNEST_RULE)], air)
        yield Block(row, air)


def notes(setter: Typesetter) -> Drawing:
    heading, ruled = setter.heading(setter.words["notes"]), setter.ruled_line()
    count = (setter.height - heading.drawing.height) / (ruled.above + THINNEST_RULE)
    return together([heading, *[ruled] * int(count)])


def opener(setter: Typesetter, chapter: Chapter, rules: str) -> list[Drawing]:
    """The right-hand page that begins a section. Only a long text runs on."""
    book, first, last = setter.book, chapter.first, chapter.first + len(chapter.puzzles) - 1
    details = (
        book.captions.titles[chapter.puzzles[0].clues.kind] if rules else "",
        book.level_range(chapter.levels),
        setter.words["puzzles"].format(first=first, last=last) if last > first else "",
    )
    unsaid = (each for each in details if each and each.lower() not in chapter.title.lower())
    with book.blaming(chapter.place, "title"):
        blocks = _opening(setter, chapter.title, chapter.level)
    facts = setter.centred(" · ".join(unsaid), setter.face.regular, 12)
    blocks.append(Block(facts, setter.body * 1.3))
    if text := "\n\n".join(filter(None, (chapter.section.text, rules))):
        with book.blaming(chapter.place, "text"):
            blocks += Block(space(0), setter.body * 1.5, keep=True), *_foreword(setter, text)
    return _sunk(setter, blocks)


def answers_opener(setter: Typesetter) -> list[Drawing]:
    return _sunk(setter, _opening(setter, setter.words["answers"], None))


def _opening(setter: Typesetter, title: str, level: str | None) -> list[Block]:
    emblem = stars(level, setter.width / 16, 1.1) if level else rule(setter.width / 6, 2)
    heading = Block(setter.display(title, 30, 0.3), keep=True)
    return [heading, Block(emblem.centred_in(setter.width), setter.body * 1.3)]


def _foreword(setter: Typesetter, text: str) -> list[Block]:
    """A few words are centred under the title. More are easier to read flush left."""
    if len(text) > _FEW_WORDS or "\n-" in text:
        return list(prose(text, setter.face.regular, setter.body, setter.width))
    parts = (" ".join(part.split("\n")) for part in text.split("\n\n"))
    drawn = (
        balanced(x, setter.face.regular, setter.body, setter.width * 0.82, LEADING) for x in parts
    )
    return [Block(each.centred_in(setter.width), setter.body * 0.85) for each in drawn]


def _sunk(setter: Typesetter, blocks: list[Block]) -> list[Drawing]:
    """Begun some way down the page, if there is room."""
    first, *others = paginate(blocks, setter.height)
    spare = 0 if others else max(0, setter.height - first.height)
    return [first.lowered(min(setter.height * 0.27, spare)), *others]


OwnBody = Callable[[int], Drawing]
"""Draws one of the publisher's pages, given its number in the book."""


def own_pages(setter: Typesetter, index: int) -> list[OwnBody]:
    """Those of one `[[page]]`."""
    book, page = setter.book, setter.book.look.page[index]

    def draw(data: bytes, of_the_pdf: int, number: int) -> Drawing:
        with book.look.blaming(("page", index, "pdf")), within(place=page.pdf):
            ink = pdf_page(data, of_the_pdf, *book.trim)
        return Drawing(0, 0, (_off_the_margins(setter, ink, number),) if ink else ())

    with book.look.blaming(("page", index)):
        with within("title"):
            setter.face.medium.check(page.title)
        if not page.pdf:
            return [partial(lambda body, _: body, each) for each in _set_page(setter, page)]
        with within("pdf", place=f"pdf: {page.pdf}"):
            wanted = pdf_pages(data := book.files[page.pdf], page.pages)
    return [partial(draw, data, each) for each in wanted]


def fixed_pages(setter: Typesetter) -> dict[int, tuple[OwnPage, OwnBody]]:
    """Those that say where they stand, by their number."""
    fixed: dict[int, tuple[OwnPage, OwnBody]] = {}
    for index, page in enumerate(setter.book.look.page):
        for number, body in enumerate(own_pages(setter, index) if page.at else (), page.at or 0):
            if number in fixed:
                with setter.book.look.blaming(("page", index, "at")):
                    raise RequestError(f"page {number} has another of your pages already")
            fixed[number] = page, body
    return fixed


def _set_page(setter: Typesetter, page: OwnPage) -> list[Drawing]:
    """A heading, the picture, the text and lines to write on, each if it is given."""
    is_centred, size, align = page.align == "centre", setter.body, LEFT
    heading = setter.heading(page.title)
    if is_centred:
        heading = Block(setter.display(page.title, 24, 0.2), keep=True)
        size, align = max(setter.book.type_size(13), setter.body * 1.15), CENTRE
    with within("text"):
        text = list(prose(page.text, setter.face.regular, size, setter.width, align))
    ruled = setter.ruled_line(0.75 if is_centred else 1)
    above = [heading] if page.title else []
    below = text + [replace(ruled, above=ruled.above * 1.4)] * page.lines
    if page.picture:
        room = setter.height - sum(x.above + x.drawing.height for x in above + below)
        with within("picture", place=f"picture: {page.picture}"):
            below.insert(0, _picture(setter, page.picture, room - setter.body * 2))
    pages = paginate(above + below, setter.height)
    if len(pages) == 1 and (is_centred or not (above or text)):
        return [pages[0].lowered((setter.height - pages[0].height) * 0.38)]
    return pages


def _picture(setter: Typesetter, name: str, room: float) -> Block:
    """As large as there is room for, but never so large that it would print coarsely."""
    image = grey_picture(setter.book.files[name]).copy()
    height = room if room > setter.height * 0.3 else setter.height * 0.45
    dot = min(setter.width / image.width, height / image.height, INCH / LEAST_DPI)
    across, down = image.width * dot, image.height * dot
    image.thumbnail((ceil(across / INCH * FINEST_DPI), ceil(down / INCH * FINEST_DPI)))
    picture = Drawing(across, down, (Halftone(0, 0, across, down, image),))
    return Block(picture.centred_in(setter.width), setter.body * 1.5)


def _off_the_margins(setter: Typesetter, ink: Halftone, page: int) -> Halftone:
    """Moved, and if need be reduced, to keep out of the margins."""
    room = setter.foot_baseline - setter.top
    scale = min(1, setter.width / ink.width, room / ink.height)
    width, height = ink.width * scale, ink.height * scale
    x = min(max(ink.x - setter.left(page), 0), setter.width - width)
    y = min(max(ink.y - setter.top, 0), room - height)
    return ink._replace(x=x, y=y, width=width, height=height)
