"""Pages of puzzles and of answers: how many grids each holds, where, and with which captions."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.book.manuscript import BookPuzzle, Chapter, Manuscript
from publishing.book.printers import THINNEST_RULE
from publishing.book.sections import ANSWERS_TO_A_PAGE, PUZZLES_TO_A_PAGE
from publishing.book.typesetter import Typesetter
from publishing.drawing.page import Drawing, Mark, moved
from publishing.pages.layout.grid import needs_words
from publishing.pages.layout.room import has_marks, room_to_solve
from publishing.pages.layout.text import RIGHT, line, stars


class Places(NamedTuple):
    """Equal places in a row, each for a grid of `side` with room for captions."""

    setter: Typesetter
    columns: int
    side: float
    large: float
    small: float
    """The type sizes of a grid's number and of its other captions."""
    head: float
    foot: float = 0
    gap: float = 0
    rows: int = 1

    @property
    def height(self) -> float:
        return self.head + self.side + self.foot

    def divided(self, columns: int, rows: int, *, below: float = 0) -> "Places":
        """So many to a page."""
        across = (self.setter.width + self.gap) / columns - self.gap
        down = (self.setter.height - below + self.gap) / rows - self.gap - self.head - self.foot
        return self._replace(columns=columns, rows=rows, side=min(across, down))


class Panel(NamedTuple):
    """A puzzle or its answer, with its captions."""

    number: int
    puzzle: BookPuzzle
    places: Places
    x: float = 0
    y: float = 0


def fill_pages(panels: Iterable[Panel], *, mixed: bool, below: float = 0) -> list[list[Panel]]:
    """Row by row. Grids of another size begin a new row if `mixed`, and else a new page.

    Rows that begin `below` a heading are packed close.
    """
    pages: list[list[Panel]] = []
    y = 0.0
    for places, same in groupby(panels, lambda panel: panel.places):
        run, side, height = list(same), places.side, places.height
        left, across = _spread(places.setter.width, side, places.columns, places.gap * 2)
        top, down = _spread(places.setter.height, height, places.rows, places.gap * 2.5)
        if below:
            top, down = 0, places.gap
        for start in range(0, len(run), places.columns):
            has_room = y + height <= places.setter.height - top + 0.01
            if not (pages and has_room and (start or mixed)):
                y = top if pages else max(top, below)
                pages.append([])
            for column, panel in enumerate(run[start : start + places.columns]):
                pages[-1].append(panel._replace(x=left + column * (side + across), y=y))
            y += height + down
    return pages


def evened_out(pages: list[list[Panel]], more: int, below: float) -> list[list[Panel]]:
    """The same rows on so many more pages, all about as full, so that the last holds no scrap."""
    rows = [[*row] for page in pages for _, row in groupby(page, lambda panel: panel.y)]
    fullest = list(accumulate((len({panel.y for panel in page}) for page in pages), initial=0))
    tops = list(accumulate((row[0].places.height + row[0].places.gap for row in rows), initial=0))
    room, even, end = rows[0][0].places.setter.height, list[list[Panel]](), len(rows)
    for before in reversed(range(min(len(rows), len(pages) + more))):
        # The pages before this one get their share of the rows, but no more than they can hold.
        share = min(range(end), key=lambda n: abs(tops[n] - tops[end] * before / (before + 1)))
        fitting = bisect_left(tops, tops[end] - rows[end - 1][0].places.gap - room - 0.01)
        start = min(max(share, fitting, before), end - 1, fullest[min(before, len(pages))])
        top = 0 if before else below
        loose = min(14, (room - top - tops[end] + tops[start]) / (end - start))
        even.insert(
            0,
            [
                panel._replace(y=top + tops[n] - tops[start] + (n - start) * max(0, loose))
                for n in range(start, end)
                for panel in rows[n]
            ],
        )
        end = start
    return even


def _spread(room: float, size: float, count: int, widest_gap: float) -> tuple[float, float]:
    """The start and the gap. Spare room goes between the places first, and then around them."""
    gap = min(widest_gap, (room - count * size) / (count - 1)) if count > 1 else widest_gap
    return (room - count * size - (count - 1) * gap) / 2, gap


def puzzle_panels(setter: Typesetter, chapter: Chapter) -> list[Panel]:
    # Flags cannot reach a section, so there the book's number holds even for a large grid.
    book, own = setter.book, chapter.section.per_page
    exactly = own or (None if book.has_file else book.look.per_page)
    with book.blaming(chapter.place, "per_page"):
        return _panels(chapter, lambda puzzle: _puzzle_places(setter, puzzle, exactly))


def answer_panels(setter: Typesetter, chapter: Chapter, below: float) -> list[Panel]:
    """Even the largest leaves room for a heading, which ends at `below`."""
    exactly = chapter.section.answers_per_page
    with setter.book.blaming(chapter.place, "answers_per_page"):
        return _panels(
            chapter, lambda puzzle: _answer_places(setter, puzzle.answer, exactly, below)
        )


def _panels(chapter: Chapter, places_for: Callable[[BookPuzzle], Places]) -> list[Panel]:
    sorts = {(each.clues.kind, each.clues.symbols): each for each in reversed(chapter.puzzles)}
    places = {sort: places_for(puzzle) for sort, puzzle in sorts.items()}
    numbered = enumerate(chapter.puzzles, chapter.first)
    return [Panel(n, x, places[x.clues.kind, x.clues.symbols]) for n, x in numbered]


def _puzzle_places(setter: Typesetter, puzzle: BookPuzzle, exactly: int | None) -> Places:
    """Unless `exactly` says otherwise, a large grid has fewer to a page than the book."""
    book, grid, kind = setter.book, puzzle.clues, puzzle.clues.constraints.kind
    least = book.narrowest(grid, candidates=puzzle.candidates)

    def places(count: int) -> Places:
        large = book.type_size({1: 20, 2: 15}.get(count, 12))
        small = book.type_size({1: 9.5, 2: 8}.get(count, 7))
        one = Places(setter, 1, 0, large, small, large * 0.7 + small * 0.55, small * 1.6, 18)
        return one.divided(*PUZZLES_TO_A_PAGE[count])

    usual = book.look.per_page or (1 if book.look.large_print else 2)
    count = 1 if len(kind.grids) > 1 else exactly or usual
    if not exactly and (kind.side > 9 or has_marks(grid) or puzzle.candidates):
        room = max(least, room_to_solve(grid))
        roomy = (n for n in PUZZLES_TO_A_PAGE if n <= count and places(n).side >= room)
        count = max(roomy, default=1)
    check_legible(book, count, places(count).side, least)
    return places(count)


def _answer_places(setter: Typesetter, grid: Grid, exactly: int | None, below: float) -> Places:
    """By default as many as can be read with ease."""
    book, cells = setter.book, grid.constraints.side
    one, least = answer_captions(setter), book.narrowest(grid)
    caption = _caption_width(one)
    if wanted := exactly or book.look.answers_per_page:
        asked = one.divided(*ANSWERS_TO_A_PAGE[wanted], below=below)
        if exactly or cells <= 9 or asked.side >= least:
            check_legible(book, wanted, asked.side, max(least, caption))
            return asked
    # They are set a little above the smallest type, unless that is large or room is short.
    is_tight = book.look.large_print or cells > 12
    side = max(least * (1 if is_tight else 1.15), caption * 1.25)
    columns = int((setter.width + one.gap) / (side + one.gap))
    rows = int((setter.height - below + one.gap) / (side + one.head + one.gap))
    return one.divided(max(columns, 1), max(rows, 1), below=below)


def answer_captions(setter: Typesetter) -> Places:
    """A place for an answer, as yet with no size."""
    size = setter.book.type_size(8)
    return Places(setter, 1, 0, size, setter.book.type_size(7), size * 1.15, 0, size * 1.3)


def narrowest_answer(places: Places, grid: Grid) -> float:
    return max(places.setter.book.narrowest(grid), _caption_width(places))


def _caption_width(places: Places) -> float:
    """A small grid's answer must still be as wide as its caption."""
    reference = places.setter.words["puzzle_page"].format(page=800)
    return places.setter.face.bold.width(f"0000   {reference}", places.large)


def check_legible(book: Manuscript, count: int, side: float, least: float) -> None:
    if side < least:
        fewer = "put fewer on a page, or " if count > 1 else ""
        raise RequestError(
            f"{count} to a {book.look.trim} page would make the digits smaller than "
            f"{book.smallest:g} pt; {fewer}choose a larger trim"
        )


def page_of(
    panels: Sequence[Panel], draw: Callable[[Panel], list[Mark]], others: Iterable[Mark] = ()
) -> Drawing:
    marks = (moved(mark, panel.x, panel.y) for panel in panels for mark in draw(panel))
    return Drawing(0, 0, (*others, *marks))


def draw_puzzle(panel: Panel, answer_page: int) -> list[Mark]:
    number, puzzle, places, *_ = panel
    book, side, large, small = places.setter.book, places.side, places.large, places.small
    face, words = book.typeface, book.captions.book
    baseline, foot = large * 0.7, places.head + side + small * 1.35
    reference = words["answer_page"].format(page=answer_page)
    if face.regular.width(f"{_needed(book, puzzle)}     {reference}".strip(), small) > side:
        reference = words["puzzle_page"].format(page=answer_page)
    rating = stars(puzzle.level, max(9, small * 0.92), THINNEST_RULE)
    marks = [
        line(str(number), face.bold, large, 0, baseline),
        *book.puzzle_grid(puzzle, side).at(0, places.head),
        line(reference, face.regular, small, side, foot, RIGHT),
    ]
    # The section's opener has the level too, and the time is a courtesy: all these may go.
    taken, end = face.bold.width(f"{number}  ", large), side - rating.width - small / 2
    if taken <= side - rating.width:
        marks += rating.at(side - rating.width, baseline - rating.height + 0.4)
    name = book.level_name(puzzle.level)
    if taken + face.medium.width(name, small) <= end:
        marks.append(line(name, face.medium, small, end, baseline, RIGHT))
    room = side - face.regular.width(f"     {reference}", small)
    if note := note_on(book, puzzle, room / small):
        marks.append(line(note, face.regular, small, 0, foot))
    return marks


def _byline(book: Manuscript, puzzle: BookPuzzle, ems: float) -> str:
    """Where room is short the title goes first, and then the end of the name."""
    whole, face = book.captions.byline(puzzle.title, puzzle.author), book.typeface
    short = puzzle.author or puzzle.title or ""
    cut = (f"{short[:end]}…" for end in range(len(short) - 1, 0, -1))
    ways = (whole, short, *cut) if face.can_set(f"{whole}…") else ()
    return next((each for each in ways if face.regular.width(each, 1) < ems), "")


def note_on(book: Manuscript, puzzle: BookPuzzle, ems: float, *, with_kind: bool = True) -> str:
    """What a reader must be told, and its setter or the like if there is room."""
    needed, more = _needed(book, puzzle), _byline(book, puzzle, ems) or _time(book, puzzle)
    is_said = more in needed or (not with_kind and more == book.captions.titles[puzzle.clues.kind])
    note = needed if is_said else f"{needed}     {more}".strip()
    return note if book.typeface.regular.width(note, 1) <= ems else needed


def _needed(book: Manuscript, puzzle: BookPuzzle) -> str:
    """What the grid does not show: a kind that has no figure, and a word's letters."""
    clues = puzzle.clues
    kind = book.captions.titles[clues.kind] if needs_words(clues) else ""
    return f"{kind}  {' '.join(clues.alphabet) if clues.has_word else ''}".strip()


def _time(book: Manuscript, puzzle: BookPuzzle) -> str:
    """A classic puzzle's time. Other kinds have none, and give their name in its place."""
    if not puzzle.clues.constraints.kind.is_classic:
        return book.captions.titles[puzzle.clues.kind]
    if puzzle.minutes is None or not book.look.minutes:
        return ""
    return book.captions.book["minutes"].format(minutes=max(1, round(puzzle.minutes)))


def draw_answer(panel: Panel, puzzle_page: int) -> list[Mark]:
    number, puzzle, places, *_ = panel
    book, face, baseline = places.setter.book, places.setter.face, places.large * 0.75
    reference = book.captions.book["puzzle_page"].format(page=puzzle_page)
    # Set right, the page would seem to belong to the number of the next answer.
    indent = face.bold.width(f"{number}   ", places.large)
    return [
        line(str(number), face.bold, places.large, 0, baseline),
        line(reference, face.regular, places.small, indent, baseline),
        *book.grid(puzzle.answer, places.side, face.regular).at(0, places.head),
    ]
