"""A magazine's answers, packed in columns and rows. A large one takes a square of places."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from math import ceil, inf
from typing import NamedTuple

from publishing.book.panels import Panel, Places, answer_captions, narrowest_answer
from publishing.book.typesetter import Typesetter

_MOST_COLUMNS, _MOST_ROWS = 8, 10

_Spot = tuple[int, int]
"""A row and a column."""


class _Answer(NamedTuple):
    number: int
    span: int


def packed_answers(setter: Typesetter, below: float, stretch: int) -> list[list[Panel]]:
    """On the fewest pages and `stretch` more. The first page's begin `below` a heading."""
    places, spans = _places(setter, below)
    answers = [_Answer(*each) for each in enumerate(spans, 1)]
    pitch = places.height + places.gap
    first, others = (int((setter.height - top + places.gap) / pitch + 1e-6) for top in (below, 0))
    pages = _pack(answers, places.columns, [first], others)
    limits, wanted = [first, *[others] * (len(pages) - 1)], len(pages) + stretch

    # Earlier pages each give up a row, from the back, so that the last holds no mere scrap.
    while len(pages) < wanted or _rows_of(pages[-1]) * 2 < max(limits):
        limits += [others] * (len(pages) - len(limits))
        giving = range(min(len(pages), wanted - 1))
        index = max(giving, key=lambda n: (limits[n], n), default=None)
        if index is None or limits[index] <= max(spans):
            break
        limits[index] -= 1
        if len(looser := _pack(answers, places.columns, limits, others)) > wanted:
            break
        pages = looser
    # Where rows cannot go, as the large answers need them, the fullest pages are halved.
    while len(pages) < wanted and len(fullest := max(pages, key=len)) > 1:
        index, own = pages.index(fullest), sorted(fullest)
        halves = own[: len(own) // 2], own[len(own) // 2 :]
        pages[index : index + 1] = (
            _page(half, places.columns, others if index else first) for half in halves
        )

    puzzles, drawn = setter.book.puzzles, list[list[Panel]]()
    for index, page in enumerate(pages):
        top, rows = 0 if index else below, _rows_of(page)
        spare = (setter.height - top + places.gap - rows * pitch) / max(1, rows - 1)
        down = pitch + min(spare, pitch / 2 if index + 1 < len(pages) else places.gap / 2)
        # Large answers with no others to flow round them stand in the middle.
        unused = places.columns - max(column + span for (_, span), (_, column) in page.items())
        left = unused / 2 * all(answer.span > 1 for answer in page)
        drawn.append(
            [
                Panel(
                    number,
                    puzzles[number - 1],
                    places._replace(side=places.side + (span - 1) * _step(places)),
                    (left + column) * _across(places),
                    top + row * down,
                )
                for (number, span), (row, column) in sorted(page.items())
            ]
        )
    return drawn


def _across(places: Places) -> float:
    """From one column to the next, so that the outer ones stand on the margins."""
    return (places.setter.width - places.side) / max(1, places.columns - 1)


def _places(setter: Typesetter, below: float) -> tuple[Places, list[int]]:
    """The columns and rows that take least room, and how many of them each answer spans."""
    one, answers = answer_captions(setter), [each.answer for each in setter.book.puzzles]
    sorts = [(grid.kind, grid.symbols) for grid in answers]
    counts, grids = Counter(sorts), dict(zip(sorts, answers, strict=True))
    least = {sort: narrowest_answer(one, grid) for sort, grid in grids.items()}
    ways = []
    for columns, rows in product(range(1, _MOST_COLUMNS + 1), range(1, _MOST_ROWS + 1)):
        places = one.divided(columns, rows, below=below)
        if columns == rows == 1 or places.side >= min(least.values()):
            step = _step(places) if columns > 1 else inf
            span = {x: 1 + ceil(max(0, side - places.side) / step) for x, side in least.items()}
            is_legible = columns > 1 or rows == 1 or places.side >= max(least.values())
            if is_legible and max(span.values()) <= min(columns, rows):
                share = sum(counts[x] * n * n for x, n in span.items()) / columns / rows
                ways.append((share, -places.side, places, span))
    *_, places, span = min(ways, key=lambda way: way[:2])
    return places, [span[sort] for sort in sorts]


def _step(places: Places) -> float:
    """How much wider an answer is for each further column and row that it spans."""
    return min(_across(places), places.height + places.gap)


def _pack(
    answers: Sequence[_Answer], columns: int, limits: Sequence[int], rows: int
) -> list[dict[_Answer, _Spot]]:
    """`limits` are the rows of the first pages. A large answer that has no room waits a page."""
    pages, waiting = list[dict[_Answer, _Spot]](), list(answers)
    while waiting:
        limit = limits[len(pages)] if len(pages) < len(limits) else rows
        pages.append(page := _page(waiting, columns, limit))
        waiting = [each for each in waiting if each not in page]
    return pages


def _page(waiting: Sequence[_Answer], columns: int, rows: int) -> dict[_Answer, _Spot]:
    """The large ones stand together, about where their numbers come, and the others flow round."""
    spots = [*product(range(rows), range(columns))]
    large, small, taken = dict[_Answer, _Spot](), list[_Answer](), set[_Spot]()
    for answer in waiting:
        if len(taken) + len(small) + answer.span**2 > len(spots):
            continue
        if answer.span == 1:
            small.append(answer)
            continue
        for row, column in spots:
            square = {*product(range(row, row + answer.span), range(column, column + answer.span))}
            if max(square) <= spots[-1] and column + answer.span <= columns and not square & taken:
                large[answer], taken = (row, column), taken | square
                break
    height = _rows_of(large)
    before = sum(each < min(large, default=each) for each in small)
    down = max(0, min(ceil(before / columns), ceil((len(taken) + len(small)) / columns) - height))
    free = ((row, column) for row, column in spots if (row - down, column) not in taken)
    moved = {answer: (row + down, column) for answer, (row, column) in large.items()}
    return moved | dict(zip(small, free, strict=False))


def _rows_of(page: dict[_Answer, _Spot]) -> int:
    return max((row + answer.span for answer, (row, _) in page.items()), default=0)
