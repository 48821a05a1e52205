"""A grid at the terminal."""

import sys

from gridpress.puzzle.grid import Grid
from publishing.pages.layout.figure import shown
from publishing.pages.layout.plain_text import ASCII, BOX_DRAWING, MARK, cage_sums, outline


def draw_grid(grid: Grid) -> str:
    """Boxes of any shape are outlined. Shaded cells are marked, and a last line says why."""
    is_unicode = (sys.stdout.encoding or "").lower() == "utf-8"
    blank, pen = ("·", BOX_DRAWING) if is_unicode else (".", ASCII)
    lines = outline(grid.printed(blank), shown(grid), pen)
    if extra_houses := grid.constraints.kind.extra_houses:
        lines.append(f"{MARK} each digit once in {', '.join(extra_houses)}")
    return "\n".join(lines + cage_sums(shown(grid)))
