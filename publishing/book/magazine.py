"""A magazine's pages: sections run on under a band, and puzzles of any kinds share a page.

A page has two columns. Each row holds two puzzles, or one large one across both.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, product
from typing import NamedTuple

from gridpress.errors import RequestError
from publishing.book import matter
from publishing.book.manuscript import BookPuzzle, Chapter
from publishing.book.panels import Panel, Places, check_legible, note_on, page_of
from publishing.book.printers import THINNEST_RULE
from publishing.book.typesetter import Block, Typesetter, paginate, prose, together
from publishing.drawing.page import Drawing, Fill, Mark, corners, rule, space, stack
from publishing.pages.layout.room import room_to_solve
from publishing.pages.layout.text import LEFT, RIGHT, fitted, line, paragraph, stars

_MOST_TO_A_PAGE = 6
_GAP, _BETWEEN_COLUMNS = 13.0, 20.0
_LARGEST_CELL = 48.0
_BAND_TINT = 0.15
_FOR_ONE_MORE = 0.04
"""A page may be so much less full for each further puzzle that it holds."""


class _Need(NamedTuple):
    """The sides that suit a puzzle, and what stands above it."""

    least: float
    most: float
    band: float
    company: int
    """The most puzzles that its page may have."""


class _Item(NamedTuple):
    number: int
    puzzle: BookPuzzle
    chapter: Chapter
    band: Drawing
    """Its section's heading and its rule, if it is the first with either."""
    need: _Need


class _Row(NamedTuple):
    start: int
    end: int
    side: float


class MagazinePage(NamedTuple):
    panels: list[Panel]
    bands: list[tuple[Drawing, float]]
    """Headings, rules and ruled lines, each with its top."""
    opened: list[Chapter]
    """The sections that begin on it."""
    title: str

    def drawn(self) -> Drawing:
        return page_of(self.panels, _draw, [x for band, y in self.bands for x in band.at(0, y)])


def puzzle_pages(setter: Typesetter, stretch: int) -> tuple[list[MagazinePage], int]:
    """Each takes the puzzles that fill it best. To stretch, the fullest pages are halved.

    With them comes the stretch that is left, where every page has a single puzzle.
    """
    items, pages, start = list(_items(setter)), list[list[_Item]](), 0
    room = setter.width, setter.height, _caption(setter)
    while start < len(items):
        coming = items[start : start + _MOST_TO_A_PAGE]
        # A lesson has pages of its own, before the first puzzle of its section.
        stops = (n for n, x in enumerate(coming) if n and x.chapter.section.lesson and _opens(x))
        needs = tuple(item.need for item in coming[: next(stops, None)])
        count = max(range(1, len(needs) + 1), key=lambda n: _arrange(needs[:n], *room)[0])
        pages.append(coming[:count])
        start += count
    wanted = len(pages) + stretch
    for turn in range(stretch):
        spot = len(pages) * (turn + 1) / (stretch + 1)
        index = max(range(len(pages)), key=lambda n: (len(pages[n]), -abs(n - spot)))
        if half := len(pages[index]) // 2:
            pages[index : index + 1] = pages[index][:half], pages[index][half:]
    rows = (_arrange(tuple(item.need for item in page), *room)[1] for page in pages)
    return [_page(setter, *pair) for pair in zip(pages, rows, strict=True)], wanted - len(pages)


def _opens(item: _Item) -> bool:
    return item.number == item.chapter.first


def _caption(setter: Typesetter) -> float:
    return setter.book.type_size(11) * 1.15


def _items(setter: Typesetter) -> Iterator[_Item]:
    book, explained = setter.book, set()
    for chapter in book.chapters:
        company = chapter.section.per_page or book.look.per_page or _MOST_TO_A_PAGE
        known: dict[object, tuple[float, float]] = {}
        for number, puzzle in enumerate(chapter.puzzles, chapter.first):
            grid, above = puzzle.clues, space(0)
            if (sort := (grid.kind, grid.has_word or grid.alphabet, bool(grid.prize))) not in known:
                legible = book.narrowest(grid, candidates=puzzle.candidates)
                known[sort] = legible, max(legible, room_to_solve(grid))
                rules = "" if sort in explained else book.captions.rules_for_any([grid])
                explained.add(sort)
                above = _introduction(setter, chapter, rules, is_first=number == chapter.first)
            widest = min(setter.width, setter.height - above.height - _caption(setter))
            if widest < known[sort][0]:
                with book.blaming(chapter.place, "text" if chapter.section.text else "kind"):
                    check_legible(book, 1, widest, known[sort][0])
            least = min(known[sort][1], widest)
            most = max(least, grid.constraints.side * _LARGEST_CELL, setter.width * 0.7)
            need = _Need(least, min(most, widest), above.height, company)
            yield _Item(number, puzzle, chapter, above, need)


def _introduction(setter: Typesetter, chapter: Chapter, rules: str, *, is_first: bool) -> Drawing:
    book, size, text = setter.book, setter.book.type_size(9), chapter.section.text * is_first
    with book.blaming(chapter.place, "text"):
        words = [*prose(text, setter.face.regular, size, setter.width)]
    words += prose(rules, setter.face.medium, size, setter.width)
    level = book.level_range(chapter.levels)
    with book.blaming(chapter.place, "title"):
        heading = band(setter, chapter.title, level) if is_first else None
    return stack([heading, together(words) if words else None, space(size * 0.6 * bool(words))])


def band(setter: Typesetter, title: str, aside: str = "") -> Drawing:
    """A heading across the page, on a tint behind a heavy bar."""
    face, width, small = setter.face, setter.width, setter.book.type_size(9)
    aside, pad = "" if aside.lower() in title.lower() else aside, small * 0.7
    aside = aside if face.medium.width(aside, small) < width / 3 else ""
    room = width - 4 * pad - face.medium.width(aside, small)
    size = fitted(title, face.bold, setter.book.type_size(15), room, setter.book.type_size(10))
    words = paragraph(title, face.bold, size, room)
    height, top = words.height + size * 0.4, size * 0.2
    marks = (
        Fill(corners(0, 0, width, height), _BAND_TINT),
        Fill(corners(0, 0, pad, height)),
        *words.at(2 * pad, top),
        line(aside, face.medium, small, width - pad, top + size * 0.94, RIGHT),
    )
    return Drawing(width, height + small * 0.55, marks)


@lru_cache(maxsize=4096)
def _arrange(
    needs: tuple[_Need, ...], width: float, height: float, caption: float
) -> tuple[float, list[_Row]]:
    """The rows that fill a page best with these puzzles, and how well. Nought if none can."""
    best: tuple[float, list[_Row]] = 0, []
    if len(needs) > min(need.company for need in needs):
        return best
    ways = (way for n in range(len(needs)) for way in product((1, 2), repeat=n + 1))
    for way in (way for way in ways if sum(way) == len(needs)):
        spans = list(pairwise(accumulate(way, initial=0)))
        rows = [needs[start:end] for start, end in spans]
        least = [max(need.least for need in row) for row in rows]
        most = [row[0].most if len(row) == 1 else (width - _BETWEEN_COLUMNS) / 2 for row in rows]
        room = height + _GAP - sum(row[0].band + caption + _GAP for row in rows)
        is_apart = any(need.band for row in rows for need in row[1:])
        if is_apart or sum(least) > room + 1e-6 or any(map(float.__gt__, least, most)):
            continue
        growth = min(1, (room - sum(least)) / (sum(most) - sum(least) + 1e-6))
        sides = [low + (high - low) * growth for low, high in zip(least, most, strict=True)]
        area = sum(count * side**2 for count, side in zip(way, sides, strict=True))
        area += width * sum(need.band for need in needs)
        # A puzzle that stands alone in its row must be wide enough to look meant.
        lost = sum(side < 0.62 * width for n, side in zip(way, sides, strict=True) if n == 1)
        if (score := area * (1 + _FOR_ONE_MORE * len(needs)) * 0.7**lost) > best[0] + 1e-6:
            best = score, [_Row(*span, side) for span, side in zip(spans, sides, strict=True)]
    return best


def _page(setter: Typesetter, items: Sequence[_Item], rows: Sequence[_Row]) -> MagazinePage:
    """Spare room goes between the rows first, and much of it is ruled for the solver's working."""
    book, caption = setter.book, _caption(setter)
    used = sum(items[row.start].need.band + caption + row.side for row in rows)
    gap = min(3.5 * _GAP, (setter.height - used) / max(1, len(rows) - 1))
    spare = setter.height - used - gap * (len(rows) - 1)
    panels, bands, y, ruled = [], [], 0.0, setter.ruled_line()
    lines = int(spare / (ruled.above + THINNEST_RULE)) if spare > setter.height / 6 else 0
    for start, end, side in rows:
        bands.append((items[start].band, y))
        y += items[start].need.band + (0 if start or lines else spare * 0.35)
        places = Places(setter, end - start, side, book.type_size(11), book.type_size(7.5), caption)
        between = min(2.5 * _GAP, setter.width - 2 * side)
        left = (setter.width - (end - start) * (side + between) + between) / 2
        for column, item in enumerate(items[start:end]):
            panels.append(
                Panel(item.number, item.puzzle, places, left + column * (side + between), y)
            )
        y += caption + side + gap
    bands += ((ruled.drawing, y - gap + spare * n / lines - 1) for n in range(1, lines + 1))
    titles = dict.fromkeys(item.chapter.title for item in items)
    return MagazinePage(panels, bands, [x.chapter for x in items if _opens(x)], " · ".join(titles))


def _draw(panel: Panel) -> list[Mark]:
    """Above the grid: its number, its kind or time, and its level, as far as they fit."""
    number, puzzle, places, *_ = panel
    book, face, side, small = places.setter.book, places.setter.face, places.side, places.small
    baseline, rating = places.large * 0.8, stars(puzzle.level, max(9, small), THINNEST_RULE)
    marks = [
        line(str(number), face.bold, places.large, 0, baseline),
        *book.puzzle_grid(puzzle, side).at(0, places.head),
    ]
    start, end = face.bold.width(f"{number}  ", places.large), side - rating.width - small / 2
    note = note_on(book, puzzle, (end - start) / small)
    marks.append(line(note, face.regular, small, start, baseline))
    start += face.regular.width(note and f"{note}  ", small)
    if start <= end + small:
        marks += rating.at(side - rating.width, baseline - rating.height + 0.4)
    if start + face.medium.width(level := book.level_name(puzzle.level), small) <= end:
        marks.append(line(level, face.medium, small, end, baseline, RIGHT))
    return marks


def running_head(setter: Typesetter, title: str, page: int) -> Drawing:
    """The page's own title at the outer edge, and the magazine's at the inner, where they fit."""
    book, face, size, width = setter.book, setter.face, setter.book.type_size(8), setter.width
    outer, inner = (RIGHT, LEFT) if page % 2 else (LEFT, RIGHT)
    name, y = " · ".join(filter(None, (book.title, book.volume))), setter.top - size * 1.55
    marks, room = list(rule(width, THINNEST_RULE).at(0, y + size * 0.5)), width
    for words, font, align in ((title, face.bold, outer), (name, face.regular, inner)):
        if (needed := font.width(f"{words}   ", size)) <= room:
            marks.append(line(words, font, size, align * width, y, align))
            room -= needed
    return Drawing(width, setter.top, tuple(marks))


def contents(setter: Typesetter, entries: Sequence[matter.Listed]) -> list[Drawing]:
    """With advice for beginners and the imprint, as a magazine has no pages for those."""
    words, size = setter.words, setter.book.type_size(10)
    advice = f"{words['no_repeats']} {words['no_guessing']}\n\n{words['scanning_symbols']}"
    blocks = [
        Block(band(setter, words["contents"]), keep=True),
        *matter.contents_rows(setter, entries),
        Block(band(setter, setter.book.captions.how_to_play), setter.body * 2.5, keep=True),
        *prose(f"{advice} {words['pencilling']}", setter.face.regular, size, setter.width),
    ]
    imprint = matter.imprint(setter)
    if imprint.height > setter.height / 2:
        raise RequestError("the title and copyright are too long for a magazine", at="copyright")
    *pages, last = paginate([*blocks, Block(space(imprint.height), size * 2)], setter.height)
    foot = imprint.at(0, setter.height - imprint.height)
    return [*pages, Drawing(setter.width, setter.height, last.marks + foot)]
