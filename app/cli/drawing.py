"""A grid at the terminal."""

import sys
from collections.abc import Mapping, Sequence

from publishing.pages.layout.outline import ASCII, BOX_DRAWING, MARK, outline


def draw_grid(
    cells: Sequence[str],
    boxes: Sequence[Sequence[int]],
    extra_houses: Mapping[str, Sequence[int]] | None = None,
) -> str:
    """Draw a puzzle or a solution, with boxes of any shape outlined.

    The cells of `extra_houses` are marked, and a last line names those houses.
    """
    marked = {cell for house in (extra_houses or {}).values() for cell in house}
    blank, pen = (
        ("·", BOX_DRAWING) if (sys.stdout.encoding or "").lower() == "utf-8" else (".", ASCII)
    )
    lines = outline([blank if symbol == "." else symbol for symbol in cells], boxes, marked, pen)
    if extra_houses:
        lines.append(f"{MARK} each digit once in {', '.join(extra_houses)}")
    return "\n".join(lines)
