"""Where a magazine's puzzles stand: in rows of one or two, each from margin to margin.

A grid is square and a column is not, so a puzzle's caption takes up the difference. It is a strip
above a grid that is as wide as its column, or a panel beside a narrower one.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

MOST_TO_A_PAGE = 6

# A page costs the square of the share that it leaves empty, and these on top.
_A_PAGE, _UNTIDY = 0.05, 0.2
_A_FEATURE, _TWO_KINDS = -0.045, -0.04
_WIDEST_PANEL = 0.25
"""As a share of its column. Any more counts as empty."""


class Frame(NamedTuple):
    """What a page offers."""

    width: float
    height: float
    gap: float
    """The least between rows, and that between columns."""
    strip: float
    panel: float
    """The height of a caption above a grid, and the least width of one beside it."""

    def column(self, count: int) -> float:
        return (self.width + self.gap) / count - self.gap


class Need(NamedTuple):
    """What a puzzle asks of its page."""

    kind: str
    least: float
    most: float
    """The sides that suit its grid."""
    band: float
    """The height of the heading and the rule above it."""
    company: int
    """The most puzzles that its page may have."""
    is_feature: bool
    """It would like a row to itself, to break a run of like pages."""
    begins_page: bool


class Row(NamedTuple):
    puzzles: int
    has_strip: bool
    side: float


def pages_for(needs: Sequence[Need], frame: Frame, stretch: int) -> tuple[list[list[Row]], int]:
    """The best pages, but `stretch` more of them; and the stretch for which puzzles ran out."""
    # For each number of puzzles, by the pages that they take: the cost, and the last page's start.
    ways: list[dict[int, tuple[float, int]]] = [{0: (0, 0)}]
    for end in range(1, len(needs) + 1):
        found: dict[int, tuple[float, int]] = {}
        for start in reversed(range(max(0, end - MOST_TO_A_PAGE), end)):
            if (cost := _best_rows(tuple(needs[start:end]), frame)[0]) < inf:
                for count, (before, _) in ways[start].items():
                    way = round(before + cost, 9), start
                    found[count + 1] = min(way, found.get(count + 1, way))
            if needs[start].begins_page:
                break
        best = min(found, key=lambda count: found[count])
        ways.append({n: way for n, way in found.items() if best <= n <= best + stretch})
    pages, end, most = list[list[Row]](), len(needs), max(ways[-1])
    for count in range(most, 0, -1):
        start = ways[end][count][1]
        pages.append(_best_rows(tuple(needs[start:end]), frame)[1])
        end = start
    return pages[::-1], stretch - (most - min(ways[-1]))


class _Shape(NamedTuple):
    """A row whose grids have no size yet."""

    needs: tuple[Need, ...]
    has_strip: bool
    least: float
    most: float


@lru_cache(maxsize=8192)
def _best_rows(needs: tuple[Need, ...], frame: Frame) -> tuple[float, list[Row]]:
    """With their cost, which is infinite if these puzzles cannot share a page."""
    best: tuple[float, list[Row]] = inf, []
    if len(needs) > min(need.company for need in needs):
        return best
    bands = sum(need.band for need in needs)
    for shapes in _shapes(needs, frame, frame.height - bands + frame.gap):
        room = frame.height - bands - frame.gap * (len(shapes) - 1)
        sides = _sides(shapes, room - frame.strip * sum(x.has_strip for x in shapes))
        covered, cost = bands * frame.width, _A_PAGE
        for (own, has_strip, *_), side in zip(shapes, sides, strict=True):
            column, useful = frame.column(len(own)), min(side, *(need.most for need in own))
            width = useful if has_strip else min(column, useful + _WIDEST_PANEL * column)
            covered += len(own) * width * (useful + frame.strip * has_strip)
            cost += _UNTIDY * (side < column * (0.999 if has_strip else 0.55))
            cost += _A_FEATURE * (len(own) == 1 < len(needs) and own[0].is_feature)
        cost += (1 - covered / frame.width / frame.height) ** 2
        cost += _UNTIDY * (len({x.has_strip for x in shapes if len(x.needs) > 1}) > 1)
        cost += _TWO_KINDS * (len({need.kind for need in needs}) > 1)
        if cost < best[0] - 1e-9:
            sized = zip(shapes, sides, strict=True)
            best = cost, [Row(len(x.needs), x.has_strip, side) for x, side in sized]
    return best


def _shapes(needs: tuple[Need, ...], frame: Frame, room: float) -> Iterator[list[_Shape]]:
    """Every way to set them in rows, within so much height."""
    if not needs:
        yield []
    for count in range(1, min(2, len(needs)) + 1):
        own, column = needs[:count], frame.column(count)
        if any(need.band for need in own[1:]):
            continue
        least, beside = max(need.least for need in own), column - frame.panel
        under_a_strip = max(least, column if count > 1 else beside)
        for shape in _Shape(own, True, under_a_strip, column), _Shape(own, False, least, beside):
            left = room - shape.least - frame.strip * shape.has_strip - frame.gap
            if shape.least <= shape.most and left > -1e-6:
                yield from ([shape, *rest] for rest in _shapes(needs[count:], frame, left))


def _sides(shapes: Sequence[_Shape], room: float) -> list[float]:
    """As large as the room allows, and as much alike."""

    def near(side: float) -> list[float]:
        return [min(max(side, shape.least), shape.most) for shape in shapes]

    low, high = 0.0, room + 1
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if sum(near(middle)) <= room else (low, middle)
    return near(low)
