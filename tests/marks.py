"""Measures of a page's marks, before any writer has them."""

import numpy as np

from publishing.drawing.page import Circle, Fill, Halftone, Line, Text


def box(mark):
    """Left, top, right and bottom."""
    if isinstance(mark, Halftone):
        return mark.x, mark.y, mark.x + mark.width, mark.y + mark.height
    if isinstance(mark, Circle):
        reach = mark.radius + mark.weight / 2
        return mark.x - reach, mark.y - reach, mark.x + reach, mark.y + reach
    if isinstance(mark, Text):
        lows, highs = zip(*map(mark.font.extent, mark.text), strict=True)
        right = mark.x + mark.font.width(mark.text.rstrip(), mark.size)
        before, after = (each * mark.size for each in mark.font.overhang(mark.text))
        left, right = mark.x - before, right + after
        return left, mark.y - max(highs) * mark.size, right, mark.y - min(lows) * mark.size
    reach = mark.weight / 2 if isinstance(mark, Line) else 0
    xs, ys = zip(*mark.points, strict=True)
    return min(xs) - reach, min(ys) - reach, max(xs) + reach, max(ys) + reach


def is_frame(mark):
    """A star and a ring are closed too, but have more corners, and a bar is not square."""
    if not (isinstance(mark, Line) and mark.closed) or len(mark.points) in (10, 48):
        return False
    left, top, right, bottom = box(mark)
    return abs(right - left - bottom + top) < 0.01


def assert_printable(page):
    """Nothing is clipped or too fine for newsprint, and nothing overlaps."""
    boxes = np.array([box(mark) for mark in page.marks])
    assert boxes[:, :2].min() > -0.01
    assert (boxes[:, 2:].max(0) < (page.width + 0.01, page.height + 0.01)).all()
    assert min(getattr(mark, "weight", 1) for mark in page.marks) >= 1 / 3
    assert min(getattr(mark, "size", 6) for mark in page.marks) >= 6
    frames = np.array([is_frame(mark) for mark in page.marks])
    # A grid's rules cross, so within its frame only the type is looked at.
    around = boxes[frames, None]
    inside = (boxes[:, :2] > around[..., :2] - 0.01) & (boxes[:, 2:] < around[..., 2:] + 0.01)
    owned = inside.all(2).any(0) & ~frames
    is_text = np.array([isinstance(mark, Text) for mark in page.marks])
    for mark in (page.marks[n] for n in np.flatnonzero(owned)):
        assert isinstance(mark, Line | Circle | Fill) or len(mark.text) <= 2, mark
    for group in (np.flatnonzero(~owned), np.flatnonzero(owned & is_text)):
        one, other = boxes[group, None], boxes[group]
        shared = np.minimum(one[..., 2:], other[:, 2:]) - np.maximum(one[..., :2], other[:, :2])
        pairs = np.argwhere(np.triu((shared > 0.01).all(2), 1))
        assert not len(pairs), [page.marks[n] for n in group[pairs[0]]]


BESIDE_A_HEADING = 54
"""In points: the white between a title and its stars, with the gutter above."""


def largest_blank(page):
    """The side of the largest square with nothing in it, to a point. A grid counts as full."""
    free = np.ones((round(page.height), round(page.width)), bool)
    for left, top, right, bottom in map(box, page.marks):
        free[max(0, int(top)) : int(bottom) + 1, max(0, int(left)) : int(right) + 1] = False
    side = 0
    while free.any():
        free, side = free[1:, 1:] & free[:-1, 1:] & free[1:, :-1] & free[:-1, :-1], side + 1
    return side
