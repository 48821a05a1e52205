"""The pages of a book that hold no puzzles. Each drawing fills the frame at most."""

from collections.abc import Iterable, Sequence

from gridpress.puzzle.grid import Grid
from publishing.book.design import THINNEST_RULE, Design, Frame
from publishing.drawing.fonts import Font
from publishing.drawing.page import Drawing, rule, space, stack
from publishing.pages.layout.grid import draw_grid
from publishing.pages.layout.text import CENTRE, LEFT, RIGHT, line, paragraph, stars


class Matter:
    def __init__(self, design: Design, frame: Frame) -> None:
        self.design, self.frame = design, frame
        self.face, self.words = design.typeface, design.captions.book
        self.body = design.type_size(10.5)

    def title_page(self, count: int) -> Drawing:
        design, width = self.design, self.frame.width
        standard = self.words.subtitle.format(count=count) if count > 1 else self.words.single
        subtitle = standard if design.subtitle is None else design.subtitle
        author = self._centred(design.author, self.face.medium, 14)
        below = [
            self._in_the_middle(rule(width / 6, 2)),
            self._centred(subtitle, self.face.regular, 14),
        ]
        size = 34.0
        while (title := self._centred(design.title, self.face.bold, size)).height > (
            self.frame.height * 0.35
        ) or self._breaks_a_word(design.title, size):
            if (size := size - 1) <= 14:
                break
        head = stack([title, *below], self.body * 1.5)
        above = min(self.frame.height * 0.22, self.frame.height - head.height - author.height)
        marks = head.at(0, above) + author.at(0, self.frame.height - author.height)
        return Drawing(width, max(self.frame.height, head.height + author.height), marks)

    def copyright_page(self) -> Drawing:
        size = self.design.type_size(8.5)
        lines = (self.design.title, self.design.copyright, self.words.rights, self.words.promise)
        text = stack((self._text(each, self.face.regular, size) for each in lines), size * 0.6)
        height = max(self.frame.height, text.height)
        return Drawing(text.width, height, text.at(0, height - text.height))

    def contents(self, rows: Iterable[tuple[str, str | None, int]]) -> Drawing:
        """Each row has a heading, the level for its stars, and a page number."""
        width, size = self.frame.width, self.design.type_size(12)
        parts = [self._heading(self.words.contents)]
        for heading, level, page in rows:
            text = paragraph(heading, self.face.medium, size, width * 0.55)
            marks = [
                *text.marks,
                line(str(page), self.face.regular, size, width, size * 0.94, RIGHT),
            ]
            if level:
                marks += stars(level, 9, THINNEST_RULE).at(width * 0.58, size * 0.94 - 8.5)
            parts += [Drawing(width, text.height, tuple(marks)), rule(width, THINNEST_RULE)]
        return stack(parts, size * 0.6)

    def how_to_play(self, grids: Sequence[Grid]) -> list[Drawing]:
        """As many pages as the type size and the number of kinds call for."""
        words = self.words
        texts = f"{words.no_repeats} {words.no_guessing}", words.scanning, words.pencilling
        first, *advice = (self._text(text, self.face.regular, self.body) for text in texts)
        parts = [self._heading(self.design.captions.how_to_play)]
        if len(grids) == 1:
            rules = self._text(
                self.design.captions.rules_for(grids[0]), self.face.medium, self.body
            )
            picture = self._in_the_middle(self._houses(grids[0]))
            parts += [rules, first, stack([space(self.body / 2), picture, space(self.body / 2)])]
        else:
            parts += [first, *map(self._one_of_several, grids)]
        parts += advice
        pages: list[Drawing] = []
        for part in parts:
            longer = stack([*pages[-1:], part], self.body)
            if pages and longer.height <= self.frame.height:
                pages[-1] = longer
            else:
                pages.append(part)
        return pages

    def opener(self, heading: str, level: str | None, detail: str) -> Drawing:
        """The right-hand page that begins a section."""
        width = self.frame.width
        emblem = stars(level, width / 16, 1.1) if level else rule(width / 6, 2)
        parts = [
            space(self.frame.height * 0.27),
            self._centred(heading, self.face.bold, 30 if len(heading) < 40 else 14),
            self._in_the_middle(emblem),
            self._centred(detail, self.face.regular, 12),
        ]
        return stack(parts, self.body * 1.3)

    def notes(self) -> Drawing:
        heading, pitch = self._heading(self.words.notes), self.body * 2.4
        count = int((self.frame.height - heading.height) / (pitch + THINNEST_RULE))
        return stack([heading, *[rule(self.frame.width, THINNEST_RULE)] * count], pitch)

    def _one_of_several(self, grid: Grid) -> Drawing:
        """A kind's picture, with its name and its rules beside it."""
        captions, width = self.design.captions, self.frame.width
        picture = draw_grid(
            Grid.blank(grid.kind), width * 0.3, self.face.medium, thinnest=THINNEST_RULE
        )
        indent = picture.width + self.body * 1.5
        name = paragraph(captions.titles[grid.kind], self.face.bold, self.body, width - indent)
        rules = paragraph(captions.rules_for(grid), self.face.regular, self.body, width - indent)
        text = stack([name, rules], self.body / 3)
        return Drawing(width, max(picture.height, text.height), picture.marks + text.at(indent, 0))

    def _houses(self, grid: Grid) -> Drawing:
        """An empty grid with a row, a column and a box shaded, where those would stand out."""
        constraints, width = grid.constraints, self.frame.width * 0.5
        houses, size = constraints.houses, constraints.side
        box, column, row = (houses[n].cells for n in (0, 2 * size - 2, 3 * size - 2))
        shaded = () if constraints.shaded or size < 6 else (*box, *column, *row)
        return draw_grid(
            Grid.blank(grid.kind), width, self.face.medium, thinnest=THINNEST_RULE, shaded=shaded
        )

    def _breaks_a_word(self, title: str, size: float) -> bool:
        words: Sequence[str] = title.split()
        widest = max(self.face.bold.width(word, self.design.type_size(size)) for word in words)
        return widest > self.frame.width

    def _heading(self, text: str) -> Drawing:
        heading = self._text(text, self.face.bold, self.design.type_size(22))
        return stack([heading, rule(self.frame.width, 2), space(1)], self.body * 0.45)

    def _text(self, text: str, font: Font, size: float) -> Drawing:
        return paragraph(text, font, size, self.frame.width, LEFT, 1.35)

    def _centred(self, text: str, font: Font, size: float) -> Drawing:
        return paragraph(text, font, self.design.type_size(size), self.frame.width, CENTRE, 1.15)

    def _in_the_middle(self, part: Drawing) -> Drawing:
        return Drawing(
            self.frame.width, part.height, part.at((self.frame.width - part.width) / 2, 0)
        )
