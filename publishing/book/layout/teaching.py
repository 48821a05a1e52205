"""The pages that teach: how to play each kind in the book, and a section's lesson."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gridpress.errors import RequestError
from gridpress.grading.techniques import technique_named
from gridpress.puzzle.grid import Grid
from publishing.book.examples import Example, clearest_use, family_of, opening_moves
from publishing.book.kdp import THINNEST_RULE
from publishing.book.layout.design import BookPuzzle, Chapter, levels_of
from publishing.book.layout.flow import Block, lines, paginate, together
from publishing.book.layout.typesetter import Typesetter
from publishing.drawing.page import Drawing
from publishing.pages.layout.grid import draw_grid, narrowest

_SCALES = 1, 0.9, 0.8, 0.7
_NARROWEST_COLUMN = 13
"""In ems, for the words beside a figure."""


class Teaching:
    def __init__(self, setter: Typesetter, chapters: Sequence[Chapter]) -> None:
        self.setter, self.design, self.frame = setter, setter.design, setter.frame
        self.words, self.face = setter.words, setter.face
        self.language = self.design.captions.locale.language
        self.puzzles = [puzzle for chapter in chapters for puzzle in chapter.puzzles]
        self.kinds: dict[str, list[tuple[int, BookPuzzle]]] = {}
        for number, puzzle in enumerate(self.puzzles, 1):
            self.kinds.setdefault(puzzle.clues.kind, []).append((number, puzzle))

    def how_to_play(self) -> list[Block]:
        return self._fewest_pages(self._how_to_play)

    def reminder(self, chapter: Chapter) -> str:
        """The rules of a section's puzzles, if it has one kind and the book has others."""
        kinds = {(puzzle.clues.kind, puzzle.clues.symbols) for puzzle in chapter.puzzles}
        if len(kinds) > 1 or all((p.clues.kind, p.clues.symbols) in kinds for p in self.puzzles):
            return ""
        return self.design.captions.rules_for(chapter.puzzles[0].clues)

    def lesson(self, chapter: Chapter, first: int) -> list[Block]:
        if not (needed := chapter.puzzles[0].techniques):
            return []
        technique = chapter.technique or max(map(technique_named, needed))
        example = clearest_use(enumerate(chapter.puzzles, first), self.language, technique)
        if example is None:
            raise RequestError(f"lesson: no puzzle of the section now needs {technique.label}")
        setter = self.setter

        def blocks(scale: float) -> list[Block]:
            figure = self._figure(example, self.frame.width * scale, candidates=True)
            return [
                setter.heading(example.step.name),
                *setter.text(self.words.lessons[family_of(technique)], self.face.medium),
                Block(setter.in_the_middle(figure), setter.body * 1.3),
                *self._told(example, self.frame.width, setter.body * 1.3),
                *setter.text(self.words.from_puzzle.format(number=example.number)),
            ]

        return self._fewest_pages(blocks)

    def _fewest_pages(self, blocks: Callable[[float], list[Block]]) -> list[Block]:
        """With the figures as large as those allow."""
        return min((paginate(blocks(scale), self.frame.height) for scale in _SCALES), key=len)

    def _how_to_play(self, scale: float) -> list[Block]:
        setter, words, captions = self.setter, self.words, self.design.captions
        grids = [numbered[0][1].clues for numbered in self.kinds.values()]
        has_sums = any(grid.kind in ("killer", "kropki") for grid in grids)
        basics = f"{words.no_repeats} {words.no_guessing if has_sums else words.no_arithmetic}"
        in_digits = any(grid.symbol(1) == "1" for grid in grids)
        is_hard = not {"beginner", "easy"}.issuperset(levels_of(self.puzzles))
        advice = [
            *setter.text(words.scanning if in_digits else ""),
            *setter.text(f"{words.pencilling if is_hard else ''} {words.rising}"),
        ]
        blocks = [setter.heading(captions.how_to_play)]
        if len(grids) == 1:
            blocks += *self._rules(grids[0].kind), *setter.text(basics), *advice
            if worked := self._worked(grids[0].kind, 2, scale):
                blocks += setter.subheading(words.example), *worked
            return blocks
        blocks += *setter.text(basics), *advice
        for kind in self.kinds:
            name = setter.subheading(captions.titles[kind])
            parts = [name, *self._rules(kind), *self._worked(kind, 1, scale)]
            whole = together(parts)
            blocks += [whole] if whole.drawing.height <= self.frame.height else parts
        return blocks

    def _rules(self, kind: str) -> list[Block]:
        """Once for each set of symbols that the kind comes in."""
        grids = {puzzle.clues.symbols: puzzle.clues for _, puzzle in self.kinds[kind]}
        texts = dict.fromkeys(map(self.design.captions.rules_for, grids.values()))
        return [block for text in texts for block in self.setter.text(text, self.face.medium)]

    def _worked(self, kind: str, count: int, scale: float) -> list[Block]:
        """Each figure has its words beside it, or below if that leaves them too little room."""
        blocks, width, body = [], self.frame.width, self.setter.body
        examples = opening_moves(self.kinds[kind], self.language, count)
        for example in examples:
            share = 0.4 if example.clues.constraints.side < 6 else 0.56
            pencilled = not example.step.placements
            figure = self._figure(example, width * share * scale, candidates=pencilled)
            indent = figure.width + body * 1.4
            is_beside = width - indent >= _NARROWEST_COLUMN * body
            measure = width - indent if is_beside else width
            told = self._told(example, measure, body)
            if example is examples[0]:
                source = self.words.from_puzzle.format(number=example.number)
                told = lines(source, self.face.regular, body, measure) + told
            if not is_beside:
                figure = self._figure(example, width * 0.7 * scale, candidates=pencilled)
                return [Block(self.setter.in_the_middle(figure), body, keep=True), *told]
            text = together(told).drawing
            marks = figure.marks + text.at(indent, 0)
            blocks.append(Block(Drawing(width, max(figure.height, text.height), marks), body * 1.2))
        return blocks

    def _told(self, example: Example, width: float, above: float) -> list[Block]:
        step, body = example.step, self.setter.body
        first, *rest = [
            *lines(step.text, self.face.regular, body, width),
        ]
        return [replace(first, above=above), *rest]

    def _figure(self, example: Example, width: float, *, candidates: bool) -> Drawing:
        grid: Grid = example.clues.holding(bytes(example.step.picture.values))
        least = narrowest(grid, self.face.medium, self.design.smallest)
        shaded = [cell for house in example.step.picture.houses for cell in house]
        return draw_grid(
            grid,
            min(self.frame.width, max(width, least)),
            self.face.medium,
            thinnest=THINNEST_RULE,
            smallest=self.design.smallest,
            shaded=shaded,
        )
