"""A file for InDesign's data merge: a row for each page, with its words and its pictures' names."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import islice

from gridpress.formats.spreadsheets import Value, as_csv
from publishing.calendar.files import Page, Role, possible_pages
from publishing.calendar.issues import Calendar, Paper
from publishing.pages.artwork import Artwork
from publishing.pages.layout.text import stars_for

_PLACEABLE = ("pdf", "eps", "tiff", "png")


def picture_format(formats: Sequence[str]) -> str:
    return next((each for each in formats if each in _PLACEABLE), "pdf")


@dataclass(frozen=True)
class DataMerge:
    calendar: Calendar
    paper: Paper
    pages: Sequence[Page]
    extension: str
    """Of the pictures."""

    @property
    def name(self) -> str:
        return f"{self.paper.slug}.csv"

    @cached_property
    def pictures(self) -> list[Page]:
        """Each page whole, and its grids and its answers on their own."""
        grids = [puzzle.grid_alone() for page in self.pages for puzzle in page.puzzles]
        return [*self.pages, *grids, *self._answers.values()]

    def as_bytes(self, artwork: Artwork) -> bytes:
        rows = [dict(self._fields(artwork, page)) for page in self.pages]
        columns = list({column: None for row in rows for column in row})
        lines = as_csv(columns, ([row.get(column) for column in columns] for row in rows))
        # The header is Gridpress's own, and its @ must stay first.
        header = f"{','.join(columns)}\r\n".encode()
        return codecs.BOM_UTF8 + header + b"".join(islice(lines, 1, None))

    @cached_property
    def _answers(self) -> dict[tuple[date, int], Page]:
        pages = possible_pages(self.calendar, self.paper, self.pages[0].date, self.pages[-1].date)
        return {(each.date, each.slot): each for each in pages if each.role is Role.ANSWER}

    def _fields(self, artwork: Artwork, page: Page) -> Iterator[tuple[str, Value]]:
        publication, answer = self.paper.publication, self._answers.get((page.date, page.slot))
        yield "name", publication.name
        yield "date", page.date.isoformat()
        yield "day", publication.captions.day(page.date)
        yield "number", page.number
        yield "slot", page.slot
        yield "credit", publication.credit
        yield "@page", self._file(page)
        yield "@answer", self._file(answer) if answer else None
        for place, puzzle in enumerate(page.puzzles, 1):
            assert puzzle.edition is not None
            wanted, further = puzzle.edition.wanted, f"_{place}" if place > 1 else ""
            grid, _ = artwork.grids(puzzle.edition, puzzle.stem)
            yield f"kind{further}", grid.kind
            own, usual = publication.title_for(grid), publication.captions.titles[grid.kind]
            yield f"title{further}", usual if len(page.puzzles) > 1 else own
            yield f"level{further}", publication.level_name(wanted.level)
            yield f"stars{further}", stars_for(wanted.level)
            yield f"rules{further}", publication.rules_for(grid)
            yield f"@grid{further}", self._file(puzzle.grid_alone())

    def _file(self, page: Page) -> str:
        return f"{page.stem}.{self.extension}"
