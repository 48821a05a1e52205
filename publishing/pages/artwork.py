"""A paper's sheets as files: graphics, JSON and text."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any

from sqlalchemy import Connection

from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from models.publishing.publications import fonts_of, logo_of
from models.stock.puzzles import get_puzzles
from publishing.calendar.series import Edition, Paper
from publishing.calendar.sheets import AnswerTo, Role, Sheet
from publishing.drawing.fonts import Typeface, own_typeface
from publishing.drawing.formats import WRITERS
from publishing.drawing.logo import Logo, own_logo
from publishing.drawing.page import Drawing
from publishing.drawing.pdf import write_pdf
from publishing.pages.checking import checked_grids, drawable
from publishing.pages.layout.copy import Answer, Copy
from publishing.pages.layout.daily import DailyLayout
from publishing.pages.layout.fixed.page import FixedLayout
from publishing.pages.layout.plain import plain_text
from publishing.pages.wording import answer_copy, label, puzzle_copy
from publishing.settings.previous import Previous
from publishing.settings.publication import Publication
from publishing.settings.values import parse_height, parse_width


@dataclass(frozen=True, slots=True)
class Artwork:
    publication: Publication
    typeface: Typeface
    logo: Logo | None
    puzzles: Mapping[int, Puzzle]
    """By id: at least those of the sheets to be drawn."""

    def file(self, sheet: Sheet, extension: str) -> bytes:
        if extension == "json":
            if len(sheet.parts) > 1:
                record = self.record(replace(sheet, edition=None))
                record["puzzles"] = list(map(self.record, sheet.parts))
            else:
                record = self.record(sheet)
            return (json.dumps(record, indent=2, ensure_ascii=False) + "\n").encode()
        if extension == "txt":
            return plain_text(*self._copy(sheet)).encode()
        title = f"{self.publication.name}, {sheet.date}"
        if extension == "pdf":
            return write_pdf([self.page(sheet)], title, condition=self.publication.condition)
        return WRITERS[extension](self.page(sheet), title)

    def page(self, sheet: Sheet) -> Drawing:
        publication, (puzzles, answers) = self.publication, self._copy(sheet)
        for each, copy in zip(sheet.puzzles, puzzles, strict=True):
            if copy.grid:
                drawable(copy.grid, each.stem)
        width = parse_width(publication.width)
        if sheet.parts:
            height = parse_height(publication.height)
            return FixedLayout(width, height, self.typeface, self.logo).page(puzzles, answers)
        layout = DailyLayout(width, self.typeface, self.logo)
        if sheet.role is Role.GRID and puzzles[0].grid:
            return layout.grid_page(puzzles[0].grid)
        return layout.page(puzzles[0], answers) if puzzles else layout.answer_page(answers)

    def _copy(self, sheet: Sheet) -> tuple[list[Copy], list[Answer]]:
        shown = sheet.answers if self.publication.show.answer or not sheet.edition else ()
        answers = [self._answer(sheet, each) for each in shown]
        return list(map(self._puzzle_copy, sheet.puzzles)), answers

    def _puzzle_copy(self, sheet: Sheet) -> Copy:
        assert sheet.edition is not None
        grid, _ = self.grids(sheet.edition, sheet.stem)
        if sheet.role is Role.GRID:
            return Copy(grid=grid)
        level, number = sheet.edition.wanted.level, label(sheet.number, sheet.slot)
        return puzzle_copy(self.publication, self.typeface, grid, level, sheet.date, number)

    def record(self, sheet: Sheet) -> dict[str, Any]:
        """The sheet as data: the puzzle's fields, its place in the paper, and the answers."""
        record: dict[str, Any] = {
            "publication": sheet.slug,
            "name": self.publication.name,
            "date": sheet.date.isoformat(),
            "number": sheet.number,
            "slot": sheet.slot,
        }
        if edition := sheet.edition:
            grid, _ = self.grids(edition, sheet.stem)
            level = edition.wanted.level
            record |= {"id": edition.puzzle_id, **self.puzzle(edition).as_dict(), "level": level}
            record["level_name"] = self.publication.level_name(level)
            # Not `symbols`, which in a file says how its own grids are written.
            record["printed_symbols"] = grid.symbols
        return record | {"answers": list(self._answer_records(sheet))}

    def puzzle(self, source: Edition | Previous) -> Puzzle:
        if isinstance(source, Previous):
            return source.graded()
        assert source.puzzle_id is not None, "only saved editions are drawn"
        return self.puzzles[source.puzzle_id]

    def grids(self, source: Edition | Previous, where: str) -> tuple[Grid, Grid]:
        blank = (source if isinstance(source, Previous) else source.wanted).blank_grid()
        return checked_grids(self.puzzle(source), blank.symbols, where)

    def design(self, sheet: Sheet) -> str:
        """Changes whenever the sheet's files might, and costs far less than drawing them."""
        fonts = [font.digest for font in (self.typeface.regular, self.typeface.bold)]
        logo = self.logo and self.logo.digest
        facts = (release(), self.publication.model_dump_json(), fonts, logo, sheet)
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def _answer(self, sheet: Sheet, answer: AnswerTo) -> Answer:
        _, solution = self.grids(answer.source, f"the issue before {sheet.stem}")
        is_last = sheet.role is Role.LAST_ANSWER
        return answer_copy(self.publication, solution, answer.number, answer.slot, is_last=is_last)

    def _answer_records(self, sheet: Sheet) -> Iterator[dict[str, Any]]:
        for answer in sheet.answers:
            clues, solution = self.grids(answer.source, f"the issue before {sheet.stem}")
            yield {
                "number": answer.number or None,
                "slot": answer.slot,
                "kind": clues.kind,
                "puzzle": clues.standard,
                "solution": solution.standard,
                "printed_symbols": clues.symbols,
            } | clues.constraints.own_fields()


def artwork_for(connection: Connection, paper: Paper, sheets: Iterable[Sheet]) -> Artwork:
    """All that it takes to draw these sheets, with no further need of the database."""
    sources = (s for sheet in sheets for s in (*sheet.editions, *(a.source for a in sheet.answers)))
    ids = {each.puzzle_id for each in sources if isinstance(each, Edition) and each.puzzle_id}
    puzzles = {puzzle.id: puzzle for puzzle in get_puzzles(connection, ids)}
    typeface = own_typeface(*fonts_of(connection, paper.slug))
    logo = own_logo(logo_of(connection, paper.slug)) if paper.publication.logo else None
    return Artwork(paper.publication, typeface, logo, puzzles)


@cache
def release() -> str:
    return version("gridpress")
