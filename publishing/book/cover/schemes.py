"""The colour schemes of a cover, as inks. None has more than 250% of ink, so all dry well."""

from typing import NamedTuple

from publishing.drawing.collage import WHITE, Colour


class Scheme(NamedTuple):
    ground: Colour
    pattern: Colour
    """A shade of the ground."""
    lettering: Colour
    """For type on the ground."""
    bright: Colour
    """For bands and tiles, which have their type in `dark`."""
    dark: Colour
    badge: Colour
    """With white type."""


_NAVY: Colour = (1, 0.78, 0.22, 0.36)
_YELLOW: Colour = (0, 0.18, 0.92, 0)
_RED: Colour = (0, 0.88, 0.78, 0.04)
_TEAL: Colour = (0.9, 0.2, 0.42, 0.16)

SCHEMES = {
    "navy": Scheme(_NAVY, (1, 0.72, 0.18, 0.24), WHITE, _YELLOW, _NAVY, _RED),
    "forest": Scheme(
        (0.9, 0.34, 0.76, 0.38),
        (0.88, 0.28, 0.72, 0.28),
        WHITE,
        (0.02, 0.2, 0.66, 0),
        (0.9, 0.36, 0.72, 0.52),
        (0.04, 0.76, 0.92, 0.06),
    ),
    "berry": Scheme(
        (0.3, 1, 0.44, 0.26),
        (0.24, 0.98, 0.38, 0.16),
        WHITE,
        (0, 0.24, 0.7, 0),
        (0.45, 1, 0.45, 0.5),
        _TEAL,
    ),
    "sky": Scheme((0.86, 0.36, 0, 0), (0.78, 0.27, 0, 0), WHITE, _YELLOW, _NAVY, _RED),
    "sunshine": Scheme(_YELLOW, (0, 0.11, 0.76, 0), _NAVY, (0.42, 0, 0.14, 0), _NAVY, _RED),
}
