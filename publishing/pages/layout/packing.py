"""Dividing a page of fixed size between puzzles, answers and words.

A *square* is a grid with its caption, and a *bank* is squares set flush in rows and columns. As a
square's height is its width plus its caption, a bank's height is a straight line in its width.

Strips are cut off the page one after another, each holding a bank of the next few squares. The
leading puzzle ends up at the top left, and answers towards the bottom right. The words take a
rectangle that is left over. A beam search finds the cuts that keep each grid nearest its share of
the page, and leave the least over. It meets no dead end, as it knows the least room for the rest.

Every length here includes one gutter.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise, product
from typing import NamedTuple

_MOST_UNEVEN = 3.2
"""No square in a bank is this many times larger than another, each against its usual size."""


class Square(NamedTuple):
    caption: float
    """Its height."""
    least: float
    usual: float
    """Its width where there is just enough room."""
    is_answer: bool


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height


class Bank(NamedTuple):
    slope: float
    offset: float
    """Its height is `slope * width + offset`."""
    shares: tuple[tuple[float, float], ...]
    """The same two numbers for the width of each of its squares."""
    least: float
    parts: tuple["Bank", ...] = ()
    is_row: bool = False

    def height(self, width: float) -> float:
        return self.slope * width + self.offset

    def width(self, height: float) -> float:
        return (height - self.offset) / self.slope

    def sides(self, width: float) -> list[float]:
        return [slope * width + offset for slope, offset in self.shares]

    def places(self, width: float, room: Rect) -> Iterator[Rect]:
        """Those of its squares. Spare room goes between them, or around a square that is alone."""
        height = self.height(width)
        if not self.parts:
            x, y = room.x + (room.width - width) / 2, room.y + (room.height - height) / 2
            yield Rect(x, y, width, height)
        elif self.is_row:
            x, between = room.x, (room.width - width) / (len(self.parts) - 1)
            for part in self.parts:
                own = part.width(height)
                yield from part.places(own, Rect(x, room.y, own, room.height))
                x += own + between
        else:
            y, between = room.y, (room.height - height) / (len(self.parts) - 1)
            for part in self.parts:
                yield from part.places(width, Rect(room.x, y, room.width, part.height(width)))
                y += part.height(width) + between


@lru_cache(maxsize=4096)
def _banks_of(squares: tuple[Square, ...]) -> tuple[Bank, ...]:
    """The ways to set these squares, in their order, as a row of columns or a column of rows."""
    singles = [Bank(1, each.caption, ((1, 0),), each.least) for each in squares]
    cuts = (pairwise(accumulate(runs, initial=0)) for runs in _runs(len(squares)))
    divided = ([singles[start:end] for start, end in each] for each in cuts)
    ways = product(divided, ((_row, _column), (_column, _row)))
    banks = dict.fromkeys(outer([*map(inner, runs)]) for runs, (outer, inner) in ways)
    return tuple(bank for bank in banks if _is_even(bank, squares))


def _runs(count: int) -> Iterator[tuple[int, ...]]:
    """Ways to divide so many: all for a few, and for more, equal runs after a lead or none."""
    if count <= 4:
        every = (runs for n in range(count) for runs in product(range(1, count + 1), repeat=n + 1))
        yield from (runs for runs in every if sum(runs) == count)
        return
    for lead, run in product(((), (1,), (2,)), range(1, count + 1)):
        if (count - sum(lead)) % run == 0:
            yield (*lead, *[run] * ((count - sum(lead)) // run))


def _is_even(bank: Bank, squares: Sequence[Square]) -> bool:
    sides = zip(bank.sides(bank.least), squares, strict=True)
    scales = [side / square.usual for side, square in sides]
    return max(scales) < _MOST_UNEVEN * min(scales)


def _column(parts: Sequence[Bank]) -> Bank:
    if len(parts) == 1:
        return parts[0]
    slope, offset = sum(part.slope for part in parts), sum(part.offset for part in parts)
    shares = tuple(share for part in parts for share in part.shares)
    return Bank(slope, offset, shares, max(part.least for part in parts), tuple(parts))


def _row(parts: Sequence[Bank]) -> Bank:
    if len(parts) == 1:
        return parts[0]
    slope = 1 / sum(1 / part.slope for part in parts)
    offset = slope * sum(part.offset / part.slope for part in parts)
    shares = tuple(
        (a * slope / part.slope, a * part.width(offset) + b)
        for part in parts
        for a, b in part.shares
    )
    least = (max(part.height(part.least) for part in parts) - offset) / slope
    return Bank(slope, offset, shares, least, tuple(parts), is_row=True)


Size = tuple[float, float]
Done = tuple[int, int]
"""How many puzzles have their place, and how many answers."""

HAIR = 1e-6
_FEW = 8
"""With more squares than this, fewer ways are tried."""


class Contents(NamedTuple):
    puzzles: tuple[Square, ...]
    answers: tuple[Square, ...]
    words: tuple[Size, ...]
    """The least rectangles that hold them."""
    words_area: float
    """What they can fill."""
    notes: Size | None
    """The least rectangle that can be ruled, if any may be."""


def fits(contents: Contents, width: float, height: float) -> bool:
    """If so, `pack` succeeds, at this size and at every larger one."""
    return _least_height(_least_sizes(contents)[0, 0], width) <= height + HAIR


def _next_groups(contents: Contents, done: Done) -> Iterator[tuple[Done, tuple[Square, ...]]]:
    puzzles, answers = contents.puzzles[done[0] :], contents.answers[done[1] :]
    are_few = len(contents.puzzles) + len(contents.answers) <= _FEW
    for p in range(bool(puzzles), len(puzzles) + 1):
        for a in range(not p, len(answers) + 1 if are_few or p == len(puzzles) else 1):
            if are_few or not (p and a) or p + a <= _FEW:
                yield (done[0] + p, done[1] + a), (*puzzles[:p], *answers[:a])


@lru_cache(maxsize=256)
def _least_sizes(contents: Contents) -> dict[Done, list[Size]]:
    """The least rectangles that hold all that is still to be placed, from narrow to wide."""
    sizes = {(len(contents.puzzles), len(contents.answers)): _least_of(contents.words)}

    def of(done: Done) -> list[Size]:
        if done not in sizes:
            found: list[Size] = []
            for after, squares in _next_groups(contents, done):
                banks = _least_of([(b.least, b.height(b.least)) for b in _banks_of(squares)])
                rest = of(after)
                for width, height in banks:
                    found += ((max(width, w), height + h) for w, h in rest)
                    found += ((width + w, max(height, h)) for w, h in rest)
            sizes[done] = _least_of(found)
        return sizes[done]

    of((0, 0))
    return sizes


def _least_of(sizes: Sequence[Size]) -> list[Size]:
    least: list[Size] = []
    for width, height in sorted(sizes):
        if not least or height < least[-1][1] - HAIR:
            least.append((width, height))
    return least


def _least_height(sizes: Sequence[Size], width: float) -> float:
    return next((h for w, h in reversed(sizes) if w <= width + HAIR), math.inf)


def _least_width(sizes: Sequence[Size], height: float) -> float:
    return next((w for w, h in sizes if h <= height + HAIR), math.inf)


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
    bank: Bank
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
        self.least = _least_sizes(contents)
        self.end = len(contents.puzzles), len(contents.answers)

    def best(self) -> Packing | None:
        reached: dict[Done, list[_Cuts]] = {done: [] for done in sorted(self.least)}
        reached[0, 0].append(_Cuts(0, (), (), self.page))
        beam = 40 if sum(self.end) <= _FEW else 6
        for done, found in list(reached.items())[:-1]:
            for cuts in sorted(found, key=lambda each: self._promise(done, each))[:beam]:
                for after, squares in _next_groups(self.contents, done):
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
        deepest = rest.height - _least_height(self.least[after], rest.width)
        broadest = rest.width - _least_width(self.least[after], rest.height)
        is_early = squares[-1].is_answer and after[0] < self.end[0]
        base = cuts.cost + _CUT + _EARLY_ANSWERS * is_early
        from_end = squares[0].is_answer or self.lead in self.contents.puzzles[after[0] :]
        from_end &= self.lead not in squares
        for bank in _banks_of(squares):
            whole = min(rest.width, bank.width(rest.height))
            if whole < bank.least - HAIR:
                continue
            ideal = self._ideal_width(bank, squares)
            for is_level, most in ((True, bank.width(deepest)), (False, broadest)):
                widest = min(whole, most)
                lesser = (ideal * step for step in (0.9, 1, 1.12, 1.25))
                widths = [widest, *(each for each in lesser if each < widest * 0.93)]
                # The last strip need leave nothing over, if the words have found other room.
                if after == self.end and most < whole:
                    widths.append(whole)
                for width in (each for each in widths if each >= bank.least - HAIR):
                    cost = base + sum(map(self._misfit, squares, bank.sides(width)))
                    size = width, bank.height(width)
                    room, left = _split(rest, size, is_level, from_end)
                    tight, spare = _split(room, size, not is_level, from_end)
                    strip = _Strip(squares, bank, width, room, tight)
                    yield _Cuts(cost, (*cuts.strips, strip), (*cuts.spare, spare), left)

    def _misfit(self, square: Square, width: float) -> float:
        off = math.log(width / self._ideals[square]) ** 2
        return self._weight(square) * off * (1 + _FAR_OFF * off)

    def _ideal_width(self, bank: Bank, squares: Sequence[Square]) -> float:
        shares = zip(squares, bank.shares, strict=True)
        widths = [(self._weight(s), (self._ideals[s] - b) / a) for s, (a, b) in shares]
        mean = sum(weight * width for weight, width in widths) / sum(each for each, _ in widths)
        return max(bank.least, mean)

    def _holds_words(self, rect: Rect) -> bool:
        least = _least_height(self.least[self.end], rect.width)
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
            for square, side in zip(strip.squares, strip.bank.sides(strip.width), strict=True)
        }
        return cuts.cost + waste + _UNEQUAL * (len(sizes) - len(self._ideals))

    def _finished(self, cuts: _Cuts) -> Packing:
        spare = *cuts.spare, cuts.rest
        _, home = self._waste(spare)
        places: dict[Square, list[Rect]] = {}
        ruled = [rect for rect in spare if rect != home and self._can_be_ruled(rect)]
        for (squares, bank, width, room, tight), end in zip(cuts.strips, cuts.spare, strict=True):
            found = bank.places(width, tight if end == home or end in ruled else room)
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
