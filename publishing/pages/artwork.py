"""A paper's pages as files: graphics, JSON and text. Each puzzle is solved again before print."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from importlib.metadata import version
from typing import Any

from sqlalchemy import Connection

from gridpress.errors import GridpressError, PuzzleError
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from models.publishing.publications import own_files
from models.stock.puzzles import StoredPuzzle, get_puzzles
from publishing.calendar.files import AnswerTo, Page, Role
from publishing.calendar.issues import Edition, Paper
from publishing.drawing.fonts import Typeface, own_typeface
from publishing.drawing.formats import WRITERS
from publishing.drawing.logo import Logo, own_logo
from publishing.drawing.page import Drawing
from publishing.drawing.pdf import write_pdf
from publishing.pages.layout.copy import Answer, Copy
from publishing.pages.layout.daily import DailyLayout
from publishing.pages.layout.figure import check_drawable
from publishing.pages.layout.fixed_page import FixedLayout
from publishing.pages.layout.grid import needs_words
from publishing.pages.layout.plain_text import plain_text
from publishing.pages.word_and_prize import as_printed, spelling
from publishing.settings.previous import Previous
from publishing.settings.publication import Publication
from publishing.settings.values import parse_height, parse_width


@dataclass(frozen=True, slots=True)
class Artwork:
    publication: Publication
    typeface: Typeface
    logo: Logo | None
    puzzles: Mapping[int, Puzzle]
    """By id: at least those of the pages to be drawn."""

    def file(self, page: Page, extension: str) -> bytes:
        if extension == "json":
            if len(page.parts) > 1:
                record = self.record(replace(page, edition=None))
                record["puzzles"] = list(map(self.record, page.parts))
            else:
                record = self.record(page)
            return (json.dumps(record, indent=2, ensure_ascii=False) + "\n").encode()
        if extension == "txt":
            return plain_text(*self._copy(page)).encode()
        title = f"{self.publication.name}, {page.date}"
        if extension == "pdf":
            return write_pdf([self.drawing(page)], title, condition=self.publication.condition)
        return WRITERS[extension](self.drawing(page), title)

    def drawing(self, page: Page) -> Drawing:
        publication, (puzzles, answers) = self.publication, self._copy(page)
        for each, copy in zip(page.puzzles, puzzles, strict=True):
            if copy.grid:
                drawable(copy.grid, each.stem)
        width = parse_width(publication.width)
        if page.parts:
            if not self.has_room_for_bylines(page):  # The issue must go out all the same.
                puzzles = [replace(each, byline="") for each in puzzles]
            return self._fixed().page(puzzles, answers)
        layout = DailyLayout(width, self.typeface, self.logo)
        if page.role is Role.GRID and puzzles[0].grid:
            return layout.grid_page(puzzles[0].grid, puzzles[0].rules)
        return layout.page(puzzles[0], answers) if puzzles else layout.answer_page(answers)

    def _fixed(self) -> FixedLayout:
        size = parse_width(self.publication.width), parse_height(self.publication.height)
        return FixedLayout(*size, self.typeface, self.logo)

    def has_room_for_bylines(self, page: Page) -> bool:
        """Only a page of fixed size can lack it."""
        has_any = page.parts and any(map(self.byline, page.editions))
        return not has_any or self._fixed().fits(*self._copy(page))

    def _copy(self, page: Page) -> tuple[list[Copy], list[Answer]]:
        shown = page.answers if self.publication.show.answer or not page.edition else ()
        answers = [self._answer(page, each) for each in shown]
        return list(map(self._puzzle_copy, page.puzzles)), answers

    def _puzzle_copy(self, page: Page) -> Copy:
        assert page.edition is not None
        grid, _ = self.grids(page.edition, page.stem)
        if page.role is Role.GRID:
            return Copy(grid=grid, rules=self.publication.rules_for(grid) * needs_words(grid))
        level, number = page.edition.wanted.level, page.label
        copy = puzzle_copy(self.publication, self.typeface, grid, level, page.date, number)
        byline = self.byline(page.edition)
        return replace(copy, byline=byline) if self.typeface.can_set(byline) else copy

    def byline(self, edition: Edition) -> str:
        puzzle, publication = self.puzzle(edition), self.publication
        if publication.show.byline and isinstance(puzzle, StoredPuzzle):
            return publication.captions.byline(puzzle.title, puzzle.author)
        return ""

    def record(self, page: Page) -> dict[str, Any]:
        """The page as data: the puzzle's fields, its place in the paper, and the answers."""
        record: dict[str, Any] = {
            "publication": page.slug,
            "name": self.publication.name,
            "date": page.date.isoformat(),
            "number": page.number,
            "slot": page.slot,
        }
        if edition := page.edition:
            level = edition.wanted.level
            record |= {"id": edition.puzzle_id, **self.puzzle(edition).as_dict(), "level": level}
            record["level_name"] = self.publication.level_name(level)
            record |= self._print_record(edition, page.stem)
        return record | {"answers": list(self._answer_records(page))}

    def puzzle(self, source: Edition | Previous) -> Puzzle:
        if isinstance(source, Previous):
            return source.graded()
        assert source.puzzle_id is not None, "only saved editions are drawn"
        return self.puzzles[source.puzzle_id]

    def grids(self, source: Edition | Previous, where: str) -> tuple[Grid, Grid]:
        """The puzzle and its answer, as readers see them."""
        if isinstance(source, Previous):
            return checked_grids(self.puzzle(source), source.blank_grid().symbols, where)
        slot = source.wanted
        return as_printed(slot, *checked_grids(self.puzzle(source), slot.symbols, where))

    def _print_record(self, source: Edition | Previous, where: str) -> dict[str, Any]:
        """How the stored digits are printed. Not `symbols`, which says how a file is written."""
        (printed, _), puzzle = self.grids(source, where), self.puzzle(source)
        symbols, more = printed.symbols, dict[str, Any]()
        if isinstance(source, Edition) and (words := source.wanted.word):
            clues = Grid.of(puzzle)
            symbols = spelling(words[0], clues, clues.holding(puzzle.solution))
            more["word"] = words[0]
        if printed.prize:
            more["prize_cells"] = list(printed.prize)
        return {"printed_symbols": symbols} | more

    def design(self, page: Page) -> str:
        """Changes whenever the page's files might, and costs far less than drawing them."""
        fonts = [font.digest for font in (self.typeface.regular, self.typeface.bold)]
        logo = self.logo and self.logo.digest
        facts = (release(), self.publication.model_dump_json(), fonts, logo, page)
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def _answer(self, page: Page, answer: AnswerTo) -> Answer:
        _, solution = self.grids(answer.source, f"the issue before {page.stem}")
        is_last = page.role is Role.LAST_ANSWER
        return answer_copy(self.publication, solution, answer.number, answer.slot, is_last=is_last)

    def _answer_records(self, page: Page) -> Iterator[dict[str, Any]]:
        for answer in page.answers:
            printed = self._print_record(answer.source, f"the issue before {page.stem}")
            clues = Grid.of(puzzle := self.puzzle(answer.source))
            yield {
                "number": answer.number or None,
                "slot": answer.slot,
                "kind": clues.kind,
                "puzzle": clues.standard,
                "solution": puzzle.solution,
                **printed,
            } | clues.constraints.own_fields()


def artwork_for(connection: Connection, paper: Paper, pages: Iterable[Page]) -> Artwork:
    """All that it takes to draw these pages, with no further need of the database."""
    sources = (s for page in pages for s in (*page.editions, *(a.source for a in page.answers)))
    ids = {each.puzzle_id for each in sources if isinstance(each, Edition) and each.puzzle_id}
    puzzles = {puzzle.id: puzzle for puzzle in get_puzzles(connection, ids)}
    return Artwork(paper.publication, *type_of(own_files(connection, paper.slug)), puzzles)


def type_of(files: Mapping[str, bytes]) -> tuple[Typeface, Logo | None]:
    """From a paper's own files, by key."""
    return own_typeface(files.get("font"), files.get("bold_font")), own_logo(files.get("logo"))


@cache
def release() -> str:
    return version("gridpress")


def puzzle_copy(
    publication: Publication, face: Typeface, grid: Grid, level: str, day: date, number: str
) -> Copy:
    """`number` is a page's `label`."""
    show, captions = publication.show, publication.captions
    # An editor's own rules stand for all that is to be said.
    has_tips = show.tips and show.rules and grid.kind not in publication.rules
    # Words that only fill room are no reason to refuse a paper's font.
    has_notes = show.notes and show.grid and face.can_set(captions.notes)
    return Copy(
        name=publication.name if show.name else "",
        title=publication.title_for(grid) if show.title else "",
        kind_name=captions.titles[grid.kind],
        number=captions.number.format(number=number) if show.number else "",
        dates=(captions.day(day), captions.day(day, weekday=False)) if show.date else (),
        level_name=publication.level_name(level) if show.level else "",
        level=level if show.stars else "",
        grid=grid if show.grid else None,
        rules=publication.rules_for(grid)
        if show.rules or (show.grid and needs_words(grid))
        else "",
        rules_heading=captions.how_to_play,
        tips=tuple(tip for tip in captions.tips if has_tips and face.can_set(tip)),
        notes_heading=captions.notes if has_notes else "",
        shading_key=captions.shading_key,
        credit=publication.credit if show.credit else "",
    )


def answer_copy(
    publication: Publication, solution: Grid, number: int, slot: int, *, is_last: bool = False
) -> Answer:
    captions, label = publication.captions, publication.label
    if number and publication.show.number:
        caption = captions.answer_to.format(number=label(number, slot))
    else:
        caption = label(captions.answer if is_last else captions.previous_answer, slot)
    if publication.by_kind:  # Two kinds can have one number.
        caption = f"{captions.titles[solution.kind]}: {caption}"
    return Answer(caption, solution)


class UnfitForPrintError(GridpressError):
    """A stored puzzle is not what it was when it was stored."""


def checked_grids(puzzle: Puzzle, symbols: tuple[str, ...] | None, where: str) -> tuple[Grid, Grid]:
    """The grids to draw for a puzzle and its answer, proved again from the very clues drawn."""
    from gridpress.grading.grade import only_solution

    try:
        solution = only_solution(clues := Grid.of(puzzle))
        if solution.standard != puzzle.solution:
            raise PuzzleError("the stored answer is not its solution")
    except GridpressError as error:
        words = "the puzzle of {where} is not fit for print: {cause}"
        raise UnfitForPrintError(words, code="unfit", where=where, cause=error.problem) from error
    return clues.in_symbols(symbols), solution.in_symbols(symbols)


def any_answer(blank: Grid) -> Grid:
    """A full grid, which takes the room of an answer while a layout is tried."""
    return blank.holding(b"\1" * len(blank.values))


def drawable(clues: Grid, where: str) -> Grid:
    """An imported killer may have a cage in pieces, which only its data and its answer can show."""
    try:
        check_drawable(clues.constraints)
    except PuzzleError as error:
        raise UnfitForPrintError(f"the puzzle of {where}: {error}; swap it for another") from error
    return clues
