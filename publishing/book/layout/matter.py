"""The pages that every book has around its puzzles: title, copyright, contents and openers."""

from collections.abc import Iterable
from typing import NamedTuple

from gridpress.errors import RequestError
from publishing.book.kdp import THINNEST_RULE
from publishing.book.layout.design import Chapter
from publishing.book.layout.flow import LEADING, Block, paginate, together
from publishing.book.layout.typesetter import Typesetter, balanced
from publishing.book.mistakes import blaming
from publishing.drawing.page import Drawing, rule, stack
from publishing.pages.layout.text import ASCENT, LEFT, RIGHT, line, paragraph, stars

_FEW_WORDS = 400
"""In characters."""


class Entry(NamedTuple):
    """A line of the contents."""

    heading: str
    page: int
    level: str | None = None


class Matter:
    def __init__(self, setter: Typesetter) -> None:
        self.setter, self.design, self.frame = setter, setter.design, setter.frame
        self.face, self.words, self.body = setter.face, setter.words, setter.body

    def title_page(self) -> Block:
        design, setter, frame = self.design, self.setter, self.frame
        with blaming("title"):
            title = setter.display(design.title, 34, 0.35)
        with blaming("subtitle"):
            subtitle = setter.centred(design.subtitle, self.face.regular, 14)
        with blaming("author"):
            author = setter.centred(design.author, self.face.medium, 14)
        dash = setter.in_the_middle(rule(frame.width / 6, 2))
        head = stack([title, dash, subtitle], self.body * 1.5)
        if (spare := frame.height - head.height - author.height) < 0:
            raise RequestError("the title, subtitle and author are too long to fit the title page")
        marks = head.at(0, min(frame.height * 0.22, spare))
        marks += author.at(0, frame.height - author.height)
        return Block(Drawing(frame.width, frame.height, marks))

    def copyright_page(self) -> Block:
        design, size = self.design, self.design.type_size(8.5)
        isbn = f"ISBN {design.isbn}" if design.isbn else ""
        texts = design.title, design.copyright, self.words.rights, self.words.promise, isbn
        with blaming("copyright"):
            parts = [
                paragraph(text, self.face.regular, size, self.frame.width, LEFT, LEADING)
                for text in texts
            ]
        notice = stack(parts, size * 0.6)
        if notice.height > self.frame.height:
            raise RequestError("the title and copyright are too long to fit the copyright page")
        return together([Block(notice)], self.frame.height - notice.height)

    def contents(self, entries: Iterable[Entry]) -> list[Block]:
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
