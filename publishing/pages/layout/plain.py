"""A newspaper's artwork as plain text, for systems that set their own type."""

from gridpress.puzzle.grid import Grid
from publishing.pages.layout.daily import Copy
from publishing.pages.layout.outline import ASCII, outline
from publishing.pages.layout.text import stars_for


def plain_text(copy: Copy) -> str:
    stars = "*" * stars_for(copy.level) if copy.level else ""
    heading = [
        copy.name,
        f"{copy.title} {copy.number}",
        *copy.dates[:1],
        f"{copy.level_name} {stars}",
    ]
    parts = [
        "\n".join(filter(None, map(str.strip, heading))),
        plain_grid(copy.grid) if copy.grid else "",
        copy.shading_key if copy.grid and copy.grid.constraints.shaded else "",
        copy.rules,
        *(f"{answer.caption}\n{plain_grid(answer.grid)}" for answer in copy.answers),
        copy.credit,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def plain_grid(grid: Grid) -> str:
    """Boxes of any shape are parted by lines, and a shaded cell is followed by an asterisk."""
    width = max(map(len, grid.alphabet))
    cells = [symbol.rjust(width) for symbol in grid.printed(".")]
    framed = outline(cells, grid.constraints, ASCII)
    unframed = (line[2:-1].removesuffix("-") for line in framed[1:-1])
    return "\n".join(line.rstrip() for line in unframed)
