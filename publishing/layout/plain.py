"""A newspaper's artwork as plain text, for systems that set their own type."""

from gridpress.geometry import geometry_of
from publishing.layout.daily import Copy
from publishing.layout.grid import Grid
from publishing.layout.text import stars_for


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
        _grid(copy.grid) if copy.grid else "",
        copy.rules,
        *(f"{answer.caption}\n{_grid(answer.grid)}" for answer in copy.answers),
        copy.credit,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _grid(grid: Grid) -> str:
    size = grid.size
    box_of = {cell: n for n, box in enumerate(geometry_of(grid.kind).boxes) for cell in box}
    width = max(map(len, grid.alphabet))
    cells = [(symbol or ".").rjust(width) for symbol in grid.printed()]
    lines = []
    for start in range(0, size * size, size):
        text = cells[start]
        for cell in range(start + 1, start + size):
            text += (" " if box_of[cell] == box_of[cell - 1] else " | ") + cells[cell]
        if start and box_of[start] != box_of[start - size]:
            lines.append("".join("+" if character == "|" else "-" for character in text))
        lines.append(text)
    return "\n".join(lines)
