"""Pages of puzzles and of answers: how many grids each holds, where, and with which captions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.book.kdp import THINNEST_RULE
from publishing.book.manuscript import BookPuzzle, Chapter, Manuscript
from publishing.book.settings import ANSWERS_TO_A_PAGE, PUZZLES_TO_A_PAGE
from publishing.book.typesetter import Typesetter
from publishing.drawing.page import Drawing, Mark, moved
from publishing.pages.layout.grid import narrowest
from publishing.pages.layout.text import RIGHT, line, stars

_CELL_OF_A_GIANT = 22.0
_CELL_BESIDE_MARKS = 26.0
"""The least, in points, that leave room for pencil marks."""


class Places(NamedTuple):
    """Equal places on a page, each for a grid of `side` with room for captions."""

    setter: Typesetter
    columns: int
    rows: int
    large: float
    small: float
    """The type sizes of a grid's number and of its other captions."""
    head: float
    foot: float
    gap: float

    @property
    def side(self) -> float:
        across = (self.setter.width + self.gap) / self.columns - self.gap
        down = (self.setter.height + self.gap) / self.rows - self.gap - self.head - self.foot
        return min(across, down)


class Panel(NamedTuple):
    """A puzzle or its answer, with its captions."""

    number: int
    puzzle: BookPuzzle
    places: Places
    x: float = 0
    y: float = 0


def fill_pages(panels: Iterable[Panel], *, mixed: bool) -> list[list[Panel]]:
    """Row by row. Grids of another size begin a new row if `mixed`, and else a new page."""
    pages: list[list[Panel]] = []
    y = 0.0
    for places, same in groupby(panels, lambda panel: panel.places):
        run, side, height = list(same), places.side, places.head + places.side + places.foot
        left, across = _spread(places.setter.width, side, places.columns, places.gap * 2)
        top, down = _spread(places.setter.height, height, places.rows, places.gap * 2.5)
        for start in range(0, len(run), places.columns):
            has_room = y + height <= places.setter.height - top + 0.01
            if not (pages and has_room and (start or mixed)):
                pages.append([])
                y = top
            for column, panel in enumerate(run[start : start + places.columns]):
                pages[-1].append(panel._replace(x=left + column * (side + across), y=y))
            y += height + down
    return pages


def _spread(room: float, size: float, count: int, widest_gap: float) -> tuple[float, float]:
    """The start and the gap. Spare room goes between the places first, and then around them."""
    gap = min(widest_gap, (room - count * size) / (count - 1)) if count > 1 else widest_gap
    return (room - count * size - (count - 1) * gap) / 2, gap


def panels_of(setter: Typesetter, chapter: Chapter) -> tuple[list[Panel], list[Panel]]:
    """Those of its puzzles, and those of their answers."""
    book, section = setter.book, chapter.section
    # Flags cannot reach a section, so there the book's number holds even for a large grid.
    per_page = section.per_page or (None if book.has_file else book.look.per_page)
    known: dict[object, tuple[Places, Places]] = {}
    puzzles, answers = [], []
    for number, puzzle in enumerate(chapter.puzzles, chapter.first):
        if (sort := (puzzle.clues.kind, puzzle.clues.symbols)) not in known:
            with book.blaming(chapter.place, "per_page"):
                own = _puzzle_places(setter, puzzle.clues, per_page)
            with book.blaming(chapter.place, "answers_per_page"):
                known[sort] = own, _answer_places(setter, puzzle.answer, section.answers_per_page)
        puzzles.append(Panel(number, puzzle, known[sort][0]))
        answers.append(Panel(number, puzzle, known[sort][1]))
    return puzzles, answers


def _puzzle_places(setter: Typesetter, grid: Grid, exactly: int | None) -> Places:
    """Unless `exactly` says otherwise, a large grid has fewer to a page than the book."""
    book, kind = setter.book, grid.constraints.kind
    least = narrowest(grid, book.typeface.medium, book.smallest)

    def places(count: int) -> Places:
        large = book.type_size({1: 20, 2: 15}.get(count, 12))
        small = book.type_size({1: 9.5, 2: 8}.get(count, 7))
        head, foot = large * 0.7 + small * 0.55, small * 1.6
        return Places(setter, *PUZZLES_TO_A_PAGE[count], large, small, head, foot, 18)

    usual = book.look.per_page or (1 if book.look.large_print else 2)
    count = 1 if len(kind.grids) > 1 else exactly or usual
    has_marks = kind.has_cages or bool(kind.marks)
    if not exactly and (kind.side > 9 or has_marks):
        room = max(least, kind.side * (_CELL_BESIDE_MARKS if has_marks else _CELL_OF_A_GIANT))
        roomy = (n for n in PUZZLES_TO_A_PAGE if n <= count and places(n).side >= room)
        count = max(roomy, default=1)
    return _legible(book, places(count), least)


def _answer_places(setter: Typesetter, grid: Grid, exactly: int | None) -> Places:
    """By default as many as can be read with ease."""
    book, cells = setter.book, grid.constraints.side
    size, least = book.type_size(8), narrowest(grid, book.typeface.medium, book.smallest)
    # A small grid's answer must still be as wide as its caption.
    caption = book.typeface.bold.width(
        f"0000   {setter.words['puzzle_page'].format(page=800)}", size
    )
    one = Places(setter, 1, 1, size, book.type_size(7), size * 1.15, 0, size * 1.3)
    if wanted := exactly or book.look.answers_per_page:
        columns, rows = ANSWERS_TO_A_PAGE[wanted]
        asked = one._replace(columns=columns, rows=rows)
        if exactly or cells <= 9 or asked.side >= least:
            return _legible(book, asked, max(least, caption))
    # They are set a little above the smallest type, except where they are large already.
    side = max(least * (1 if book.look.large_print or cells > 12 else 1.15), caption * 1.25)
    columns = int((setter.width + one.gap) / (side + one.gap))
    rows = int((setter.height + one.gap) / (side + one.head + one.gap))
    return one._replace(columns=max(columns, 1), rows=max(rows, 1))


def _legible(book: Manuscript, places: Places, least: float) -> Places:
    if places.side >= least:
        return places
    count = places.columns * places.rows
    fewer = "put fewer on a page, or " if count > 1 else ""
    raise RequestError(
        f"{count} to a {book.look.trim} page would make the digits smaller than "
        f"{book.smallest:g} pt; {fewer}choose a larger trim"
    )


def page_of(
    panels: Sequence[Panel], draw: Callable[[Panel, int], list[Mark]], other: Mapping[int, int]
) -> Drawing:
    """`other` has the page that each refers to, by its number."""
    marks = (moved(mark, x.x, x.y) for x in panels for mark in draw(x, other[x.number]))
    return Drawing(0, 0, tuple(marks))


def draw_puzzle(panel: Panel, answer_page: int) -> list[Mark]:
    number, puzzle, places, *_ = panel
    book, side, large, small = places.setter.book, places.side, places.large, places.small
    face, words = book.typeface, book.captions.book
    baseline, foot = large * 0.7, places.head + side + small * 1.35
    reference = words["answer_page"].format(page=answer_page)
    letters = " ".join(puzzle.clues.alphabet) if puzzle.clues.has_word else ""
    if face.regular.width(f"{letters}     {reference}".strip(), small) > side:
        reference = words["puzzle_page"].format(page=answer_page)
    rating = stars(puzzle.level, max(9, small * 0.92), THINNEST_RULE)
    marks = [
        line(str(number), face.bold, large, 0, baseline),
        *book.grid(puzzle.clues, side, face.medium).at(0, places.head),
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
    note = f"{letters}     {_byline(book, puzzle, room / small) or _note(book, puzzle)}".strip()
    if note := note if face.regular.width(note, small) <= room else letters:
        marks.append(line(note, face.regular, small, 0, foot))
    return marks


def _byline(book: Manuscript, puzzle: BookPuzzle, ems: float) -> str:
    """Where room is short the title goes first, and then the end of the name."""
    whole, face = book.captions.byline(puzzle.title, puzzle.author), book.typeface
    short = puzzle.author or puzzle.title or ""
    cut = (f"{short[:end]}…" for end in range(len(short) - 1, 0, -1))
    ways = (whole, short, *cut) if face.can_set(f"{whole}…") else ()
    return next((each for each in ways if face.regular.width(each, 1) < ems), "")


def _note(book: Manuscript, puzzle: BookPuzzle) -> str:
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
