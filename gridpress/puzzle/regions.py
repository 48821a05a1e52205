"""A jigsaw's regions: a character for each cell, the same throughout a box."""

from gridpress.errors import PuzzleError
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.symbols import SYMBOLS


def read_regions(kind: Kind, given: object) -> str:
    """Checked, and labelled in the order in which the boxes begin."""
    if not isinstance(given, str):
        raise PuzzleError(f"regions are text, one character per cell, not {type(given).__name__}")
    labels = "".join(given.split())
    if len(labels) != kind.cell_count:
        raise PuzzleError(f"the regions cover {len(labels)} cells, not {kind.cell_count}")
    boxes, name = boxes_of(labels), kind.cell_name
    for box in boxes:
        if len(box) != kind.digits:
            raise PuzzleError(f"region {labels[box[0]]!r} has {len(box)} cells, not {kind.digits}")
    for box in boxes:
        if apart := kind.cut_off(box):
            where = f"{name(min(apart))} is cut off from {name(box[0])}"
            raise PuzzleError(f"region {labels[box[0]]!r} is not connected: {where}")
    return labels.translate(str.maketrans(dict(zip(dict.fromkeys(labels), SYMBOLS, strict=False))))


def boxes_of(labels: str) -> tuple[tuple[int, ...], ...]:
    """The cells of each label, in the order in which the labels first appear."""
    cells: dict[str, list[int]] = {}
    for cell, label in enumerate(labels):
        cells.setdefault(label, []).append(cell)
    return tuple(map(tuple, cells.values()))
