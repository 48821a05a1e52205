"""The proof of a month, for the editor: a chart of the ramp, a table, and every grid."""

import math
from collections.abc import Iterator, Sequence

from babel.dates import format_date

from publishing.calendar.files import Page
from publishing.calendar.plays import at_pace
from publishing.drawing.fonts import Font, standard_typeface
from publishing.drawing.page import INCH, MM, Drawing, Fill, Line, Mark, corners, rule, space, stack
from publishing.drawing.pdf import Navigation, write_pdf
from publishing.pages.artwork import Artwork, drawable
from publishing.pages.layout.grid import NEWSPRINT_RULE, draw_grid, narrowest, needs_words
from publishing.pages.layout.text import CENTRE, LEFT, RIGHT, fitted, line, paragraph, stars, wrap


def draw_proof(artwork: Artwork, pages: Sequence[Page], pace: float | None = None) -> bytes:
    """The PDF for one month's pages, with minutes at the `pace` of the paper's readers."""
    publication = artwork.publication
    # A name that is not printed may have characters that the font lacks.
    name = publication.name if publication.show.name else publication.slug
    entries = [_ProofEntry(artwork, each, pace) for page in pages for each in page.puzzles]
    drawn, first_grids = _ProofLayout(name, entries, artwork.typeface.regular).pages()
    title = f"{publication.name}, proof for {pages[0].date:%Y-%m}"
    navigation = Navigation("en", [("The month", 1), ("The grids", first_grids)])
    return write_pdf(drawn, title, condition=publication.condition, navigation=navigation)


# As wide as A4 and as high as US Letter, so that it prints unscaled on either.
_PAGE_WIDTH, _PAGE_HEIGHT = 210 * MM, 11 * INCH
_MARGIN = 42.0
_WIDTH = _PAGE_WIDTH - 2 * _MARGIN
_HEIGHT = _PAGE_HEIGHT - 2 * _MARGIN - 14
_TYPE = 8.5
_GRID_GAP = 15.0
_SMALLEST_CLUE = 6.0
_AXIS = 24.0
_COLUMNS = {
    "Day": (3, LEFT),
    "No.": (36, LEFT),
    "Kind": (76, LEFT),
    "Level": (128, LEFT),
    "Rating": (298, RIGHT),
    "Minutes": (339, RIGHT),
    "Clues": (372, RIGHT),
    "Hardest step": (392, LEFT),
}


class _ProofEntry:
    def __init__(self, artwork: Artwork, page: Page, pace: float | None) -> None:
        assert page.edition is not None
        self.date, self.number = page.date, page.label
        self.puzzle, self.level = artwork.puzzle(page.edition), page.edition.wanted.level
        self.level_name = artwork.publication.level_name(self.level)
        self.grid = drawable(artwork.grids(page.edition, page.stem)[0], page.stem)
        self.day = str(format_date(page.date, "EEE d", "en"))
        self.rating = f"{self.puzzle.rating:.1f}{'' if self.puzzle.rating_exact else '+'}"
        self.time = at_pace(self.puzzle.minutes, pace)
        self.minutes = "" if self.time is None else f"{self.time:.0f}"


class _ProofLayout:
    def __init__(self, name: str, entries: Sequence[_ProofEntry], own: Font) -> None:
        """`own` is the paper's font, which has the characters of its names and symbols."""
        self.name, self.entries, self.own = name, entries, own
        self.face = standard_typeface()
        self.month = str(format_date(entries[0].date, "MMMM y", "en"))

    def pages(self) -> tuple[list[Drawing], int]:
        """And the number of the first with grids."""
        times = [entry.time or 0 for entry in self.entries]
        title = "Minutes to solve" if all(times) else "Minutes to solve (classic puzzles only)"
        minutes = self._chart(title, times, 74) if any(times) else None
        ratings = self._chart("Rating", [entry.puzzle.rating for entry in self.entries], 48)
        front = stack([self._heading(), minutes, ratings, space(1)], 10)
        table = list(_flow([front, self._table_head()], list(map(self._row, self.entries)), 0))
        bodies = [*table, *_flow([], list(self._grid_rows()), 14)]
        pages = [self._page(body, n, len(bodies)) for n, body in enumerate(bodies, 1)]
        return pages, len(table) + 1

    def _page(self, body: Drawing, number: int, count: int) -> Drawing:
        foot = f"Proof for {self.month}, sheet {number} of {count}"
        y = _PAGE_HEIGHT - _MARGIN + 6
        folio = line(foot, self.face.regular, 7.5, _PAGE_WIDTH - _MARGIN, y, RIGHT)
        return Drawing(_PAGE_WIDTH, _PAGE_HEIGHT, (*body.at(_MARGIN, _MARGIN), folio))

    def _heading(self) -> Drawing:
        size = fitted(self.name, self.own, 11, _WIDTH, 8)
        title = paragraph(self.month, self.face.bold, 22, _WIDTH)
        return stack(
            [paragraph(self.name, self.own, size, _WIDTH), title, space(2), rule(_WIDTH, 1.5)]
        )

    def _chart(self, title: str, values: Sequence[float], height: float) -> Drawing:
        """A bar for each puzzle, on an axis of days, so that a day without an issue is a gap."""
        step = next(s for s in (1, 2, 5, 10, 20, 50, 100, 1000) if max(values) <= 4 * s)
        top = step * max(1, math.ceil(max(values) / step))
        floor = 16 + height
        marks: list[Mark] = [line(title, self.face.bold, _TYPE, 0, 8)]
        for tick in range(0, top + 1, step):
            y = floor - height * tick / top
            marks.append(Line(((_AXIS, y), (_WIDTH, y)), 0.25 if tick else 0.75))
            marks.append(line(str(tick), self.face.regular, 7, _AXIS - 5, y + 2.3, RIGHT))
        first = self.entries[0].date
        pitch = (_WIDTH - _AXIS) / max(14, (self.entries[-1].date - first).days + 1)
        for day in sorted({entry.date for entry in self.entries}):
            bars = [v for entry, v in zip(self.entries, values, strict=True) if entry.date == day]
            left, width = _AXIS + pitch * ((day - first).days + 0.14), pitch * 0.72 / len(bars)
            for index, value in enumerate(bars):
                x = left + index * width
                bar = corners(x, floor - height * value / top, x + width, floor)
                marks.append(Fill(bar, 0.4 if index % 2 else 0.8))
            middle = left + pitch * 0.36
            marks.append(line(str(day.day), self.face.regular, 7, middle, floor + 9, CENTRE))
            marks.append(
                line("MTWTFSS"[day.weekday()], self.face.regular, 6, middle, floor + 16, CENTRE)
            )
        return Drawing(_WIDTH, floor + 17, tuple(marks))

    def _table_head(self) -> Drawing:
        return stack([self._cells([*_COLUMNS], self.face.bold, self.face.bold), rule(_WIDTH, 0.75)])

    def _row(self, entry: _ProofEntry) -> Drawing:
        name = next(wrap(entry.level_name, self.own, _TYPE, 88))
        hardest = next(reversed(entry.puzzle.techniques), "")
        facts = name, entry.rating, entry.minutes, str(entry.puzzle.clues), hardest
        cells = (entry.day, entry.number, entry.grid.kind, *facts)
        row = self._cells(cells, self.face.regular, self.own)
        band = (Fill(corners(0, 0, _WIDTH, row.height), 0.08),) if entry.date.weekday() > 4 else ()
        rating = stars(entry.level, 6.5, NEWSPRINT_RULE).at(220, 2.6)
        return Drawing(_WIDTH, row.height, (*band, *row.marks, *rating))

    def _cells(self, cells: Sequence[str], font: Font, level_font: Font) -> Drawing:
        marks = (
            line(text, level_font if name == "Level" else font, _TYPE, x, 8.8, align)
            for text, (name, (x, align)) in zip(cells, _COLUMNS.items(), strict=True)
        )
        return Drawing(_WIDTH, 11.8, tuple(marks))

    def _grid_rows(self) -> Iterator[Drawing]:
        """Four to a row, or as many as leave the largest in that row legible."""
        waiting = list(self.entries)
        while waiting:
            for across in (4, 3, 2, 1):
                row, side = waiting[:across], (_WIDTH + _GRID_GAP) / across - _GRID_GAP
                if all(narrowest(entry.grid, self.own, _SMALLEST_CLUE) <= side for entry in row):
                    break
            drawn = [self._thumbnail(entry, side) for entry in row]
            marks = (m for n, each in enumerate(drawn) for m in each.at(n * (side + _GRID_GAP), 0))
            yield Drawing(_WIDTH, max(each.height for each in drawn), tuple(marks))
            del waiting[:across]

    def _thumbnail(self, entry: _ProofEntry, side: float) -> Drawing:
        figures = f"{entry.rating}, {entry.minutes} min" if entry.minutes else entry.rating
        level = next(wrap(entry.level_name, self.own, 7.5, side * 0.58))
        marks = (
            line(entry.day, self.face.bold, _TYPE, 0, 7),
            line(f"No. {entry.number}", self.face.regular, 7.5, side, 7, RIGHT),
            *draw_grid(entry.grid, side, self.own, smallest=_SMALLEST_CLUE).at(0, 10.5),
            line(level, self.own, 7.5, 0, side + 19.5),
            line(figures, self.face.regular, 7.5, side, side + 19.5, RIGHT),
        )
        kind = entry.grid.kind.replace("+", ", ") if needs_words(entry.grid) else ""
        return stack([Drawing(side, side + 22, marks), paragraph(kind, self.face.bold, 7.5, side)])


def _flow(start: list[Drawing], rows: list[Drawing], gap: float) -> Iterator[Drawing]:
    """Rows on as many pages as they need. The last part of `start` heads every page."""
    page = stack(start)
    for row in rows:
        if page.height + gap + row.height > _HEIGHT:
            yield page
            page = stack(start[-1:])
        page = stack([page, row], gap)
    yield page
