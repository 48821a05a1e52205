"""A book's pages in their order, with their numbers and margins."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from gridpress.errors import RequestError
from publishing.book import matter
from publishing.book.kdp import FEWEST_PAGES, gutter_for, spine_inches
from publishing.book.manuscript import Chapter, Manuscript
from publishing.book.panels import Panel, draw_answer, draw_puzzle, fill_pages, page_of, panels_of
from publishing.book.teaching import Teaching
from publishing.book.typesetter import Typesetter
from publishing.drawing.page import Drawing, space
from publishing.pages.layout.text import LEFT, RIGHT, line

Body = Drawing | Callable[[], Drawing]
"""What is slow to draw, or refers to later pages, is drawn only when its page is."""


class Interior:
    def __init__(self, book: Manuscript, gutter: float, contents_pages: int) -> None:
        """`contents_pages` are kept free for the contents, which may turn out to need more."""
        self.book, self.gutter, self.setter = book, gutter, Typesetter(book, gutter)
        self._teaching = Teaching(self.setter)
        self._pages: list[tuple[Body, str | None]] = []
        """Each with its foot. With one, even an empty one, it shows its number."""
        self._listed: list[matter.Listed] = []
        self.puzzle_pages: dict[int, int] = {}
        self.answer_pages: dict[int, int] = {}
        """These two by the puzzle's number."""
        self._lay_out(contents_pages)
        self.contents = matter.contents(self.setter, self._listed)
        length = len(self._pages)
        self.page_count = max(FEWEST_PAGES, length + length % 2)
        self.note_pages = self.page_count - length
        self._add([matter.notes(self.setter)] * self.note_pages, "")

    def page(self, number: int) -> Drawing:
        setter, face, size = self.setter, self.book.typeface, self.book.type_size(9)
        (body, foot), left = self._pages[number - 1], setter.left(number)
        marks = list((body() if callable(body) else body).at(left, setter.top))
        if foot is not None:
            x, align, inwards = (left + setter.width, RIGHT, -1) if number % 2 else (left, LEFT, 1)
            marks.append(line(str(number), face.bold, size, x, setter.foot_baseline, align))
            indent = face.bold.width(str(number), size) + size
            if foot and face.regular.width(foot, size) <= setter.width - indent:
                x += inwards * indent
                marks.append(line(foot, face.regular, size, x, setter.foot_baseline, align))
        return Drawing(self.book.trim.width, self.book.trim.height, tuple(marks))

    def facts(self) -> dict[str, Any]:
        """What the printer asks for. The spine, and its least gutter, are in inches."""
        look, pages = self.book.look, self.page_count
        sizes = {"trim": look.trim, "gutter": self.gutter, "spine": spine_inches(pages, look.paper)}
        return {"pages": pages, "note_pages": self.note_pages, "paper": look.paper} | sizes

    def _lay_out(self, contents_pages: int) -> None:
        setter, words = self.setter, self.book.captions
        self._add([matter.title_page(setter), matter.copyright_page(setter)], None)
        self._add_own("opening")
        self._to_right_hand()
        self._add((partial(lambda n: self.contents[n], n) for n in range(contents_pages)), "")
        self._add_own("front")
        self._list(words.how_to_play)
        self._add(self._teaching.how_to_play(), "")
        answers = [panel for chapter in self.book.chapters for panel in self._add_chapter(chapter)]
        self._to_right_hand()
        self._list(words.book["answers"])
        self._add(matter.answers_opener(setter), None)
        for page in fill_pages(answers, mixed=True):
            self.answer_pages |= {panel.number: self._next for panel in page}
            self._add(
                [partial(page_of, page, draw_answer, self.puzzle_pages)], words.book["answers"]
            )
        self._add_own("back")

    def _add_chapter(self, chapter: Chapter) -> list[Panel]:
        """Gives its answers, which are yet to be placed."""
        self._to_right_hand()
        self._list(chapter.title, chapter.level)
        self._add(matter.opener(self.setter, chapter, self._teaching.reminder(chapter)), None)
        if chapter.section.lesson:
            with self.book.blaming(chapter.place, "lesson"):
                self._add(self._teaching.lesson(chapter), chapter.title)
        puzzles, answers = panels_of(self.setter, chapter)
        for page in fill_pages(puzzles, mixed=False):
            self.puzzle_pages |= {panel.number: self._next for panel in page}
            self._add([partial(page_of, page, draw_puzzle, self.answer_pages)], chapter.title)
        return answers

    def _add_own(self, place: str) -> None:
        for index, page in enumerate(self.book.look.page):
            if page.place == place:
                if page.title and place != "opening":
                    self._list(page.title)
                foot = None if page.pdf or place == "opening" else ""
                self._add(matter.own_pages(self.setter, index, self._next), foot)

    @property
    def _next(self) -> int:
        return len(self._pages) + 1

    def _add(self, bodies: Iterable[Body], foot: str | None) -> None:
        self._pages += ((body, foot) for body in bodies)

    def _list(self, heading: str, level: str | None = None) -> None:
        self._listed.append((heading, self._next, level))

    def _to_right_hand(self) -> None:
        self._add([space(0)] * (len(self._pages) % 2), None)


def plan_interior(book: Manuscript) -> Interior:
    """With the narrowest gutter that its own page count allows, and room for its contents."""
    allowed = book.trim.most_pages[book.look.paper]
    gutter, contents_pages = gutter_for(FEWEST_PAGES), 1
    while (interior := Interior(book, gutter, contents_pages)).page_count <= allowed:
        if gutter >= gutter_for(interior.page_count) and contents_pages == len(interior.contents):
            return interior
        gutter = max(gutter, gutter_for(interior.page_count))
        contents_pages = len(interior.contents)
    raise RequestError(
        f"the book would have {interior.page_count:,} pages, and KDP allows {allowed} at "
        f"{book.look.trim} on {book.look.paper} paper; take fewer puzzles, or put more on a page"
    )
