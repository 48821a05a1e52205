"""A file for InDesign's data merge: a row for each page, with its words and its pictures' names."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Self

from gridpress.formats.spreadsheets import Value
from publishing.calendar.files import Page, Role, pages_of, possible_pages
from publishing.calendar.issues import Calendar, Paper
from publishing.pages.artwork import Artwork
from publishing.pages.layout.text import stars_for

_PLACEABLE = ("pdf", "eps", "tiff", "png")
_COLUMNS = ("name", "date", "day", "number", "slot", "credit", "@page", "@answer")
"""The first of every file. Those of the page's puzzles follow."""
_FORMULA_STARTS = re.compile(r"(^|(?<=;))(?=\s*[=+@-])")


def picture_format(formats: Sequence[str]) -> str:
    return next((each for each in formats if each in _PLACEABLE), "pdf")


@dataclass(frozen=True)
class DataMerge:
    calendar: Calendar
    paper: Paper
    pages: Sequence[Page]
    extension: str
    """Of the pictures."""

    @classmethod
    def again(cls, calendar: Calendar, paper: Paper, written: bytes) -> Self | None:
        """For the same dates and pictures as a file, if that is one of Gridpress's."""
        with suppress(ValueError, csv.Error, IndexError):
            encoding = "utf-16" if written.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig"
            header, *rows = csv.reader(written.decode(encoding).splitlines(keepends=True))
            days = [date.fromisoformat(row[_COLUMNS.index("date")]) for row in rows]
            extension = rows[0][_COLUMNS.index("@page")].rpartition(".")[2]
            if tuple(header[: len(_COLUMNS)]) == _COLUMNS and extension in _PLACEABLE:
                pages = pages_of(calendar, paper, min(days), max(days))
                out = (page for page in pages if not calendar.awaits_approval(paper, page.date))
                return cls(calendar, paper, [page for page in out if page.edition], extension)
        return None

    @property
    def name(self) -> str:
        return f"{self.paper.slug}.csv"

    @cached_property
    def pictures(self) -> list[Page]:
        """Each page whole, and its grids and its answers on their own."""
        grids = [puzzle.grid_alone() for page in self.pages for puzzle in page.puzzles]
        return [*self.pages, *grids, *self._answers.values()]

    def as_bytes(self, artwork: Artwork) -> bytes:
        """In UTF-16, which is what Adobe asks for beyond ASCII."""
        rows = [dict(self._fields(artwork, page)) for page in self.pages]
        columns = list({column: None for row in (_COLUMNS, *rows) for column in row})
        table = csv.DictWriter(text := io.StringIO(), columns)
        table.writeheader()
        table.writerows({name: _harmless(value) for name, value in row.items()} for row in rows)
        return codecs.BOM_UTF16_LE + text.getvalue().encode("utf-16-le")

    @cached_property
    def _answers(self) -> dict[tuple[date, int], Page]:
        days = [page.date for page in self.pages] or [date.max]
        pages = possible_pages(self.calendar, self.paper, days[0], days[-1])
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
            yield f"byline{further}", artwork.byline(puzzle.edition)
            if further and publication.by_kind:
                yield f"number{further}", puzzle.number

    def _file(self, page: Page) -> str:
        return f"{page.stem}.{self.extension}"


def _harmless(value: Value) -> Value:
    """A spreadsheet must not run a paper's words, and InDesign would print the usual `'`.

    Some spreadsheets begin a cell after a semicolon or a tab. To InDesign a line is a record.
    """
    if not isinstance(value, str):
        return value
    return _FORMULA_STARTS.sub("\N{ZERO WIDTH SPACE}", re.sub(r"[\t\r\n]+", " ", value))
