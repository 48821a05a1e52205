"""The order of a book's pages, with their numbers and margins."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.book.kdp import FEWEST_PAGES, TRIMS, gutter_for
from publishing.book.layout.design import Chapter, Design, Frame
from publishing.book.layout.flow import Block
from publishing.book.layout.matter import Entry, Matter
from publishing.book.layout.own_pages import pages_of_pdf, set_page
from publishing.book.layout.panels import Panels
from publishing.book.layout.places import Placed, Places, answer_places, fill_pages, puzzle_places
from publishing.book.layout.teaching import Teaching
from publishing.book.layout.typesetter import Typesetter
from publishing.book.mistakes import blaming, table_name
from publishing.book.settings import Files, OwnPage
from publishing.drawing.page import Drawing
from publishing.pages.layout.text import LEFT, RIGHT, line


class Manuscript(NamedTuple):
    design: Design
    chapters: Sequence[Chapter]
    own_pages: Sequence[OwnPage]
    files: Files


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
        self._matter, self._panels = Matter(self._setter), Panels(self.design)
        self._teaching = Teaching(self._setter, self.chapters)
        self._pages: list[_Page] = []
        self._entries: list[Entry] = []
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

    def _entries_to_come(self) -> Iterator[Entry]:
        """Without their pages, to learn how long the contents are."""
        words, own = self.design.captions, list(enumerate(self._own_pages, 1))
        front, back = (
            [(table_name("page", n, p.title), p.title) for n, p in own if p.place == place]
            for place in ("front", "back")
        )
        chapters = ((chapter.where, chapter.title) for chapter in self.chapters)
        titles = *front, ("", words.how_to_play), *chapters, ("", words.book.answers), *back
        for where, title in titles:
            with blaming(where, "title"):
                self.design.typeface.medium.check(title)
            if title:
                yield Entry(title, 0)

    def _add_chapter(self, chapter: Chapter) -> list[Placed]:
        """Gives its answers, which are yet to be placed."""
        first = len(self.puzzle_pages) + 1
        self._to_right_hand()
        self._list(chapter.title, chapter.levels[0] if len(chapter.levels) == 1 else None)
        with blaming(chapter.where):
            rules = self._teaching.reminder(chapter)
            self._add(self._matter.chapter_opener(chapter, first, rules), None)
            if chapter.lesson:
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
        for number, page in enumerate(self._own_pages, 1):
            if page.place != place:
                continue
            if page.title and place != "opening":
                self._list(page.title)
            with blaming(table_name("page", number, page.title)):
                if page.pdf:
                    data = self._files[page.pdf]
                    self._add(pages_of_pdf(self.frame, page, data, self._next), None)
                else:
                    foot = None if place == "opening" else ""
                    self._add(set_page(self._setter, page, self._files), foot)

    @property
    def _next(self) -> int:
        return len(self._pages) + 1

    def _add(self, bodies: Iterable[Block | Callable[[], Block]], foot: str | None) -> None:
        self._pages += (_Page(body, foot) for body in bodies)

    def _list(self, heading: str, level: str | None = None) -> None:
        self._entries.append(Entry(heading, self._next, level))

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
