"""All that a book's pages and cover are made from: its keys, its puzzles and its files."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple, Self

from gridpress.errors import within
from gridpress.grading.phrases import catalogue_for
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from models.stock.puzzles import StoredPuzzle
from publishing.book import printers
from publishing.book.file import Files
from publishing.book.sections import Section
from publishing.book.settings import ALSO_OF_SECTIONS, BookSettings, table_name
from publishing.drawing.fonts import Font, Typeface
from publishing.drawing.page import INCH, Drawing
from publishing.languages.captions import Captions, captions_for
from publishing.pages.artwork import any_answer, checked_grids
from publishing.pages.layout.grid import draw_grid, narrowest
from publishing.pages.layout.room import candidates, narrowest_with_candidates
from publishing.pages.layout.text import stars_for
from publishing.pages.word_and_prize import as_printed
from publishing.settings.schedule import Slot
from publishing.settings.values import check_symbols


@dataclass(frozen=True, slots=True)
class BookPuzzle:
    level: str
    clues: Grid
    answer: Grid
    minutes: float | None = None
    techniques: Mapping[str, int] = field(default_factory=dict)
    """Without them it gives no worked example."""
    title: str | None = None
    author: str | None = None
    candidates: bool = False
    """Whether they are printed in its cells."""

    @classmethod
    def checked(cls, puzzle: Puzzle, slot: Slot, where: str) -> Self:
        grids = checked_grids(puzzle, slot.symbols, where)
        setter = (puzzle.title, puzzle.author) if isinstance(puzzle, StoredPuzzle) else (None, None)
        unadorned = cls(slot.level, *grids, puzzle.minutes, puzzle.techniques, *setter)
        # A reprint keeps its word, but its competition is over.
        return unadorned.printed_as(slot.model_copy(update={"prize": None}))

    def printed_as(self, slot: Slot) -> Self:
        clues, answer = as_printed(slot, self.clues, self.answer)
        return replace(self, clues=clues, answer=answer)


@lru_cache(maxsize=256)
def stand_in(slot: Slot) -> BookPuzzle:
    """A blank puzzle, to plan the pages before any is taken, or generated, for them."""
    return BookPuzzle(slot.level, blank := slot.blank_grid(), any_answer(blank))


def levels_of(puzzles: Iterable[BookPuzzle]) -> list[str]:
    return sorted({puzzle.level for puzzle in puzzles}, key=stars_for)


class Chapter(NamedTuple):
    """A section with its puzzles."""

    section: Section
    title: str
    puzzles: Sequence[BookPuzzle]
    first: int
    """The number of the first of them."""
    place: int
    """Among the sections, from 0."""

    @property
    def levels(self) -> list[str]:
        return levels_of(self.puzzles)

    @property
    def level(self) -> str | None:
        """If all its puzzles have the same."""
        return self.levels[0] if len(self.levels) == 1 else None


@dataclass(frozen=True)
class Manuscript:
    look: BookSettings
    """With a copyright line, and whatever a reprint takes from its paper."""
    sections: Sequence[Sequence[BookPuzzle]]
    typeface: Typeface
    files: Files
    has_file: bool = True
    early_layout: bool = False
    """As in a stored book's record."""
    leeway: int = 0
    """In that layout: so many pages more for how to play than its words need, or fewer."""

    @property
    def title(self) -> str:
        return self.look.title or self.look.series or self.look.name

    @property
    def volume(self) -> str:
        """As in "Volume 3", if it is one of a series."""
        words = self.captions.number if self.is_magazine else self.captions.book["volume"]
        return words.format(number=self.look.volume) if self.look.series else ""

    @property
    def is_magazine(self) -> bool:
        return self.look.layout == "magazine"

    @property
    def printer(self) -> printers.Printer:
        return printers.PRINTERS[self.look.printer]

    @property
    def subtitle(self) -> str:
        words, count = self.captions.book, len(self.puzzles)
        usual = words["subtitle"].format(count=count) if count > 1 else words["single"]
        return usual if self.look.subtitle is None else self.look.subtitle

    @property
    def captions(self) -> Captions:
        return captions_for(self.look.language or "en")

    @cached_property
    def trim(self) -> printers.Trim:
        return printers.trim_size(self.look.trim)

    @property
    def smallest(self) -> float:
        return printers.LARGE_PRINT if self.look.large_print else printers.SMALLEST_TYPE

    def holding(self, puzzles: Iterable[tuple[int, BookPuzzle]]) -> Self:
        """With these puzzles, each after the index of its section."""
        grouped = groupby(puzzles, lambda pair: pair[0])
        return replace(self, sections=[[puzzle for _, puzzle in run] for _, run in grouped])

    def type_size(self, size: float) -> float:
        """A size chosen for a 6x9 page, adapted to this one."""
        return max(self.smallest, size * (self.trim.width / (6 * INCH)) ** 0.5)

    def grid(self, grid: Grid, width: float, font: Font) -> Drawing:
        return draw_grid(grid, width, font, thinnest=printers.THINNEST_RULE, smallest=self.smallest)

    def puzzle_grid(self, puzzle: BookPuzzle, width: float) -> Drawing:
        marks = self.grid(puzzle.clues, width, self.typeface.medium).marks
        if puzzle.candidates:
            limits = printers.THINNEST_RULE, self.smallest
            marks += tuple(candidates(puzzle.clues, width, self.typeface.regular, *limits))
        return Drawing(width, width, marks)

    def narrowest(self, grid: Grid, *, candidates: bool = False) -> float:
        """The least width at which it can be read."""
        small = narrowest_with_candidates(grid, self.typeface.bold, self.smallest) * candidates
        return max(narrowest(grid, self.typeface.medium, self.smallest), small)

    def level_name(self, level: str) -> str:
        return self.look.level_names.get(level, self.captions.levels[level])

    def level_range(self, levels: Sequence[str]) -> str:
        ends = dict.fromkeys((levels[0], levels[-1]))
        return " \N{EN DASH} ".join(map(self.level_name, ends))

    @cached_property
    def puzzles(self) -> list[BookPuzzle]:
        return [puzzle for chapter in self.chapters for puzzle in chapter.puzzles]

    @cached_property
    def chapters(self) -> list[Chapter]:
        """A reprint has no sections among its keys, but one for each level."""
        chapters, first = [], 1
        for index, puzzles in enumerate(self.sections):
            own = self.look.section
            section = own[index] if own else Section(level=puzzles[0].level, count=1)
            if symbols := None if section.word else section.symbols or self.look.symbols:
                with self.blaming(index, "symbols"):
                    puzzles = [_in_symbols(puzzle, symbols) for puzzle in puzzles]
            puzzles = [x.printed_as(section.in_turn(n)) for n, x in enumerate(puzzles)]
            if section.candidates or self.look.candidates:
                puzzles = [replace(puzzle, candidates=True) for puzzle in puzzles]
            title = section.title or self._heading(section, puzzles)
            chapters.append(Chapter(section, title, puzzles, first, index))
            first += len(puzzles)
        return chapters

    def blaming(self, index: int, key: str) -> AbstractContextManager[None]:
        """A problem is about this key of a section, or about the book's if that holds there."""
        if not self.look.section:
            return within(key)
        section = self.look.section[index]
        is_own = key not in ALSO_OF_SECTIONS or getattr(section, key)
        place = f"{table_name('section', index, section.title)}: {key}"
        return within(*(("section", index) if is_own else ()), key, place=place)

    def _heading(self, section: Section, puzzles: Sequence[BookPuzzle]) -> str:
        """Its technique, or else as much of its kind and level as tells it from the others."""
        if technique := section.technique():
            return catalogue_for(self.captions.locale.language).names[technique.label]
        kind, level = puzzles[0].clues.kind, self.level_range(levels_of(puzzles))
        kinds = [each[0].clues.kind for each in self.sections]
        is_mixed = any(puzzle.clues.kind != kind for puzzle in puzzles)
        if len(set(kinds)) == 1 or is_mixed or self.look.reprint:
            return level
        name = self.captions.titles[kind]
        return name if kinds.count(kind) == 1 else f"{name} · {level}"


def _in_symbols(puzzle: BookPuzzle, symbols: str | tuple[str, ...]) -> BookPuzzle:
    check_symbols(clues := puzzle.clues.in_symbols(symbols))
    return replace(puzzle, clues=clues, answer=puzzle.answer.in_symbols(symbols))
