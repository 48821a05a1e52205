"""The pages that teach: how to play each kind in the book, and a section's lesson."""

from collections.abc import Callable, Sequence

from gridpress.errors import RequestError
from gridpress.puzzle.difficulty import technique_named
from gridpress.puzzle.grid import Grid
from publishing.book.examples import Example, clearest_use, family_of, opening_moves
from publishing.book.layout.design import BookPuzzle, Chapter, levels_of
from publishing.book.layout.diagram import Diagram
from publishing.book.layout.flow import Block, lines, paginate, together
from publishing.book.layout.typesetter import Typesetter
from publishing.drawing.page import Drawing

_SCALES = 1, 0.9, 0.8, 0.7
_NARROWEST_COLUMN = 13
"""In ems, for the words beside a figure."""


def _is_in_digits(grid: Grid) -> bool:
    return grid.symbol(1).isdigit()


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
        setter, width = self.setter, self.frame.width
        diagram = Diagram(self.design, example, pencilled=True)

        def blocks(scale: float) -> list[Block]:
            figure = setter.in_the_middle(diagram.drawn(width * scale, width))
            return [
                setter.heading(example.step.name),
                *setter.text(self.words.lessons[family_of(technique)]),
                *setter.text(f"{self._source(example)} {self.words.candidates}"),
                Block(figure, setter.body),
                *self._told(example, width, self._conclusion(example)),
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
        in_digits = all(_is_in_digits(puzzle.clues) for puzzle in self.puzzles)
        is_hard = not {"beginner", "easy"}.issuperset(levels_of(self.puzzles))
        advice = [
            *setter.text(words.scanning if in_digits else words.scanning_symbols),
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
        grids = [puzzle.clues for _, puzzle in self.kinds[kind]]
        return self.setter.text(self.design.captions.rules_for_any(grids), self.face.medium)

    def _worked(self, kind: str, count: int, scale: float) -> list[Block]:
        """Each figure has its words beside it. Where they must go below, one is enough."""
        blocks, width, body = list[Block](), self.frame.width, self.setter.body
        for example in opening_moves(self.kinds[kind], self.language, count):
            diagram = Diagram(self.design, example, pencilled=False)
            side = example.clues.constraints.side
            figure = diagram.drawn(width * scale * min(0.58, side / 10), width)
            indent = figure.width + body * 1.4
            is_beside = side <= 16 and width - indent >= _NARROWEST_COLUMN * body
            if not is_beside:
                figure = diagram.drawn(width * scale * (0.7 if side <= 16 else 0.95), width)
            measure = width - indent if is_beside else width
            noted = self.words.noted if diagram.has_notes(figure.width) else ""
            ending = self._conclusion(example) if example.step.placements else noted
            told = [
                *lines("" if blocks else self._source(example), self.face.regular, body, measure),
                *self._told(example, measure, ending),
            ]
            if not is_beside:
                return [Block(self.setter.in_the_middle(figure), body, keep=True), *told]
            text = together(told).drawing
            marks = figure.marks + text.at(indent, 0)
            blocks.append(Block(Drawing(width, max(figure.height, text.height), marks), body * 1.2))
        return blocks

    def _told(self, example: Example, width: float, conclusion: str) -> list[Block]:
        return [
            *lines(self._reason(example), self.face.regular, self.setter.body, width),
            *lines(conclusion, self.face.medium, self.setter.body, width),
        ]

    def _reason(self, example: Example) -> str:
        step, clues, picture = example.step, example.clues, example.step.picture
        if not (picture.placed and step.technique.startswith("hidden-single")):
            return step.caption
        if picture.circled and not _is_in_digits(clues):
            return self.words.only_place.format(symbol=clues.symbol(picture.placed[1]))
        is_by_parity = clues.kind == "odd-even" and not picture.circled
        return f"{step.caption} {self.words.by_parity}" if is_by_parity else step.caption

    def _conclusion(self, example: Example) -> str:
        """A cell that the reason has called highlighted keeps that name."""
        picture = example.step.picture
        if picture.placed and picture.highlighted == picture.placed[:1]:
            return self.words.so_highlighted.format(symbol=example.clues.symbol(picture.placed[1]))
        return example.step.conclusion

    def _source(self, example: Example) -> str:
        return self.words.from_puzzle.format(number=example.number)
