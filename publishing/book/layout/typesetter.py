"""The styles of a book's type, for the width of its pages."""

from publishing.book.kdp import THINNEST_RULE
from publishing.book.layout.design import Design, Frame
from publishing.book.layout.flow import Block, lines, prose
from publishing.drawing.fonts import Font
from publishing.drawing.page import Drawing, rule, space, stack
from publishing.pages.layout.text import CENTRE, LEFT, paragraph


class Typesetter:
    def __init__(self, design: Design, frame: Frame) -> None:
        self.design, self.frame = design, frame
        self.face, self.words = design.typeface, design.captions.book
        self.body = design.type_size(11)

    def heading(self, text: str) -> Block:
        size = self.size_for(text, 22, 0.2)
        words = paragraph(text, self.face.bold, size, self.frame.width)
        ruled = stack([words, rule(self.frame.width, 2), space(self.body / 10)], self.body * 0.45)
        return Block(ruled, keep=True)

    def subheading(self, text: str) -> Block:
        size = max(self.design.type_size(13.5), self.body * 1.2)
        words = paragraph(text, self.face.bold, size, self.frame.width)
        # The paragraph below brings its own space, which is more than a heading should have.
        tight = Drawing(words.width, words.height - self.body * 0.5, words.marks)
        return Block(tight, self.body * 1.6, keep=True)

    def text(self, text: str, font: Font | None = None) -> list[Block]:
        return lines(text, font or self.face.regular, self.body, self.frame.width)

    def prose(self, text: str, align: float = LEFT) -> list[Block]:
        return list(prose(text, self.face.regular, self.body, self.frame.width, align))

    def display(self, text: str, size: float, share: float) -> Drawing:
        """A centred title that takes at most this share of the page, if it can."""
        size = self.size_for(text, size, share)
        return balanced(text, self.face.bold, size, self.frame.width, 1.12)

    def centred(self, text: str, font: Font, size: float) -> Drawing:
        return balanced(text, font, self.design.type_size(size), self.frame.width, 1.2)

    def in_the_middle(self, part: Drawing) -> Drawing:
        width = self.frame.width
        return Drawing(width, part.height, part.at((width - part.width) / 2, 0))

    def ruled_line(self, share: float = 1) -> Block:
        drawn = self.in_the_middle(rule(self.frame.width * share, THINNEST_RULE))
        return Block(drawn, self.body * 2.4)

    def size_for(self, text: str, size: float, share: float) -> float:
        room = self.frame.width, self.frame.height * share
        least = self.design.type_size(14)
        return size_to_fit(text, self.face.bold, self.design.type_size(size), least, *room)


def size_to_fit(
    text: str, font: Font, size: float, least: float, width: float, height: float
) -> float:
    """The largest size at which the text fits with no word broken, or else the least."""
    widest = max((font.width(word, 1) for word in text.split()), default=0)
    while size > least and (
        widest * size > width or paragraph(text, font, size, width, LEFT, 1.12).height > height
    ):
        size *= 0.97
    return max(size, least)


def balanced(text: str, font: Font, size: float, width: float, leading: float) -> Drawing:
    """Centred, in lines of about one length."""
    widest = max((font.width(word, size) for word in text.split()), default=0)
    best = paragraph(text, font, size, width, CENTRE, leading)
    while len(best.marks) > 1 and best.width * 0.96 > widest:
        narrower = paragraph(text, font, size, best.width * 0.96, CENTRE, leading)
        if len(narrower.marks) > len(best.marks):
            break
        best = narrower
    return Drawing(width, best.height, best.at((width - best.width) / 2, 0))
