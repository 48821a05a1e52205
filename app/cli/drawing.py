"""A grid drawn with box-drawing characters."""

import sys
from collections.abc import Sequence
from itertools import groupby

_PLAIN = str.maketrans("┌┬┐├┼┤└┴┘─│·", "+++++++++-|.")


def draw_grid(cells: str, boxes: Sequence[Sequence[int]]) -> str:
    """Draw a puzzle or a solution. `boxes` holds the cell numbers of each rectangular box."""
    size = len(boxes)
    box_of = {cell: number for number, box in enumerate(boxes) for cell in box}
    stacks = [list(group) for _, group in groupby(range(size), box_of.get)]
    bands = [list(group) for _, group in groupby(range(size), lambda row: box_of[row * size])]

    def rule(left: str, middle: str, right: str) -> str:
        return left + middle.join("─" * (2 * len(stack) + 1) for stack in stacks) + right

    def line(row: int) -> str:
        parts = (" ".join(cells[row * size + column] for column in stack) for stack in stacks)
        return "│ " + " │ ".join(parts).replace(".", "·") + " │"

    body = f"\n{rule('├', '┼', '┤')}\n".join("\n".join(map(line, band)) for band in bands)
    drawing = "\n".join([rule("┌", "┬", "┐"), body, rule("└", "┴", "┘")])
    return drawing if (sys.stdout.encoding or "").lower() == "utf-8" else drawing.translate(_PLAIN)
