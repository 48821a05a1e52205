"""The order of a book's pages, with their numbers and margins."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.book.design import FEWEST_PAGES, GUTTERS, TRIMS, Design, Frame
from publishing.book.matter import Matter
from publishing.book.panels import BookPuzzle, Panels
from publishing.drawing.page import Drawing
from publishing.pages.layout.text import LEFT, RIGHT, line

_CONTENTS_PAGE = 3


class Interior:
    """Where everything falls, which depends on the number of puzzles but not on which they are."""

    def __init__(
        self, design: Design, counts: Mapping[str, int], grids: Sequence[Grid], gutter: float
    ) -> None:
        """`counts` has the levels in rising order. `grids` has each kind and set of symbols."""
        self.design, self.counts, self.gutter = design, counts, gutter
        self.frame = Frame.of(design, gutter)
        self.matter = Matter(design, self.frame)
        self.panels = Panels(design, self.frame, grids)
        self.instructions = self.matter.how_to_play(grids)
        self.openers: dict[str, int] = {}
        page = _CONTENTS_PAGE + len(self.instructions)
        for level, count in counts.items():
            self.openers[level] = _next_right_hand(page)
            page = self.openers[level] + ceil(count / design.per_page)
        self.answers_opener = _next_right_hand(page)
        self.last_answers = self._answer_page(sum(counts.values()))
        self.page_count = max(FEWEST_PAGES, self.last_answers + self.last_answers % 2)

    def check_text(self) -> None:
        """Refuse words that the font cannot set, or that would run off their page."""
        for page in self._front().values():
            if page.height > self.frame.height + 0.01:
                raise RequestError("the title, subtitle, author or level names are too long to fit")

    def pages(self, puzzles: Sequence[BookPuzzle]) -> Iterator[Drawing]:
        """Every page, for puzzles in the order of `counts`."""
        words = self.design.captions.book
        numbered = list(enumerate(puzzles, 1))
        plain = self._front()
        footed = {_CONTENTS_PAGE: (plain.pop(_CONTENTS_PAGE), "")}
        for page, body in enumerate(self.instructions, _CONTENTS_PAGE + 1):
            footed[page] = body, ""
        page_of: dict[int, int] = {}
        for level, opener in self.openers.items():
            section = [each for each in numbered if each[1].level == level]
            name = self.design.level_name(level)
            span = words.puzzles.format(first=section[0][0], last=section[-1][0])
            plain[opener] = self.matter.opener(name, level, span if len(section) > 1 else "")
            for page, group in enumerate(_groups(section, self.design.per_page), opener + 1):
                panels = [self.panels.puzzle(p, n, self._answer_page(n)) for n, p in group]
                footed[page] = self.panels.puzzles.page(panels), name
                page_of |= {number: page for number, _ in group}
        plain[self.answers_opener] = self.matter.opener(words.answers, None, "")
        for group in _groups(numbered, self.panels.answers.places):
            panels = [self.panels.answer(p, n, page_of[n]) for n, p in group]
            footed[self._answer_page(group[0][0])] = self.panels.answers.page(panels), words.answers
        for page in range(self.last_answers + 1, self.page_count + 1):
            footed[page] = self.matter.notes(), ""
        for page in range(1, self.page_count + 1):
            yield self._page(page, *footed.get(page, (plain.get(page), None)))

    def _front(self) -> dict[int, Drawing]:
        words = self.design.captions.book
        rows = [
            (self.design.captions.how_to_play, None, _CONTENTS_PAGE + 1),
            *((self.design.level_name(level), level, page) for level, page in self.openers.items()),
            (words.answers, None, self.answers_opener),
        ]
        return {
            1: self.matter.title_page(sum(self.counts.values())),
            2: self.matter.copyright_page(),
            _CONTENTS_PAGE: self.matter.contents(rows),
        }

    def _answer_page(self, number: int) -> int:
        return self.answers_opener + ceil(number / self.panels.answers.places)

    def _page(self, page: int, body: Drawing | None, section: str | None) -> Drawing:
        """With a `section`, even an empty one, the page shows its number at the outer corner."""
        frame, face, size = self.frame, self.design.typeface, self.design.type_size(9)
        left = frame.left(page)
        marks = list(body.at(left, frame.top) if body else ())
        if section is not None:
            x, align, inwards = (left + frame.width, RIGHT, -1) if page % 2 else (left, LEFT, 1)
            marks.append(line(str(page), face.bold, size, x, frame.foot_baseline, align))
            indent = face.bold.width(str(page), size) + size
            if section and face.regular.width(section, size) <= frame.width - indent:
                x += inwards * indent
                marks.append(line(section, face.regular, size, x, frame.foot_baseline, align))
        return Drawing(frame.page_width, frame.page_height, tuple(marks))


def plan_interior(design: Design, counts: Mapping[str, int], grids: Sequence[Grid]) -> Interior:
    """The interior with the narrowest gutter that its own page count allows."""
    allowed = TRIMS[design.trim].most_pages
    for most_pages, gutter in GUTTERS.items():
        interior = Interior(design, counts, grids, gutter)
        if interior.page_count <= most_pages:
            break
    if interior.page_count > allowed:
        raise RequestError(
            f"the book would have {interior.page_count:,} pages, and KDP allows {allowed} at "
            f"{design.trim}; take fewer puzzles, or put more on a page"
        )
    interior.check_text()
    return interior


def _next_right_hand(page: int) -> int:
    return page + 1 + page % 2


def _groups(
    numbered: list[tuple[int, BookPuzzle]], size: int
) -> Iterator[list[tuple[int, BookPuzzle]]]:
    return (numbered[start : start + size] for start in range(0, len(numbered), size))
