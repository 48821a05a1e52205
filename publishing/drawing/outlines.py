"""Text as glyph outlines, for the formats that carry no fonts."""

from collections.abc import Iterator
from functools import lru_cache

from publishing.drawing.fonts import EM, Font, Segment
from publishing.drawing.page import Text

_outline = lru_cache(maxsize=4096)(Font.outline)


class Glyphs:
    """Names each glyph that a page uses, so that its outline is written only once."""

    def __init__(self) -> None:
        self._names: dict[tuple[Font, str], str] = {}

    def place(self, text: Text) -> Iterator[tuple[str, float]]:
        """Each visible glyph's name, and its distance from the start in outline units."""
        x = 0.0
        for character in text.text:
            if _outline(text.font, character):
                # Named by font and character, so that SVGs pasted into one web page agree.
                name = f"g{text.font.digest[:6]}{ord(character):x}"
                yield self._names.setdefault((text.font, character), name), x
            x += text.font.width(character, EM)

    def outlines(self) -> Iterator[tuple[str, list[Segment]]]:
        for (font, character), name in self._names.items():
            yield name, _outline(font, character)
