"""A newspaper's artwork as plain text, for systems that set their own type."""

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
        plain_grid(copy.grid) if copy.grid else "",
        copy.shading_key if copy.grid and copy.grid.shaded else "",
        copy.rules,
        *(f"{answer.caption}\n{plain_grid(answer.grid)}" for answer in copy.answers),
        copy.credit,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def plain_grid(grid: Grid) -> str:
    """Boxes of any shape are parted by lines, and a shaded cell is followed by an asterisk."""
    size, shaded = grid.size, grid.shaded
    box_of = {cell: n for n, box in enumerate(grid.geometry.boxes) for cell in box}
    wall_left = {cell for cell in box_of if cell % size and box_of[cell] != box_of[cell - 1]}
    wall_above = {cell for cell in box_of if cell >= size and box_of[cell] != box_of[cell - size]}
    walled_columns = {cell % size for cell in wall_left}
    width, printed = max(map(len, grid.alphabet)), grid.printed()
    lines = []
    for start in range(0, size * size, size):
        rule = text = ""
        for cell in range(start, start + size):
            stroke = "-" if cell in wall_above else " "
            if cell % size in walled_columns:
                upright = bool(wall_left & {cell, cell - size})
                level = bool(wall_above & {cell, cell - 1})
                rule += " |-+"[upright + 2 * level] + stroke
                text += "| " if cell in wall_left else "  "
            rule += stroke * (width + 1)
            text += (printed[cell] or ".").rjust(width) + ("*" if cell in shaded else " ")
        lines += [rule[:-1], text] if "-" in rule else [text]
    return "\n".join(line.rstrip() for line in lines)
