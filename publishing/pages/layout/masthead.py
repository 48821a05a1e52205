"""The top of a paper's page: its logo and name, and a rule."""

from publishing.drawing.fonts import Typeface
from publishing.drawing.logo import Logo
from publishing.drawing.page import Drawing, rule, space, stack
from publishing.pages.layout.text import DESCENT, LEFT, RIGHT, SMALLEST_TYPE, fitted, paragraph

_WIDEST_LOGO = 0.5
"""As a share of the width."""


def nameplate(name: str, logo: Logo | None, face: Typeface, size: float, width: float) -> Drawing:
    """The logo at the left and the name at the right, on one baseline. Either may be missing."""
    picture = drawn_logo(logo, size, width)
    indent = picture.width and picture.width + size
    size = fitted(name, face.medium, size, width - indent, SMALLEST_TYPE)
    words = paragraph(name, face.medium, size, width - indent, RIGHT if logo else LEFT)
    return beside(picture, words, indent, DESCENT * size)


def drawn_logo(logo: Logo | None, size: float, width: float) -> Drawing:
    """A square emblem is set higher than a long word, so that both weigh about the same."""
    if logo is None:
        return space(0)
    ems = min(3.2, max(1.7, 4.4 / logo.aspect**0.5))
    return logo.drawn(min(ems * size, _WIDEST_LOGO * width / logo.aspect))


def beside(picture: Drawing, words: Drawing, indent: float, descent: float) -> Drawing:
    """The picture stands on the last baseline of the words."""
    height = max(picture.height and picture.height + descent, words.height)
    marks = picture.at(0, height - descent - picture.height) + words.at(
        indent, height - words.height
    )
    return Drawing(indent + words.width, height, marks)


def underlined(part: Drawing, width: float, gap: float) -> Drawing:
    return stack([part, rule(width, gap / 7) if part.height else None], gap / 4)
