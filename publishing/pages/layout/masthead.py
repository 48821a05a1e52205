"""The top of a paper's page: its logo, its name and the date, over a rule."""

from collections.abc import Sequence

from publishing.drawing.fonts import Typeface
from publishing.drawing.logo import Logo
from publishing.drawing.page import Drawing, rule, space, stack
from publishing.pages.layout.text import (
    ASCENT,
    DESCENT,
    LEFT,
    RIGHT,
    SMALLEST_TYPE,
    fitted,
    line,
    paragraph,
)

_WIDEST_LOGO = 0.5
"""As a share of the width."""
_LONGEST_DATE = 25
"""In figures, without its weekday."""


def masthead(
    name: str,
    logo: Logo | None,
    face: Typeface,
    size: float,
    width: float,
    dates: Sequence[str] = (),
) -> Drawing:
    """Any part may be missing. Its height is the same on every date.

    The first of the `dates` that fits is set beside the name, or else under the rule.
    """
    picture = _drawn(logo, size, width)
    indent = picture.width and picture.width + size
    beside = width - indent - face.medium.width(name, size) - size
    is_beside = bool(dates) and beside >= face.regular.width("0" * _LONGEST_DATE, size)
    name_size = fitted(name, face.medium, size, width - indent, SMALLEST_TYPE)
    align = RIGHT if logo and not is_beside else LEFT
    words = paragraph(name, face.medium, name_size, width - indent, align)
    date = _date(dates, face, size, beside if is_beside else width, RIGHT if is_beside else LEFT)
    below = DESCENT * name_size
    height = max(picture.height and picture.height + below, words.height, date.height * is_beside)
    marks = picture.at(0, height - below - picture.height) + words.at(indent, height - words.height)
    if is_beside:
        marks += date.at(width - beside, height - date.height)
    under = rule(width, size / 10) if height else None
    return stack([Drawing(width, height, marks), under, None if is_beside else date], size / 6)


def _drawn(logo: Logo | None, size: float, width: float) -> Drawing:
    """A square emblem is set higher than a long word, so that both weigh about the same."""
    if logo is None:
        return space(0)
    ems = min(3.2, max(1.7, 4.4 / logo.aspect**0.5))
    return logo.drawn(min(ems * size, _WIDEST_LOGO * width / logo.aspect))


def _date(dates: Sequence[str], face: Typeface, size: float, width: float, align: float) -> Drawing:
    if not dates:
        return space(0)
    date = next((each for each in dates if face.regular.width(each, size) <= width), dates[-1])
    own = fitted(date, face.regular, size, width, SMALLEST_TYPE)
    text = line(date, face.regular, own, align * width, ASCENT * size, align)
    return Drawing(width, (ASCENT + DESCENT) * size, (text,))
