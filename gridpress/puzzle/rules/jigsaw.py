"""Jigsaw: each puzzle has regions of its own in place of the boxes.

They are drawn by a kernel, `engine/generate/regions.py`, and shown by the grid's own heavy lines.
"""

from gridpress.errors import PuzzleError
from gridpress.puzzle.rules.rule import Aim, Rule, levels
from gridpress.puzzle.shapes import SYMBOLS, Cells, Shape

_SAMPLES = {
    6: "111222112223144333444533465555666665",
    9: "112233333411222333411122223441555666441555666447555686477799986777799888799998888",
}


class Jigsaw(Rule):
    name = "jigsaw"
    aim = Aim(levels("extreme", beginner=(36, 45), easy=(26, 34), medium=(8, 32)), 20, 8)
    brings = "regions"

    def needs(self, shape: Shape) -> str | None:
        return None if len(shape.grids) == 1 else "a single grid"


def read_regions(shape: Shape, given: object) -> str:
    """Checked, and labelled in the order in which the regions begin."""
    if not isinstance(given, str):
        raise PuzzleError(f"regions are text, one character per cell, not {type(given).__name__}")
    labels = "".join(given.split())
    if len(labels) != shape.cell_count:
        raise PuzzleError(f"the regions cover {len(labels)} cells, not {shape.cell_count}")
    boxes, name = boxes_of(labels), shape.cell_name
    for box in boxes:
        if len(box) != shape.digits:
            raise PuzzleError(f"region {labels[box[0]]!r} has {len(box)} cells, not {shape.digits}")
    for box in boxes:
        if apart := shape.cut_off(box):
            where = f"{name(min(apart))} is cut off from {name(box[0])}"
            raise PuzzleError(f"region {labels[box[0]]!r} is not connected: {where}")
    return labels.translate(str.maketrans(dict(zip(dict.fromkeys(labels), SYMBOLS, strict=False))))


def boxes_of(labels: str) -> tuple[Cells, ...]:
    """The cells of each label, in the order in which the labels first appear."""
    cells: dict[str, list[int]] = {}
    for cell, label in enumerate(labels):
        cells.setdefault(label, []).append(cell)
    return tuple(map(tuple, cells.values()))


def sample_regions(shape: Shape) -> str:
    height, width = shape.box_height, shape.box_width
    boxes = (SYMBOLS[row // height * height + column // width] for row, column in shape.cells)
    return read_regions(shape, _SAMPLES.get(shape.digits) or "".join(boxes))
