"""A book's pages in their order, with their numbers and margins."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from gridpress.errors import RequestError
from publishing.book import magazine, matter
from publishing.book.manuscript import Chapter, Manuscript
from publishing.book.packing import packed_answers
from publishing.book.panels import (
    Panel,
    answer_panels,
    draw_answer,
    draw_puzzle,
    evened_out,
    fill_pages,
    page_of,
    puzzle_panels,
)
from publishing.book.printers import PRINTERS
from publishing.book.teaching import Teaching
from publishing.book.typesetter import Body, Typesetter
from publishing.drawing.page import Drawing, Mark, space
from publishing.drawing.pdf import Link, Navigation
from publishing.pages.layout.text import LEFT, RIGHT, line


class Interior:
    def __init__(self, setter: Typesetter, contents_pages: int, stretch: int = 0) -> None:
        """`contents_pages` are kept for the contents, which may turn out to need more.

        With `stretch`, the same puzzles and answers are spread over so many more pages.
        """
        self.book, self.setter, self._teaching = setter.book, setter, Teaching(setter)
        self._pages: list[tuple[Body, str | None]] = []
        """Each with its running title. With one, even an empty one, it shows its number."""
        self._listed: list[matter.Listed] = []
        self._panels: dict[int, Sequence[Panel]] = {}
        self._fixed = matter.fixed_pages(setter)
        """The publisher's pages that have a number of their own, until that number comes."""
        self.puzzle_pages: dict[int, int] = {}
        self.answer_pages: dict[int, int] = {}
        """These two by the puzzle's number."""
        contents = [partial(lambda n: self.contents[n], n) for n in range(contents_pages)]
        (self._magazine if self.book.is_magazine else self._book)(contents, stretch)
        self._add_own("back")

        exactly, printer = self.book.look.pages, self.book.printer
        # A book of exact length ends blank at every printer, so that its puzzles suit them all.
        ends_with_own = exactly in self._fixed and not printer.ends_blank
        self._blanks = int(printer.ends_blank or bool(exactly and not ends_with_own))
        self.length = len(self._pages) + len(self._fixed) + self._blanks
        """The pages that it needs, before it is filled up."""
        self.page_count = exactly or max(printer.fewest_pages, self.length + self.length % 2)
        self.note_pages = self.page_count - self.length

    def finish(self) -> None:
        """Fill it up with ruled pages, and place the last of the publisher's own."""
        self._add([matter.notes(self.setter)] * self.note_pages, "")
        last = self.page_count - self._blanks
        if self._next <= last or self._fixed or len(self._pages) > last:
            index = max((page.at or 0, n) for n, page in enumerate(self.book.look.page))[1]
            blank = f", as {self.book.printer.name} wants the last blank" * self._blanks
            with self.book.look.blaming(("page", index, "at")):
                raise RequestError(f"runs beyond page {last}, which is the last to print on{blank}")
        self._add([space(0)] * self._blanks, None)

    def page(self, number: int) -> Drawing:
        (body, title), setter = self._pages[number - 1], self.setter
        marks = (body() if callable(body) else body).at(setter.left(number), setter.top)
        if title is not None and self.book.is_magazine:
            head = magazine.running_head(setter, title, number)
            marks += head.at(setter.left(number), 0) + self._foot(number, self._reference(number))
        elif title is not None:
            marks += self._foot(number, title)
        return Drawing(*self.book.trim, marks)

    def facts(self) -> dict[str, Any]:
        """What the printer asks for. The spine, and its least gutter, are in inches."""
        look, pages = self.book.look, self.page_count
        return {
            "puzzles": len(self.puzzle_pages),
            "sections": [len(chapter.puzzles) for chapter in self.book.chapters],
            "pages": pages,
            "note_pages": self.note_pages,
            "printer": look.printer,
            "trim": look.trim,
            "paper": look.paper,
            "gutter": self.book.printer.gutter(pages),
            "spine": look.spine_inches(pages),
        }

    def navigation(self) -> Navigation:
        """For a screen: the contents as bookmarks, and links between each puzzle and its answer."""
        links = []
        for page, panels in self._panels.items():
            for number, _, places, x, y in panels:
                own, answer = self.puzzle_pages[number], self.answer_pages[number]
                corner = self.setter.left(page) + x, self.setter.top + y
                links.append(Link(page, *corner, places.side, places.height, own + answer - page))
        bookmarks = [(heading, page) for heading, page, _ in self._listed]
        return Navigation(self.book.captions.tag, bookmarks, links)

    def _book(self, contents: Sequence[Body], stretch: int) -> None:
        setter, words = self.setter, self.book.captions
        self._add([matter.title_page(setter), matter.copyright_page(setter)], None)
        self._add_own("opening")
        self._to_right_hand()
        self._add(contents, "")
        self._add_own("front")
        self._list(words.how_to_play)
        self._add(self._teaching.how_to_play(), "")
        for chapter in self.book.chapters:
            self._to_right_hand()
            self._list(chapter.title, chapter.level)
            self._add(matter.opener(setter, chapter, self._teaching.reminder(chapter)), None)
            self._add_lesson(chapter)
            for page in fill_pages(puzzle_panels(setter, chapter), mixed=False):
                self._add_puzzles(page, partial(page_of, page, self._puzzle), chapter.title)
        self._to_right_hand()
        self._list(words.book["answers"])
        self._add(matter.answers_opener(setter), None)
        self._add_answers(space(0), stretch)

    def _magazine(self, contents: Sequence[Body], stretch: int) -> None:
        setter, words = self.setter, self.book.captions.book
        self._add([matter.title_page(setter)], None)
        self._add_own("opening")
        self._add(contents, "")
        self._add_own("front")
        pages, stretch = magazine.puzzle_pages(setter, stretch)
        for page in pages:
            for chapter in page.opened:
                self._list(chapter.title, chapter.level)
                self._add_lesson(chapter)
            self._add_puzzles(page.panels, page.drawn, page.title)
        self._list(words["answers"])
        self._add_answers(setter.band(words["answers"]), stretch)

    @property
    def contents(self) -> list[Drawing]:
        pages = magazine.contents if self.book.is_magazine else matter.contents
        return pages(self.setter, self._listed)

    def _add_lesson(self, chapter: Chapter) -> None:
        if chapter.section.lesson:
            self._add(self._teaching.lesson(chapter), chapter.title)

    def _add_puzzles(self, panels: Sequence[Panel], body: Body, title: str) -> None:
        self._panels[self._next] = panels
        self.puzzle_pages |= {panel.number: self._next for panel in panels}
        self._add([body], title)

    def _add_answers(self, heading: Drawing, stretch: int) -> None:
        below, chapters = heading.height, self.book.chapters
        look = self.book.look
        is_counted = look.answers_per_page or any(each.answers_per_page for each in look.section)
        if self.book.is_magazine and not is_counted:
            pages = packed_answers(self.setter, below, stretch)
        else:
            panels = (x for each in chapters for x in answer_panels(self.setter, each, below))
            pages = fill_pages(panels, mixed=True, below=below)
            if look.pages or self.book.is_magazine:
                pages = evened_out(pages, stretch, below)
        for index, page in enumerate(pages):
            self._panels[self._next] = page
            self.answer_pages |= {panel.number: self._next for panel in page}
            body = partial(page_of, page, self._answer, () if index else heading.marks)
            self._add([body], self.book.captions.book["answers"])

    def _puzzle(self, panel: Panel) -> list[Mark]:
        return draw_puzzle(panel, self.answer_pages[panel.number])

    def _answer(self, panel: Panel) -> list[Mark]:
        return draw_answer(panel, self.puzzle_pages[panel.number])

    def _add_own(self, place: str) -> None:
        for index, page in enumerate(self.book.look.page):
            if page.place == place and not page.at:
                if page.title and place != "opening":
                    self._list(page.title)
                title = None if page.pdf or place == "opening" else ""
                for body in matter.own_pages(self.setter, index):
                    self._add([partial(body, self._next)], title)

    @property
    def _next(self) -> int:
        """The number of the next page that is free."""
        while fixed := self._fixed.pop(number := len(self._pages) + 1, None):
            page, body = fixed
            self._listed += [(page.title, number, None)] if page.title and number == page.at else []
            self._pages.append((partial(body, number), None if page.pdf else ""))
        return number

    def _add(self, bodies: Iterable[Body], title: str | None) -> None:
        for body in bodies:
            self._pages.insert(self._next, (body, title))

    def _list(self, heading: str, level: str | None = None) -> None:
        page = self._next
        self._listed.append((heading, page, level))

    def _to_right_hand(self) -> None:
        while self._next % 2 == 0:
            self._add([space(0)], None)

    def _reference(self, page: int) -> str:
        """Where the answers to a magazine's page are."""
        first = next(iter(self._panels.get(page, ())), None)
        if first is None or self.puzzle_pages[first.number] != page:
            return ""
        earliest = min(self.answer_pages[panel.number] for panel in self._panels[page])
        return self.setter.words["answers_page"].format(page=earliest)

    def _foot(self, number: int, words: str) -> tuple[Mark, ...]:
        """The page's number at the outer corner, and the words beside it if they fit.

        A magazine's end in a number too, so they stand at the inner corner.
        """
        setter, face, size = self.setter, self.book.typeface, self.book.type_size(9)
        left, y = setter.left(number), setter.foot_baseline
        x, align, inwards = (left + setter.width, RIGHT, -1) if number % 2 else (left, LEFT, 1)
        folio = line(str(number), face.bold, size, x, y, align)
        indent = face.bold.width(str(number), size) + size
        if self.book.is_magazine and face.regular.width(words, size) <= setter.width - 2 * indent:
            return folio, line(words, face.regular, size, x + inwards * setter.width, y, 1 - align)
        if words and face.regular.width(words, size) <= setter.width - indent:
            return folio, line(words, face.regular, size, x + inwards * indent, y, align)
        return (folio,)


def try_interior(book: Manuscript, stretch: int = 0) -> Interior:
    """With the narrowest margins that its own page count allows. It may be too long or short."""

    def margins(pages: int) -> float:
        """A book of exact length has the same pages at every printer."""
        printers = PRINTERS.values() if book.look.pages else [book.printer]
        return max(printer.inside_margin(book.look.pages or pages) for printer in printers)

    inside, contents_pages = margins(0), 1
    while True:
        interior = Interior(Typesetter(book, inside), contents_pages, stretch)
        needs = max(inside, margins(interior.page_count)), len(interior.contents)
        if needs[0] == inside and needs[1] <= contents_pages:
            return interior
        inside, contents_pages = needs


def fills_its_pages(interior: Interior) -> bool:
    """Whether a book of exact length has puzzles enough, and not too many."""
    return 0 <= interior.note_pages <= max(3, interior.page_count // 10)


def plan_interior(book: Manuscript) -> Interior:
    look, printer, interior = book.look, book.printer, try_interior(book)
    if interior.page_count > (allowed := printer.page_limit(book.trim, look.paper)):
        raise RequestError(
            f"the book would have {interior.page_count:,} pages, and {printer.name} allows "
            f"{allowed} at {look.trim} on {look.paper} paper; take fewer puzzles, or put more on "
            "a page"
        )
    if look.pages and not fills_its_pages(interior):
        with look.blaming(("pages",)):
            raise RequestError(
                "in this look the book's {count:,} puzzles take {length} pages, not {pages}",
                code="other_length",
                advice="add {@replace} to fill it anew" if look.section else "",
                count=len(book.puzzles),
                length=interior.length,
                pages=look.pages,
            )
    if look.pages and interior.note_pages:
        interior = try_interior(book, stretch=interior.note_pages)
    interior.finish()
    return interior
