"""From a book's keys and its puzzles to all that its pages and its cover are made from."""

from collections.abc import Sequence

from sqlalchemy import Connection

from gridpress.grading.phrases import catalogue_for
from gridpress.puzzle.grid import Grid
from models.publishing.books import BookEntry
from models.publishing.publications import fonts_of
from models.stock.puzzles import get_puzzles
from publishing.book.contents import Mix
from publishing.book.design import BookPuzzle, Chapter, Design, levels_of
from publishing.book.interior import Manuscript
from publishing.book.mistakes import blaming, table_name
from publishing.book.settings import BookSettings, Files, Look, Section
from publishing.calendar.store import read_calendar
from publishing.drawing.fonts import own_typeface
from publishing.languages.captions import captions_for
from publishing.pages.artwork import checked_grids
from publishing.settings.schedule import Slot
from publishing.settings.values import check_symbols


class Drafter:
    """Puts one manuscript together. Its `look` is a `BookSettings` if it has a file."""

    def __init__(
        self, connection: Connection, name: str, look: Look, files: Files, year: int
    ) -> None:
        self._connection, self._name, self._look = connection, name, look
        self._files, self._year = files, year
        self._sections = look.section if isinstance(look, BookSettings) else ()

    def with_stand_ins(self, sections: Sequence[Mix], reprint: str | None = None) -> Manuscript:
        """To try the layout before any puzzle is taken, or generated, for it."""
        chapters = []
        for index, mix in enumerate(sections):
            puzzles = []
            for slot, count in mix.items():
                blank = self._blank_grid(index, slot)
                full = blank.holding(b"\1" * len(blank.values))
                puzzles += [BookPuzzle(slot.level, None, blank, full)] * count
            chapters.append(puzzles)
        return self._manuscript(chapters, reprint)

    def with_puzzles(self, entries: Sequence[BookEntry], reprint: str | None) -> Manuscript:
        ids = (entry.puzzle_id for entry in entries)
        stored = {puzzle.id: puzzle for puzzle in get_puzzles(self._connection, ids)}
        chapters: list[list[BookPuzzle]] = [[] for _ in range(entries[-1].section + 1)]
        for number, (puzzle_id, index, wanted) in enumerate(entries, 1):
            puzzle, slot = stored[puzzle_id], Slot.model_validate(wanted)
            symbols = self._blank_grid(index, slot).symbols
            grids = checked_grids(puzzle, symbols, f"number {number} in {self._name!r}")
            chapters[index].append(
                BookPuzzle(slot.level, puzzle.minutes, *grids, puzzle.techniques)
            )
        return self._manuscript(chapters, reprint)

    def _blank_grid(self, index: int, slot: Slot) -> Grid:
        own = self._sections[index].symbols if self._sections else None
        with blaming(self._where(index)):
            grid = Grid.blank(slot.kind).in_symbols(own or self._look.symbols or slot.symbols)
            check_symbols(grid)
        return grid

    def _where(self, index: int) -> str:
        if not self._sections:
            return ""
        return table_name("section", index + 1, self._sections[index].title)

    def _manuscript(self, puzzles: list[list[BookPuzzle]], reprint: str | None) -> Manuscript:
        design = self._design(sum(map(len, puzzles)), reprint)
        if not isinstance(self._look, BookSettings):
            chapters = [
                Chapter(design.level_name(each[0].level), each, per_page=self._look.per_page)
                for each in puzzles
            ]
            return Manuscript(design, chapters, (), self._files)
        chapters = [
            Chapter(
                title=section.title or self._title(design, section, each),
                puzzles=each,
                text=section.text,
                per_page=section.per_page,
                answers_per_page=section.answers_per_page,
                lesson=section.lesson,
                technique=section.technique(),
                where=self._where(index),
            )
            for index, (section, each) in enumerate(zip(self._sections, puzzles, strict=True))
        ]
        return Manuscript(design, chapters, self._look.page, self._files)

    def _title(self, design: Design, section: Section, puzzles: Sequence[BookPuzzle]) -> str:
        """Its technique, or else as much of its kind and level as tells it from the others."""
        if technique := section.technique():
            return catalogue_for(design.captions.locale.language).names[technique.label]
        kind, level = design.captions.titles[section.kind], design.level_range(levels_of(puzzles))
        kinds = [each.kind for each in self._sections]
        if len(set(kinds)) == 1:
            return level
        return kind if kinds.count(section.kind) == 1 else f"{kind} · {level}"

    def _design(self, count: int, slug: str | None) -> Design:
        look = self._look
        paper = read_calendar(self._connection, slug).paper(slug).publication if slug else None
        font = self._files[look.font] if look.font else None
        fonts = fonts_of(self._connection, slug) if slug and not font else (font, None)
        with blaming("font"):
            typeface = own_typeface(*fonts)
        captions = captions_for(look.language or (paper.language if paper else "en"))
        subtitle = captions.book.subtitle.format(count=count) if count > 1 else captions.book.single
        notice = f"© {self._year} {look.author or (paper.name if paper else '')}".strip()
        for level, name in look.level_names.items():
            with blaming(f"level_names.{level}"):
                typeface.medium.check(name)
        return Design(
            title=look.title or self._name,
            subtitle=subtitle if look.subtitle is None else look.subtitle,
            author=look.author,
            copyright=notice if look.copyright is None else look.copyright,
            captions=captions,
            typeface=typeface,
            trim=look.trim,
            paper=look.paper,
            isbn=look.isbn,
            per_page=look.per_page or (1 if look.large_print else 2),
            answers_per_page=look.answers_per_page,
            large_print=look.large_print,
            minutes=not self._sections if look.minutes is None else look.minutes,
            level_names={**(paper.level_names if paper else {}), **look.level_names},
        )
