"""Dividing a page of fixed size between puzzles, answers and words.

Strips are cut off the page one after another, each holding a block of the next few squares. The
leading puzzle ends up at the top left, and answers towards the bottom right. The words take a
rectangle that is left over. A beam search finds the cuts that keep each grid nearest its share of
the page, and leave the least over. It meets no dead end, as it knows the least room for the rest.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from publishing.pages.layout.fixed.blocks import Block, Rect, Square, blocks_of
from publishing.pages.layout.fixed.fitting import (
    FEW,
    HAIR,
    Contents,
    Done,
    Size,
    least_height,
    least_sizes,
    least_width,
    next_groups,
)

# Costs. A grid's grows with the square of the logarithm of its size against its ideal.
_ANSWERS_WEIGHT = 0.3
"""Of all the answers, where that of all the puzzles is 1."""
_FAR_OFF = 6.0
"""How much faster it grows when far off: an answer must not rival a puzzle."""
_NOTES, _BLANK = 0.9, 3.0
"""Of the whole page, if it were all ruled lines or all blank."""
_CUT = 0.008
_EARLY_ANSWERS = 0.015
_UNEQUAL = 0.03
"""For grids of one kind in different sizes."""
_NOTES_APART = 0.02
_NARROW_WORDS = 0.02


class Packing(NamedTuple):
    cost: float
    places: dict[Square, list[Rect]]
    """Those of equal squares are in reading order."""
    words: Rect | None
    spare: list[Rect]


class _Strip(NamedTuple):
    squares: tuple[Square, ...]
    block: Block
    width: float
    room: Rect
    """With what is spare at its end."""
    tight: Rect
    """Without."""


class _Cuts(NamedTuple):
    cost: float
    """Of the squares so far."""
    strips: tuple[_Strip, ...]
    spare: tuple[Rect, ...]
    rest: Rect


@lru_cache(maxsize=256)
def pack(contents: Contents, width: float, height: float) -> Packing | None:
    (lead, *others), answers = contents.puzzles, contents.answers
    orders = product([contents.puzzles, (*others, lead)], [answers, answers[::-1]])
    variants = dict.fromkeys(contents._replace(puzzles=p, answers=a) for p, a in orders)
    found = (_Search(each, lead, width, height).best() for each in variants)
    return min(filter(None, found), key=lambda each: each.cost, default=None)


class _Search:
    def __init__(self, contents: Contents, lead: Square, width: float, height: float) -> None:
        self.lead = lead
        self.contents, self.page = contents, Rect(0, 0, width, height)
        self.least = least_sizes(contents)
        self.end = len(contents.puzzles), len(contents.answers)

    def best(self) -> Packing | None:
        reached: dict[Done, list[_Cuts]] = {done: [] for done in sorted(self.least)}
        reached[0, 0].append(_Cuts(0, (), (), self.page))
        beam = 40 if sum(self.end) <= FEW else 6
        for done, found in list(reached.items())[:-1]:
            for cuts in sorted(found, key=lambda each: self._promise(done, each))[:beam]:
                for after, squares in next_groups(self.contents, done):
                    reached[after] += self._further(cuts, squares, after)
        best = min(reached[self.end], key=self._final_cost, default=None)
        return self._finished(best) if best and self._final_cost(best) < math.inf else None

    @cached_property
    def _ideals(self) -> dict[Square, float]:
        """The widths at which all would fill the page, in their usual proportions."""
        squares = *self.contents.puzzles, *self.contents.answers
        low, high = 0.0, 32.0
        for _ in range(20):
            scale = (low + high) / 2
            ideals = {each: max(each.least * 1.05, each.usual * scale) for each in squares}
            area = sum(ideals[each] * (ideals[each] + each.caption) for each in squares)
            is_full = area + self.contents.words_area > self.page.area
            low, high = (low, scale) if is_full else (scale, high)
        return ideals

    def _weight(self, square: Square) -> float:
        if square.is_answer:
            return _ANSWERS_WEIGHT * square.usual / sum(a.usual for a in self.contents.answers)
        return 1 / self.end[0]

    def _further(self, cuts: _Cuts, squares: tuple[Square, ...], after: Done) -> Iterator[_Cuts]:
        rest = cuts.rest
        deepest = rest.height - least_height(self.least[after], rest.width)
        broadest = rest.width - least_width(self.least[after], rest.height)
        base = (
            cuts.cost + _CUT + _EARLY_ANSWERS * (squares[-1].is_answer and after[0] < self.end[0])
        )
        from_end = squares[0].is_answer or self.lead in self.contents.puzzles[after[0] :]
        from_end &= self.lead not in squares
        for block in blocks_of(squares):
            whole = min(rest.width, block.width(rest.height))
            if whole < block.least - HAIR:
                continue
            ideal = self._ideal_width(block, squares)
            for is_level, most in ((True, block.width(deepest)), (False, broadest)):
                widest = min(whole, most)
                lesser = (ideal * step for step in (0.9, 1, 1.12, 1.25))
                widths = [widest, *(each for each in lesser if each < widest * 0.93)]
                # The last strip need leave nothing over, if the words have found other room.
                if after == self.end and most < whole:
                    widths.append(whole)
                for width in (each for each in widths if each >= block.least - HAIR):
                    cost = base + sum(map(self._misfit, squares, block.sides(width)))
                    size = width, block.height(width)
                    room, left = _split(rest, size, is_level, from_end)
                    tight, spare = _split(room, size, not is_level, from_end)
                    strip = _Strip(squares, block, width, room, tight)
                    yield _Cuts(cost, (*cuts.strips, strip), (*cuts.spare, spare), left)

    def _misfit(self, square: Square, width: float) -> float:
        off = math.log(width / self._ideals[square]) ** 2
        return self._weight(square) * off * (1 + _FAR_OFF * off)

    def _ideal_width(self, block: Block, squares: Sequence[Square]) -> float:
        shares = zip(squares, block.shares, strict=True)
        widths = [(self._weight(s), (self._ideals[s] - b) / a) for s, (a, b) in shares]
        mean = sum(weight * width for weight, width in widths) / sum(each for each, _ in widths)
        return max(block.least, mean)

    def _holds_words(self, rect: Rect) -> bool:
        least = least_height(self.least[self.end], rect.width)
        return 0 < least <= rect.height + HAIR

    def _can_be_ruled(self, rect: Rect) -> bool:
        least = self.contents.notes
        return least is not None and rect.width >= least[0] and rect.height >= least[1]

    def _waste(self, spare: Sequence[Rect]) -> tuple[float, Rect | None]:
        """The cost of what is left over, and the best of it for the words."""
        waste, saved, home = 0.0, -math.inf, None
        for rect in (each for each in spare if each.area > HAIR):
            is_ruled = self._can_be_ruled(rect)
            rate = (_NOTES if is_ruled else _BLANK) / self.page.area
            waste += (alone := rect.area * rate + _NOTES_APART * is_ruled)
            if self._holds_words(rect):
                is_narrow = rect.width < 1.5 * self.least[self.end][0][0] < rect.height / 1.5
                filled = max(0, rect.area - self.contents.words_area) * rate
                if (gain := alone - filled - _NARROW_WORDS * is_narrow) > saved:
                    saved, home = gain, rect
        return waste - (saved if home else 0), home

    def _promise(self, done: Done, cuts: _Cuts) -> float:
        """The cost so far, and a guess at the rest from how much room it has."""
        waste, home = self._waste(cuts.spare)
        waiting = *self.contents.puzzles[done[0] :], *self.contents.answers[done[1] :]
        wanted = sum(self._ideals[each] * (self._ideals[each] + each.caption) for each in waiting)
        wanted += 0 if home else self.contents.words_area
        scale = math.log(max(cuts.rest.area, 1) / max(wanted, 1)) / 2
        return cuts.cost + waste + scale**2 * sum(map(self._weight, waiting))

    def _final_cost(self, cuts: _Cuts) -> float:
        waste, home = self._waste((*cuts.spare, cuts.rest))
        if self.contents.words_area and not home:
            return math.inf
        sizes = {
            (square, round(side))
            for strip in cuts.strips
            for square, side in zip(strip.squares, strip.block.sides(strip.width), strict=True)
        }
        return cuts.cost + waste + _UNEQUAL * (len(sizes) - len(self._ideals))

    def _finished(self, cuts: _Cuts) -> Packing:
        spare = *cuts.spare, cuts.rest
        _, home = self._waste(spare)
        places: dict[Square, list[Rect]] = {}
        ruled = [rect for rect in spare if rect != home and self._can_be_ruled(rect)]
        for (squares, block, width, room, tight), end in zip(cuts.strips, cuts.spare, strict=True):
            found = block.places(width, tight if end == home or end in ruled else room)
            for square, place in zip(squares, found, strict=True):
                places.setdefault(square, []).append(place)
        for each in places.values():
            each.sort(key=lambda place: (round(place.y), place.x))
        return Packing(self._final_cost(cuts), places, home, ruled)


def _split(rect: Rect, size: Size, is_level: bool, from_end: bool) -> tuple[Rect, Rect]:
    """A strip as thick as the size, and the rest. A level strip has the whole width."""
    x, y, width, height = rect
    if is_level:
        cut, left = size[1], height - size[1]
        own, other = (y + left, y) if from_end else (y, y + cut)
        return Rect(x, own, width, cut), Rect(x, other, width, left)
    cut, left = size[0], width - size[0]
    own, other = (x + left, x) if from_end else (x, x + cut)
    return Rect(own, y, cut, height), Rect(other, y, left, height)
