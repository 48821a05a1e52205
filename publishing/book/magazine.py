"""A magazine's pages: sections run on under a band, and puzzles of any kinds share a page."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from gridpress.errors import RequestError
from publishing.book import matter
from publishing.book.manuscript import BookPuzzle, Chapter
from publishing.book.panels import Panel, Places, check_legible, note_on
from publishing.book.printers import THINNEST_RULE
from publishing.book.rows import MOST_TO_A_PAGE, Frame, Need, Row, pages_for
from publishing.book.typesetter import LEADING, Block, Typesetter, paginate, prose, together
from publishing.drawing.page import Drawing, Fill, Mark, corners, rule, space, stack
from publishing.pages.layout.grid import TINT
from publishing.pages.layout.room import room_to_solve
from publishing.pages.layout.text import CENTRE, LEFT, RIGHT, line, paragraph, stars

_LARGEST_CELL = 54.0
_FEATURE_EVERY = 15
_OFF_THE_GRID = 4.0
"""Between a grid and its caption."""
_HINTS = "hidden_single", "naked_single", "locked", "naked_set", "hidden_set", "fish", "wing"
"""The lessons that hold for every kind."""


class _Item(NamedTuple):
    number: int
    puzzle: BookPuzzle
    chapter: Chapter
    band: Drawing
    """Its section's heading and its rule, if it is the first with either."""
    need: Need


class MagazinePage(NamedTuple):
    panels: list[Panel]
    columns: list[tuple[float, float]]
    """The left and the width of each panel's column."""
    bands: list[tuple[Drawing, float]]
    """Headings, rules and a hint, each with its top."""
    opened: list[Chapter]
    """The sections that begin on it."""
    title: str

    def drawn(self) -> Drawing:
        marks = [mark for band, y in self.bands for mark in band.at(0, y)]
        for panel, (left, width) in zip(self.panels, self.columns, strict=True):
            _, puzzle, places, x, y = panel
            marks += (_strip if places.head else _beside)(panel, width).at(left, y)
            marks += places.setter.book.puzzle_grid(puzzle, places.side).at(x, y + places.head)
        return Drawing(0, 0, tuple(marks))


def puzzle_pages(setter: Typesetter, stretch: int) -> tuple[list[MagazinePage], int]:
    """On `stretch` more pages than would be best; with the stretch for which puzzles ran out."""
    large, small = _sizes(setter)
    panel = setter.face.bold.width(f"{len(setter.book.puzzles):03}", large) + 7 + _OFF_THE_GRID
    gap = max(12, small * 2.2 if setter.width > 400 or setter.book.look.large_print else 0)
    frame = Frame(setter.width, setter.height, gap, large * 1.45 + _OFF_THE_GRID, panel)
    items = list(_items(setter, frame))
    planned, stretch = pages_for([item.need for item in items], frame, stretch)
    coming, given, pages = iter(items), set[str](), []
    for index, rows in enumerate(planned):
        own = list(islice(coming, sum(row.puzzles for row in rows)))
        if index % 2 and len({item.need._replace(is_feature=False) for item in own}) == 1:
            rows = rows[::-1]  # Facing pages then differ.
        pages.append(_page(setter, frame, own, rows, given))
    return pages, stretch


def _sizes(setter: Typesetter) -> tuple[float, float]:
    """Of a puzzle's number, and of its other captions."""
    return setter.book.type_size(11), setter.book.type_size(7.5)


def _items(setter: Typesetter, frame: Frame) -> Iterator[_Item]:
    book, explained = setter.book, set()
    for chapter in book.chapters:
        company = chapter.section.per_page or book.look.per_page or MOST_TO_A_PAGE
        known: dict[object, tuple[float, float]] = {}
        for index, puzzle in enumerate(chapter.puzzles):
            grid, above = puzzle.clues, space(0)
            if (sort := (grid.kind, grid.has_word or grid.alphabet, bool(grid.prize))) not in known:
                legible = book.narrowest(grid, candidates=puzzle.candidates)
                known[sort] = legible, max(legible, room_to_solve(grid))
                rules = "" if sort in explained else book.captions.rules_for_any([grid])
                explained.add(sort)
                above = _introduction(setter, chapter, rules, is_first=not index)
            widest = min(frame.width, frame.height - above.height - frame.strip)
            if widest < known[sort][0]:
                with book.blaming(chapter.place, "text" if chapter.section.text else "kind"):
                    check_legible(book, 1, widest, known[sort][0])
            least = min(known[sort][1], widest)
            need = Need(
                grid.kind,
                least,
                max(least, grid.constraints.side * _LARGEST_CELL),
                above.height,
                company,
                is_feature=index % _FEATURE_EVERY == MOST_TO_A_PAGE,
                # A lesson has pages of its own, before the first puzzle of its section.
                begins_page=chapter.section.lesson and not index,
            )
            yield _Item(chapter.first + index, puzzle, chapter, above, need)


def _introduction(setter: Typesetter, chapter: Chapter, rules: str, *, is_first: bool) -> Drawing:
    book, size, text = setter.book, setter.book.type_size(9), chapter.section.text * is_first
    with book.blaming(chapter.place, "text"):
        words = [*prose(text, setter.face.regular, size, setter.width)]
    words += prose(rules, setter.face.regular, size, setter.width)
    level = book.level_range(chapter.levels)
    with book.blaming(chapter.place, "title"):
        heading = setter.band(chapter.title, level) if is_first else None
    return stack([heading, together(words) if words else None, space(size * 0.8 * bool(words))])


def _page(
    setter: Typesetter, frame: Frame, items: Sequence[_Item], rows: Sequence[Row], given: set[str]
) -> MagazinePage:
    """Spare room goes to a hint that is not `given` yet, or else between and around the rows."""
    heights = (row.side + frame.strip * row.has_strip + frame.gap for row in rows)
    spare = frame.height + frame.gap - sum(heights) - sum(item.need.band for item in items)
    bands, panels, columns = list[tuple[Drawing, float]](), list[Panel](), []
    if hint := _hint(setter, items[-1].puzzle, spare - frame.gap, given):
        bands.append((hint, frame.height - hint.height))
        spare -= hint.height + frame.gap
    loose = min(2 * frame.gap, spare / max(1, len(rows) - 1 + bool(hint)))
    y = 0 if hint or items[0].need.band else (spare - loose * (len(rows) - 1)) * 0.4
    for count, has_strip, side in rows:
        own, width = items[len(panels) : len(panels) + count], frame.column(count)
        bands.append((own[0].band, y))
        y += own[0].need.band
        places = Places(setter, count, side, *_sizes(setter), frame.strip * has_strip)
        for place, item in enumerate(own):
            columns.append((left := place * (width + frame.gap), width))
            x = left + (width - side) * (CENTRE if has_strip else RIGHT)
            panels.append(Panel(item.number, item.puzzle, places, x, y))
        y += places.height + frame.gap + loose
    titles = dict.fromkeys(item.chapter.title for item in items)
    opened = [item.chapter for item in items if item.number == item.chapter.first]
    return MagazinePage(panels, columns, bands, opened, " · ".join(titles))


def _hint(setter: Typesetter, puzzle: BookPuzzle, room: float, given: set[str]) -> Drawing | None:
    """A lesson that helps with this puzzle, in a box. The lessons speak of digits."""
    book, grid = setter.book, puzzle.clues
    own = ("cage", "rule_of_45") if grid.constraints.cages and len(grid.alphabet) == 9 else ()
    name = next((each for each in (*own, *_HINTS) if each not in given), None)
    if not name or room < setter.body * 4 or not "".join(grid.alphabet).isdigit():
        return None
    for size in map(book.type_size, (12, 10.5, 9)):
        pad, face = size * 1.4, setter.face
        width = setter.width - 2 * pad
        heading = paragraph(book.captions.player["hint"], face.bold, size * 1.3, width)
        text = paragraph(book.captions.lessons[name], face.regular, size, width, LEFT, LEADING)
        words = stack([heading, text], size / 3)
        if (height := min(room, words.height + 4 * pad)) >= words.height + 1.2 * pad:
            given.add(name)
            box = Fill(corners(0, 0, setter.width, height), TINT)
            return Drawing(setter.width, height, (box, *words.at(pad, (height - words.height) / 2)))
    return None


def _strip(panel: Panel, width: float) -> Drawing:
    """Above the grid: its number, its kind or time, and its level, as far as they fit."""
    number, puzzle, places, *_ = panel
    book, face, small = places.setter.book, places.setter.face, places.small
    height, pad = places.head - _OFF_THE_GRID, small * 0.7
    baseline, rating = height / 2 + small * 0.33, stars(puzzle.level, max(9, small), THINNEST_RULE)
    start = pad + face.bold.width(str(number), places.large) + small
    note = note_on(book, puzzle, (width - 2 * pad - rating.width - start) / small)
    marks: list[Mark] = [
        Fill(corners(0, 0, width, height), TINT),
        line(str(number), face.bold, places.large, pad, height / 2 + places.large * 0.32),
        line(note, face.regular, small, start, baseline),
    ]
    start, end = (
        start + face.regular.width(note and f"{note}   ", small),
        width - pad - rating.width,
    )
    if start <= end + small:
        marks += rating.at(end, (height - rating.height) / 2)
    if start + face.medium.width(level := book.level_name(puzzle.level), small) <= end - pad:
        marks.append(line(level, face.medium, small, end - pad, baseline, RIGHT))
    return Drawing(width, height, tuple(marks))


def _beside(panel: Panel, column: float) -> Drawing:
    """A panel to the left of the grid. One too slim for words has them under the grid."""
    number, puzzle, places, *_ = panel
    book, face, side = places.setter.book, places.setter.face, places.side
    width, star = column - side - _OFF_THE_GRID, max(9, places.small)
    marks: list[Mark] = [Fill(corners(0, 0, width, side), TINT)]
    if words := _in_words(panel, width):
        return Drawing(width, side, (*marks, *words.marks))
    marks.append(line(str(number), face.bold, places.large, width / 2, places.large * 1.2, CENTRE))
    rating = stars(puzzle.level, star, THINNEST_RULE)
    pitch = (rating.width - star) / (len(rating.marks) - 1)
    for place, mark in enumerate(rating.marks if rating.width + places.large * 2 < side else ()):
        x, y = (width - star) / 2 - place * pitch, places.large * 1.8 + place * pitch
        marks += Drawing(0, 0, (mark,)).at(x, y)
    # Its kind goes without saying, unless that cannot be seen.
    note = note_on(book, puzzle, side / places.small, with_kind=False)
    marks.append(line(note, face.regular, places.small, column - side, side + places.small * 1.1))
    return Drawing(width, side, tuple(marks))


def _in_words(panel: Panel, width: float) -> Drawing | None:
    """Its number, kind and level, and a line for the solver's time, if they fit this width."""
    number, puzzle, places, *_ = panel
    book, face, small = places.setter.book, places.setter.face, places.setter.book.type_size(8.5)
    pad = small * 0.8
    inner, rating = width - 2 * pad, stars(puzzle.level, max(9, small), THINNEST_RULE)
    kind, level = book.captions.titles[puzzle.clues.kind], book.level_name(puzzle.level)
    note = note_on(book, puzzle, 40, with_kind=False).removeprefix(kind).strip()
    time, large = book.captions.player["time"], places.large * 1.7
    words = f"{kind} {level} {note} {time}".split()
    widths = face.bold.width(str(number), large), *(face.bold.width(x, small) for x in words)
    if max(rating.width, *widths) > inner:
        return None
    head = [
        paragraph(str(number), face.bold, large, inner),
        paragraph(kind, face.bold, small, inner),
        paragraph(level, face.regular, small, inner),
        rating,
        space(small / 4),
        paragraph(note, face.regular, small, inner),
    ]
    top = stack(head, small / 4)
    foot = stack(
        [paragraph(time, face.regular, small, inner), rule(inner, THINNEST_RULE)], small * 2
    )
    if (spare := places.side - top.height - 2 * pad) < 0:
        return None
    below = foot.at(pad, places.side - pad - foot.height) if spare > foot.height else ()
    return Drawing(width, places.side, (*top.at(pad, pad / 2), *below))


def running_head(setter: Typesetter, title: str, page: int) -> Drawing:
    """The page's own title at the outer edge, and the magazine's at the inner, where they fit."""
    book, face, size, width = setter.book, setter.face, setter.book.type_size(8), setter.width
    outer, inner = (RIGHT, LEFT) if page % 2 else (LEFT, RIGHT)
    name, y = " · ".join(filter(None, (book.title, book.volume))), setter.top - size * 1.55
    marks, room = list[Mark](), width
    for words, font, align in ((title, face.bold, outer), (name, face.regular, inner)):
        if (needed := font.width(f"{words}   ", size)) <= room:
            marks.append(line(words, font, size, align * width, y, align))
            room -= needed
    return Drawing(width, setter.top, tuple(marks))


def contents(setter: Typesetter, entries: Sequence[matter.Listed]) -> list[Drawing]:
    """With advice for beginners and the imprint, on one page if smaller type allows."""
    book, words, imprint = setter.book, setter.words, matter.imprint(setter)
    if imprint.height > setter.height / 2:
        raise RequestError("the title and copyright are too long for a magazine", at="copyright")
    advice = f"{words['no_repeats']} {words['no_guessing']}\n\n{words['scanning_symbols']}"

    def set_in(points: float) -> list[Drawing]:
        size = book.type_size(min(10, points))
        blocks = [
            setter.heading(words["contents"]),
            *matter.contents_rows(setter, entries, points, tight=points < 12),
            Block(setter.band(book.captions.how_to_play), size * 2.2, keep=True),
            *prose(f"{advice} {words['pencilling']}", setter.face.regular, size, setter.width),
            Block(space(imprint.height), size * 1.5),
        ]
        return paginate(blocks, setter.height)

    *pages, last = min(map(set_in, (12, 11, 10, 9, 8.5)), key=len)
    foot = imprint.at(0, setter.height - imprint.height)
    return [*pages, Drawing(setter.width, setter.height, last.marks + foot)]
