"""A newspaper's artwork as plain text, for systems that set their own type."""

from collections.abc import Sequence

from gridpress.puzzle.grid import Grid
from publishing.pages.layout.copy import Answer, Copy
from publishing.pages.layout.figure import shown
from publishing.pages.layout.outline import ASCII, cage_sums, outline
from publishing.pages.layout.text import stars_for


def plain_text(puzzles: Sequence[Copy], answers: Sequence[Answer]) -> str:
    """The paper's name heads the first puzzle, and its credit ends the page."""
    parts = []
    for place, copy in enumerate(puzzles):
        stars = "*" * stars_for(copy.level) if copy.level else ""
        heading = [
            "" if place else copy.name,
            f"{copy.title} {copy.number}",
            *(() if place else copy.dates[:1]),
            f"{copy.level_name} {stars}",
        ]
        parts += [
            "\n".join(filter(None, map(str.strip, heading))),
            plain_grid(copy.grid) if copy.grid else "",
            copy.shading_key if copy.grid and copy.grid.constraints.shaded else "",
            copy.rules,
        ]
    parts += [f"{answer.caption}\n{plain_grid(answer.grid)}" for answer in answers]
    parts += [copy.credit for copy in puzzles[:1]]
    return "\n\n".join(filter(None, parts)) + "\n"


def plain_grid(grid: Grid) -> str:
    """Boxes of any shape are parted by lines, and a shaded cell is followed by an asterisk."""
    width, constraints = max(map(len, grid.alphabet)), shown(grid)
    cells = [symbol.rjust(width) for symbol in grid.printed(".")]
    lines = outline(cells, constraints, ASCII)
    # A samurai needs its frame, to show where it has gaps.
    if len(constraints.kind.grids) == 1:
        lines = [line[2:-1].removesuffix("-").rstrip() for line in lines[1:-1]]
    return "\n\n".join("\n".join(part) for part in (lines, cage_sums(constraints)) if part)
