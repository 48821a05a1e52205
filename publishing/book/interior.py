"""A book's pages in their order, with their numbers and margins, and all around its puzzles."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from itertools import count
from math import ceil
from typing import NamedTuple

from PIL.Image import Image

from gridpress.errors import RequestError, within
from gridpress.puzzle.grid import Grid
from publishing.book.design import Chapter, Design, Frame
from publishing.book.kdp import FEWEST_PAGES, LEAST_DPI, THINNEST_RULE, TRIMS, gutter_for
from publishing.book.panels import Panels, Placed, Places, answer_places, fill_pages, puzzle_places
from publishing.book.settings import Files, OwnPage, table_name
from publishing.book.teaching import Teaching
from publishing.book.typesetter import (
    LEADING,
    Block,
    Typesetter,
    balanced,
    paginate,
    prose,
    together,
)
from publishing.drawing.page import INCH, Drawing, Halftone, rule, stack
from publishing.drawing.pictures import FINEST_DPI, grey_picture, pdf_page, pdf_pages
from publishing.pages.layout.text import ASCENT, CENTRE, LEFT, RIGHT, line, paragraph, stars

_FEW_WORDS = 400
"""In characters."""


class Manuscript(NamedTuple):
    design: Design
    chapters: Sequence[Chapter]
    own_pages: Sequence[OwnPage]
    files: Files


class _ContentsLine(NamedTuple):
    """A line of the contents."""

    heading: str
    page: int
    level: str | None = None


class _Page(NamedTuple):
    body: Block | Callable[[], Block] | None = None
    """What is slow to draw, or refers to later pages, is drawn last."""
    foot: str | None = None
    """With one, even an empty one, the page shows its number at the outer corner."""


class Interior:
    def __init__(self, manuscript: Manuscript, gutter: float) -> None:
        self.design, self.chapters, self._own_pages, self._files = manuscript
        self.gutter, self.frame = gutter, Frame.of(self.design, gutter)
        self._setter = Typesetter(self.design, self.frame)
        self._matter, self._panels = _Matter(self._setter), Panels(self.design)
        self._teaching = Teaching(self._setter, self.chapters)
        self._pages: list[_Page] = []
        self._entries: list[_ContentsLine] = []
        self.puzzle_pages: dict[int, int] = {}
        self.answer_pages: dict[int, int] = {}
        """These two by the puzzle's number."""
        self._lay_out()
        length = len(self._pages)
        self.page_count = max(FEWEST_PAGES, length + length % 2)
        self.note_pages = self.page_count - length
        self._add([self._matter.notes()] * self.note_pages, "")

    def pages(self) -> Iterator[Drawing]:
        return map(self._drawn, self._pages, count(1))

    def page(self, number: int) -> Drawing:
        return self._drawn(self._pages[number - 1], number)

    def _lay_out(self) -> None:
        words = self.design.captions
        self._add([self._matter.title_page(), self._matter.copyright_page()], None)
        self._add_own("opening")
        self._to_right_hand()
        contents = len(self._pages)
        self._add(self._matter.contents(self._entries_to_come()), "")
        self._add_own("front")
        self._list(words.how_to_play)
        self._add(self._teaching.how_to_play(), "")
        answers = [panel for chapter in self.chapters for panel in self._add_chapter(chapter)]
        self._to_right_hand()
        self._list(words.book.answers)
        self._add(self._matter.answers_opener(), None)
        for page in fill_pages(answers, mixed=True):
            self.answer_pages |= {panel.number: self._next for panel in page}
            self._add([partial(self._panels.answers, page, self.puzzle_pages)], words.book.answers)
        self._add_own("back")
        for index, body in enumerate(self._matter.contents(self._entries), contents):
            self._pages[index] = _Page(body, "")

    def _entries_to_come(self) -> Iterator[_ContentsLine]:
        """Without their pages, to learn how long the contents are."""
        words, font = self.design.captions, self.design.typeface.medium
        titles: dict[str, list[str]] = {"opening": [], "front": [], "back": []}
        for index, page in enumerate(self._own_pages):
            with _within_page(index, page), within("title"):
                font.check(page.title)
            titles[page.place].append(page.title)
        for chapter in self.chapters:
            with within(*chapter.path, place=chapter.place), within("title"):
                font.check(chapter.title)
        middle = words.how_to_play, *(each.title for each in self.chapters), words.book.answers
        return (_ContentsLine(x, 0) for x in (*titles["front"], *middle, *titles["back"]) if x)

    def _add_chapter(self, chapter: Chapter) -> list[Placed]:
        """Gives its answers, which are yet to be placed."""
        first = len(self.puzzle_pages) + 1
        self._to_right_hand()
        self._list(chapter.title, chapter.levels[0] if len(chapter.levels) == 1 else None)
        with within(*chapter.path, place=chapter.place):
            rules = self._teaching.reminder(chapter)
            self._add(self._matter.chapter_opener(chapter, first, rules), None)
            if chapter.lesson:
                with within("lesson"):
                    self._add(self._teaching.lesson(chapter, first), chapter.title)
            puzzles = self._placed(chapter, first, puzzle_places, chapter.per_page)
            answers = self._placed(chapter, first, answer_places, chapter.answers_per_page)
        for page in fill_pages(puzzles, mixed=False):
            self.puzzle_pages |= {panel.number: self._next for panel in page}
            self._add([partial(self._panels.puzzles, page, self.answer_pages)], chapter.title)
        return answers

    def _placed(
        self,
        chapter: Chapter,
        first: int,
        choose: Callable[[Design, Frame, Grid, int | None], Places],
        exactly: int | None,
    ) -> list[Placed]:
        known: dict[object, Places] = {}
        panels = []
        for number, puzzle in enumerate(chapter.puzzles, first):
            grid = puzzle.clues if choose is puzzle_places else puzzle.answer
            if (key := (grid.kind, grid.symbols)) not in known:
                known[key] = choose(self.design, self.frame, grid, exactly)
            panels.append(Placed(number, puzzle, known[key]))
        return panels

    def _add_own(self, place: str) -> None:
        for index, page in enumerate(self._own_pages):
            if page.place != place:
                continue
            if page.title and place != "opening":
                self._list(page.title)
            if page.pdf:
                data = self._files[page.pdf]
                self._add(_pages_of_pdf(self.frame, index, page, data, self._next), None)
            else:
                with _within_page(index, page):
                    foot = None if place == "opening" else ""
                    self._add(_set_page(self._setter, page, self._files), foot)

    @property
    def _next(self) -> int:
        return len(self._pages) + 1

    def _add(self, bodies: Iterable[Block | Callable[[], Block]], foot: str | None) -> None:
        self._pages += (_Page(body, foot) for body in bodies)

    def _list(self, heading: str, level: str | None = None) -> None:
        self._entries.append(_ContentsLine(heading, self._next, level))

    def _to_right_hand(self) -> None:
        self._pages += [_Page()] * (len(self._pages) % 2)

    def _drawn(self, page: _Page, number: int) -> Drawing:
        frame, face, size = self.frame, self.design.typeface, self.design.type_size(9)
        body = page.body() if callable(page.body) else page.body or Block(Drawing(0, 0))
        left = frame.left(number)
        marks = list(body.drawing.at(left, frame.top))
        if page.foot is not None:
            x, align, inwards = (left + frame.width, RIGHT, -1) if number % 2 else (left, LEFT, 1)
            marks.append(line(str(number), face.bold, size, x, frame.foot_baseline, align))
            indent = face.bold.width(str(number), size) + size
            if page.foot and face.regular.width(page.foot, size) <= frame.width - indent:
                x += inwards * indent
                marks.append(line(page.foot, face.regular, size, x, frame.foot_baseline, align))
        return Drawing(frame.page_width, frame.page_height, tuple(marks))


def plan_interior(manuscript: Manuscript) -> Interior:
    """The interior with the narrowest gutter that its own page count allows."""
    design = manuscript.design
    allowed = TRIMS[design.trim].most_pages[design.paper]
    interior = Interior(manuscript, gutter_for(FEWEST_PAGES))
    while interior.page_count <= allowed and interior.gutter < gutter_for(interior.page_count):
        interior = Interior(manuscript, gutter_for(interior.page_count))
    if interior.page_count > allowed:
        raise RequestError(
            f"the book would have {interior.page_count:,} pages, and KDP allows {allowed} at "
            f"{design.trim} on {design.paper} paper; take fewer puzzles, or put more on a page"
        )
    return interior


class _Matter:
    """The pages that every book has: title, copyright, contents, openers and notes."""

    def __init__(self, setter: Typesetter) -> None:
        self.setter, self.design, self.frame = setter, setter.design, setter.frame
        self.face, self.words, self.body = setter.face, setter.words, setter.body

    def title_page(self) -> Block:
        design, setter, frame = self.design, self.setter, self.frame
        with within("title"):
            title = setter.display(design.title, 34, 0.35)
        with within("subtitle"):
            subtitle = setter.centred(design.subtitle, self.face.regular, 14)
        with within("author"):
            author = setter.centred(design.author, self.face.medium, 14)
        dash = setter.in_the_middle(rule(frame.width / 6, 2))
        head = stack([title, dash, subtitle], self.body * 1.5)
        if (spare := frame.height - head.height - author.height) < 0:
            raise RequestError(
                "the title, subtitle and author are too long to fit the title page", at="title"
            )
        marks = head.at(0, min(frame.height * 0.22, spare))
        marks += author.at(0, frame.height - author.height)
        return Block(Drawing(frame.width, frame.height, marks))

    def copyright_page(self) -> Block:
        design, size = self.design, self.design.type_size(8.5)
        isbn = f"ISBN {design.isbn}" if design.isbn else ""
        texts = design.title, design.copyright, self.words.rights, self.words.promise, isbn
        with within("copyright"):
            parts = [
                paragraph(text, self.face.regular, size, self.frame.width, LEFT, LEADING)
                for text in texts
            ]
        notice = stack(parts, size * 0.6)
        if notice.height > self.frame.height:
            raise RequestError(
                "the title and copyright are too long to fit the copyright page", at="copyright"
            )
        return together([Block(notice)], self.frame.height - notice.height)

    def contents(self, entries: Iterable[_ContentsLine]) -> list[Block]:
        """Their number does not depend on the page numbers."""
        width, size = self.frame.width, self.design.type_size(12)
        blocks, star = [self.setter.heading(self.words.contents)], min(size * 0.78, width / 31)
        for heading, page, level in entries:
            text = paragraph(heading, self.face.medium, size, width * 0.64)
            number = line(str(page), self.face.regular, size, width, size * ASCENT, RIGHT)
            rating = stars(level, star, THINNEST_RULE) if level else Drawing(0, 0)
            marks = *text.marks, number, *rating.at(width * 0.67, size * ASCENT - star * 0.93)
            row = stack([Drawing(width, text.height, marks), rule(width, THINNEST_RULE)], size / 2)
            blocks.append(Block(row, size / 2))
        return paginate(blocks, self.frame.height)

    def chapter_opener(self, chapter: Chapter, first: int, rules: str) -> list[Block]:
        """The right-hand page that begins a section. Only a long text runs on."""
        design, setter, last = self.design, self.setter, first + len(chapter.puzzles) - 1
        kinds = chapter.kinds
        details = (
            design.captions.titles[kinds[0]] if rules else "",
            design.level_range(chapter.levels),
            self.words.puzzles.format(first=first, last=last) if last > first else "",
        )
        unsaid = (each for each in details if each and each.lower() not in chapter.title.lower())
        level = chapter.levels[0] if len(chapter.levels) == 1 else None
        blocks = [
            *self._opening(chapter.title, level),
            Block(setter.centred(" · ".join(unsaid), self.face.regular, 12), self.body * 1.3),
        ]
        if text := "\n\n".join(filter(None, (chapter.text, rules))):
            blocks += Block(Drawing(0, 0), self.body * 1.5, keep=True), *self._foreword(text)
        return self._sunk(blocks)

    def answers_opener(self) -> list[Block]:
        return self._sunk(self._opening(self.words.answers, None))

    def notes(self) -> Block:
        heading, ruled = self.setter.heading(self.words.notes), self.setter.ruled_line()
        count = (self.frame.height - heading.drawing.height) / (ruled.above + THINNEST_RULE)
        return together([heading, *[ruled] * int(count)])

    def _opening(self, title: str, level: str | None) -> list[Block]:
        width = self.frame.width
        emblem = stars(level, width / 16, 1.1) if level else rule(width / 6, 2)
        return [
            Block(self.setter.display(title, 30, 0.3), keep=True),
            Block(self.setter.in_the_middle(emblem), self.body * 1.3),
        ]

    def _foreword(self, text: str) -> list[Block]:
        """A few words are centred under the title. More are easier to read flush left."""
        if len(text) > _FEW_WORDS or "\n-" in text:
            return self.setter.prose(text)
        font, width = self.face.regular, self.frame.width * 0.82
        parts = (" ".join(part.split("\n")) for part in text.split("\n\n"))
        drawn = (balanced(part, font, self.body, width, LEADING) for part in parts)
        return [Block(self.setter.in_the_middle(each), self.body * 0.85) for each in drawn]

    def _sunk(self, blocks: list[Block]) -> list[Block]:
        """Begun some way down the page, if there is room."""
        first, *others = paginate(blocks, self.frame.height)
        spare = max(0, self.frame.height - first.drawing.height)
        return [together([first], 0 if others else min(self.frame.height * 0.27, spare)), *others]


def _set_page(setter: Typesetter, page: OwnPage, files: Files) -> list[Block]:
    """A heading, the picture, the text and lines to write on, each if it is given."""
    frame, is_centred = setter.frame, page.align == "centre"
    with within("title"):
        title = Block(setter.display(page.title, 24, 0.2), keep=True)
        heading = [title if is_centred else setter.heading(page.title)] if page.title else []
    with within("text"):
        if is_centred:
            size = max(setter.design.type_size(13), setter.body * 1.15)
            text = list(prose(page.text, setter.face.regular, size, frame.width, CENTRE))
        else:
            text = setter.prose(page.text)
    ruled = setter.ruled_line(0.75 if is_centred else 1)
    below = text + [replace(ruled, above=ruled.above * 1.4)] * page.lines
    if page.picture:
        with within("picture", place=f"picture: {page.picture}"):
            image = grey_picture(files[page.picture]).copy()
        taken = sum(each.above + each.drawing.height for each in (*heading, *below))
        room = frame.height - taken - setter.body * 2
        most = room if room > frame.height * 0.3 else frame.height * 0.45
        below.insert(0, _picture(image, frame.width, most, setter.body * 1.5))
    pages = paginate([*heading, *below], frame.height)
    if len(pages) > 1 or not (is_centred or not (heading or text)):
        return pages
    return [together(pages, (frame.height - pages[0].drawing.height) * 0.38)]


def _picture(image: Image, width: float, height: float, above: float) -> Block:
    """As large as there is room for, but never so large that it would print coarsely."""
    dot = min(width / image.width, height / image.height, INCH / LEAST_DPI)
    across, down = image.width * dot, image.height * dot
    image.thumbnail((ceil(across / INCH * FINEST_DPI), ceil(down / INCH * FINEST_DPI)))
    picture = Halftone((width - across) / 2, 0, across, down, image)
    return Block(Drawing(width, down, (picture,)), above)


def _pages_of_pdf(
    frame: Frame, index: int, page: OwnPage, data: bytes, first: int
) -> list[Callable[[], Block]]:
    """They are drawn when called, as each is a large picture."""

    def draw(of_the_pdf: int, number: int) -> Block:
        with _within_page(index, page), within("pdf", place=f"pdf: {page.pdf}"):
            ink = pdf_page(data, of_the_pdf, frame.page_width, frame.page_height)
        marks = (_off_the_margins(frame, ink, number),) if ink else ()
        return Block(Drawing(frame.width, frame.height, marks))

    with _within_page(index, page), within("pdf", place=f"pdf: {page.pdf}"):
        wanted = pdf_pages(data, page.pages)
    return [partial(draw, each, number) for number, each in enumerate(wanted, first)]


def _within_page(index: int, page: OwnPage) -> AbstractContextManager[None]:
    return within("page", index, place=table_name("page", index, page.title))


def _off_the_margins(frame: Frame, ink: Halftone, page: int) -> Halftone:
    """Moved, and if need be reduced, to keep out of the margins."""
    room = frame.foot_baseline - frame.top
    scale = min(1, frame.width / ink.width, room / ink.height)
    width, height = ink.width * scale, ink.height * scale
    x = min(max(ink.x - frame.left(page), 0), frame.width - width)
    y = min(max(ink.y - frame.top, 0), room - height)
    return Halftone(x, y, width, height, ink.image)
