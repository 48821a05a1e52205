"""The pages that teach: how to play each kind in the book, and a section's lesson.

Their examples are positions from the book's own puzzles. But a book's length is told before it has
any. So the pages are counted with room for a wordy example, and the real one is fitted to them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import chain, islice
from typing import NamedTuple

from gridpress.errors import RequestError
from gridpress.grading.phrases import in_own_words
from gridpress.grading.steps import Step, steps_of
from gridpress.puzzle.difficulty import technique_named
from gridpress.puzzle.grid import SHAPES, Grid
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.ratings import CHAINS, UNIQUENESS, WITH_MARKS, WITH_RUNS, WITH_SUMS, Technique
from gridpress.puzzle.rules.conditions import Form
from publishing.book.manuscript import BookPuzzle, Chapter, Manuscript, levels_of
from publishing.book.matter import notes
from publishing.book.printers import THINNEST_RULE
from publishing.book.typesetter import Block, Body, Typesetter, lines, paginate, together
from publishing.drawing.page import Circle, Drawing, Fill, Line, Mark, space
from publishing.pages.layout.figure import figure_of
from publishing.pages.layout.grid import TINT, Scale, scale_of
from publishing.pages.layout.room import candidate_size, centred
from publishing.pages.layout.steps import RING_RADIUS, Emphasis, Pencilled, other_marks, step_figure

_SCALES = 1, 0.9, 0.8, 0.7
_NARROWEST_COLUMN = 13
"""In ems, for the words beside a figure."""


Numbered = Iterable[tuple[int, BookPuzzle]]

_PUZZLES_TRIED = 4
_OPENING_STEPS = 30
_HIDDEN_SINGLES = Technique.HIDDEN_SINGLE_BOX, Technique.HIDDEN_SINGLE_LINE
_PLAIN_TO_SEE = (
    Technique.FULL_HOUSE,
    Technique.CAGE_REMAINDER,
    Technique.SINGLE_COMBINATION,
    Technique.MARK_BESIDE_DIGIT,
    Technique.NEIGHBOUR_OF_DIGIT,
    Technique.LINE_LIMITS,
    Technique.ARROW_LIMITS,
    Technique.SANDWICH_ENDS,
    Technique.SANDWICH_FILLING,
)
_FAMILIES = {
    "neighbours": ("NEIGHBOUR",),
    "mark": ("MARK", "DOT"),
    "line": ("LINE_",),
    "arrow": ("ARROW",),
    "sandwich": ("SANDWICH",),
    "rule_of_45": ("45", "INNIES", "SPLIT"),
    "cage": ("CAGE", "COMBINATION"),
    "hidden_single": ("HIDDEN_SINGLE", "FULL_HOUSE"),
    "naked_single": ("NAKED_SINGLE", "LAST_CANDIDATE"),
    "locked": ("POINTING", "CLAIMING"),
    "naked_set": ("NAKED",),
    "hidden_set": ("HIDDEN",),
    "fish": ("X_WING", "FISH"),
    "wing": ("WING",),
    "exclusion": ("EXCLUSION",),
}


class Example(NamedTuple):
    number: int
    """That of the puzzle."""
    clues: Grid
    step: Step


def family_of(technique: Technique) -> str:
    """The key of its lesson in a language's file."""
    for family, members in (("chain", CHAINS), ("uniqueness", UNIQUENESS)):
        if technique in members:
            return family
    return next(key for key, words in _FAMILIES.items() if any(w in technique.name for w in words))


def opening_moves(puzzles: Numbered, language: str, count: int) -> list[Example]:
    """Early steps of one puzzle, each of another technique. The first shows its kind's rule."""
    solves = [[*filter(_is_evident, x)][:_OPENING_STEPS] for x in _solves(puzzles, language)]
    starts = (solve[index:] for index in range(_OPENING_STEPS) for solve in solves if solve[index:])
    by_technique: dict[str, Example] = {}
    for example in max(starts, key=lambda rest: _shows_own_rule(rest[0]), default=[]):
        by_technique.setdefault(example.step.technique, example)
    return list(by_technique.values())[:count]


def clearest_use(puzzles: Numbered, language: str, technique: Technique) -> Example | None:
    """The use that takes fewest words, among the first use in each of the first puzzles."""
    needing = ((n, puzzle) for n, puzzle in puzzles if technique.label in puzzle.techniques)
    uses = (
        example
        for solve in _solves(needing, language)
        for example in islice((e for e in solve if e.step.technique == technique.label), 1)
    )
    return min(uses, key=lambda example: len(example.step.caption), default=None)


def _solves(puzzles: Numbered, language: str) -> Iterator[list[Example]]:
    for number, puzzle in islice(((n, p) for n, p in puzzles if p.techniques), _PUZZLES_TRIED):
        yield [Example(number, puzzle.clues, step) for step in _steps(puzzle.clues, language)]


_steps = lru_cache(maxsize=128)(steps_of)
"""A book is laid out once for each gutter that it may need."""


def _is_evident(example: Example) -> bool:
    """Whether it follows from the digits and the rules, and leaves few candidates to note."""
    step, constraints = example.step, example.clues.constraints
    technique = technique_named(step.technique)
    if technique not in _HIDDEN_SINGLES:
        cells, picture = step.picture.highlighted, step.picture
        left = sum(len(picture.candidates[cell]) for cell in cells) - len(picture.struck)
        return technique in _PLAIN_TO_SEE and left <= 2 * len(cells)
    return bool(step.picture.circled) or constraints.kind.name == "odd-even"


def _shows_own_rule(example: Example) -> bool:
    constraints, picture = example.clues.constraints, example.step.picture
    kind, technique = constraints.kind, technique_named(example.step.technique)
    if example.clues.symbol(1) in SHAPES:
        return technique is Technique.FULL_HOUSE  # Where a small child begins.
    if constraints.cages or constraints.relations or constraints.runs:
        return technique in WITH_SUMS | WITH_MARKS | WITH_RUNS
    if constraints.marks and picture.placed:
        other = "even" if picture.placed[1] % 2 else "odd"
        barred = {mark.cells[0] for mark in constraints.marks if mark.mark == other}
        return any(c in barred and not picture.values[c] for h in picture.houses for c in h)
    if constraints.conditions_of(Form.APART):
        return _needs_a_chess_move(example)
    if len(kind.grids) > 1:
        squares = [set(kind.block(*corner, 9, 9)) for corner in kind.grids.values()]
        return any(sum(s.issuperset(house) for s in squares) > 1 for house in picture.houses)
    if kind.extra_houses:
        return any(house in kind.extra_houses.values() for house in picture.houses)
    return technique is Technique.HIDDEN_SINGLE_BOX


def _needs_a_chess_move(example: Example) -> bool:
    """Whether a single has a rival that shares no house with any circled digit."""
    constraints, picture = example.clues.constraints, example.step.picture
    circled = {cell for cell, _ in picture.circled}
    reached = (house.cells for house in constraints.houses if circled.intersection(house.cells))
    rivals = set(chain(*picture.houses)).difference(picture.highlighted, *reached)
    return not all(picture.values[cell] for cell in rivals)


_COVER, _AREA_AMONG_OTHERS, _HIGHLIGHT = 0.1, 0.19, 0.32
_WITHOUT_ARITHMETIC = {"odd-even", "greater-than", "thermo"}
"""Of the rules that look at the digits' values."""


class Diagram:
    """A step, in black and tints over its grid.

    With `pencilled` it shows every candidate. Without, it shows what a solver would write.
    """

    def __init__(self, book: Manuscript, example: Example, *, pencilled: bool) -> None:
        self.book, self.face, self.pencilled = book, book.typeface, pencilled
        self.step, self.constraints = example.step, example.clues.constraints
        self.grid: Grid = replace(example.clues, prize=()).holding(bytes(self.step.picture.values))
        self.is_on_a_run = technique_named(self.step.technique) in WITH_RUNS
        """The usual highlight would hide a grey line, and a ring pass for an arrow's circle."""
        self.figure = step_figure(self.constraints, self.step)
        self.centres = figure_of(self.constraints).cells

    def drawn(self, width: float, most: float) -> Drawing:
        width = _figure_width(self.book, self.grid, width, most, pencilled=self.pencilled)
        scale = scale_of(self.constraints, width, THINNEST_RULE)
        grid = self.book.grid(self.grid, width, self.face.medium)
        shading = [mark for mark in grid.marks if isinstance(mark, Fill) and mark.ink]
        # An even cell's square must still show. A diagonal or a window is known by its place.
        tints = list(self._tints(scale))
        below = tints + shading if self.constraints.marks else shading + tints
        lines = (mark for mark in grid.marks if not (isinstance(mark, Fill) and mark.ink))
        written = self._candidates(scale) if self.pencilled else self._result(scale)
        return Drawing(width, width, (*below, *self._rings(scale), *lines, *written))

    def has_notes(self, width: float) -> bool:
        return any(self._result(scale_of(self.constraints, width, THINNEST_RULE)))

    def _tints(self, scale: Scale) -> Iterator[Fill]:
        figure = self.figure
        area = _AREA_AMONG_OTHERS if figure.covers or self.constraints.shaded else TINT
        inks = dict.fromkeys(figure.covers, _COVER) | dict.fromkeys(figure.area, area)
        if "even" in self.constraints.kind.marks:
            inks = {}  # They would pass for even cells.
        inks |= dict.fromkeys(figure.highlighted, TINT if self.is_on_a_run else _HIGHLIGHT)
        for cell, ink in inks.items():
            yield Fill(scale.tint(*self.centres[cell], 1).points, ink)

    def _rings(self, scale: Scale) -> Iterator[Mark]:
        figure = self.figure
        for outline in figure.outlines:
            yield Line(scale.path(outline), scale.heavy + 0.6, closed=True)
        for centre in () if self.is_on_a_run else figure.rings:
            yield Circle(*scale.point(*centre), RING_RADIUS * scale.cell, scale.thin * 1.7)
        if figure.framed:
            yield Line(scale.path(figure.framed), max(scale.heavy * 0.8, 1.9), closed=True)

    def _result(self, scale: Scale) -> Iterator[Mark]:
        """The digit that is found, or the few that are left for a cell, where they fit."""
        picture, font = self.step.picture, self.face.medium
        if picture.placed:
            cell, digit = picture.placed
            size = scale.cell * min(0.62, 0.6 / font.width(self.grid.symbol(digit), 1))
            size = max(size, self.book.smallest)
            yield centred(self.grid.symbol(digit), font, size, scale.point(*self.centres[cell]))
            return
        size = max(scale.cell * 0.42, self.book.smallest)
        for cell in picture.highlighted:
            left = (each for each in picture.candidates[cell] if (cell, each) not in picture.struck)
            note, (x, y) = " ".join(map(self.grid.symbol, left)), self.centres[cell]
            if note and font.width(note, size) < scale.cell * 0.75:
                drop = 0.1 if self.constraints.cages else 0
                yield centred(note, font, size, scale.point(x, y + drop))

    def _candidates(self, scale: Scale) -> Iterator[Mark]:
        size = max(
            self.book.smallest, candidate_size(self.grid, self.face.bold) * scale.cell * 0.92
        )
        for arrow in self.figure.arrows:
            dash = () if arrow.places else (scale.cell / 14, scale.cell / 10)
            yield Line(scale.path(arrow.shaft[:-1]), scale.thin * 1.3, dash=dash)
            yield Fill(scale.path(arrow.head))
        for mark in (*other_marks(self.constraints, self.step), *self.figure.marks):
            yield from self._candidate_marks(mark, scale, size)

    def _candidate_marks(self, mark: Pencilled, scale: Scale, size: float) -> Iterator[Mark]:
        (x, y), reach = scale.point(*mark.centre), self.figure.pitch * scale.cell * 0.53
        if mark.role not in (Emphasis.PLAIN, Emphasis.STRUCK):
            is_true = mark.role in (Emphasis.TRUE, Emphasis.PLACED)
            yield Circle(x, y, reach, THINNEST_RULE * (1.8 if is_true else 1))
        font = self.face.regular if mark.role is Emphasis.PLAIN else self.face.bold
        yield centred(self.grid.symbol(mark.digit), font, size, (x, y))
        if mark.role is Emphasis.STRUCK:
            # One stroke, as two would hide the digit.
            arm = 0.85 * reach
            yield Line(((x - arm, y + arm), (x + arm, y - arm)), THINNEST_RULE * 1.3)


def _figure_width(
    book: Manuscript, grid: Grid, width: float, most: float, *, pencilled: bool
) -> float:
    """Wider, up to `most`, if its type needs that."""
    if (least := book.narrowest(grid, candidates=pencilled)) > most and pencilled:
        raise RequestError(
            f"its candidates would be smaller than {book.smallest:g} pt on "
            f"a {book.look.trim} page; choose a larger trim, or leave the lesson out"
        )
    return min(max(width, least), most)


def _needs_arithmetic(kind: Kind) -> bool:
    return kind.with_rules(x for x in kind.rules if x.name not in _WITHOUT_ARITHMETIC).counts_digits


def _is_in_digits(grid: Grid) -> bool:
    return grid.symbol(1).isdigit()


class Teaching:
    def __init__(self, setter: Typesetter) -> None:
        self.setter, self.book, self.face, self.words = (
            setter,
            setter.book,
            setter.face,
            setter.words,
        )
        self.language, self.puzzles = self.book.captions.locale.language, self.book.puzzles
        self.kinds: dict[str, list[tuple[int, BookPuzzle]]] = {}
        for number, puzzle in enumerate(self.puzzles, 1):
            self.kinds.setdefault(puzzle.clues.kind, []).append((number, puzzle))

    def how_to_play(self) -> Sequence[Body]:
        most = max(2, len(self.kinds))
        tighter = (self._how_to_play(0.6, count, is_real=True) for count in range(most, -1, -1))
        is_real = any(puzzle.techniques for puzzle in self.puzzles)
        blocks = partial(self._how_to_play, examples=most)
        pages = self._pages(blocks, tighter, is_real=is_real)
        if self.book.leeway and (count := len(pages) + self.book.leeway) > 0:
            ways = chain((blocks(scale, is_real=True) for scale in _SCALES), tighter)
            return self._fitted(ways, count)
        return pages

    def reminder(self, chapter: Chapter) -> str:
        """The rules of a section's puzzles, if it has one kind and the book has others."""
        own, whole = (
            {(x.clues.kind, x.clues.has_word or x.clues.symbols, bool(x.clues.prize)) for x in each}
            for each in (chapter.puzzles, self.puzzles)
        )
        if len(own) > 1 or own == whole:
            return ""
        return self.book.captions.rules_for_any([chapter.puzzles[0].clues])

    def lesson(self, chapter: Chapter) -> Sequence[Body]:
        setter, width, first = self.setter, self.setter.width, chapter.puzzles[0]
        lessons = self.book.captions.lessons

        def blocks(scale: float, *, is_real: bool, with_idea: bool = True) -> list[Block]:
            technique = chapter.section.technique()
            with self.book.blaming(chapter.place, "lesson"):
                side = _figure_width(self.book, first.clues, width * scale, width, pencilled=True)
                figure, name, example = space(side), chapter.title, None
                if is_real:
                    technique = technique or max(map(technique_named, first.techniques))
                    numbered = enumerate(chapter.puzzles, chapter.first)
                    if not (example := clearest_use(numbered, self.language, technique)):
                        raise RequestError(f"no puzzle of the section now needs {technique.label}")
                    figure = Diagram(self.book, example, pencilled=True).drawn(side, width)
                    name = example.step.name
            idea = lessons[family_of(technique)] if technique else max(lessons.values(), key=len)
            idea, key = (
                in_own_words(text, self.language, first.clues)
                for text in (idea, self.words["candidates"])
            )
            return [
                setter.heading(name),
                *setter.text(idea if with_idea else ""),
                *setter.text(f"{self._source(example)} {key}"),
                Block(figure.centred_in(width), setter.body),
                *self._told(example, width, self._conclusion(example) if example else ""),
            ]

        tighter = (blocks(0.6, is_real=True, with_idea=each) for each in (True, False))
        return self._pages(blocks, tighter, is_real=bool(first.techniques))

    def _pages(
        self, blocks: Callable[..., list[Block]], tighter: Iterable[list[Block]], *, is_real: bool
    ) -> Sequence[Body]:
        """As few as can be, with the figures as large as those allow."""
        height = self.setter.height
        if is_real and self.book.early_layout:
            return min((paginate(blocks(x, is_real=True), height) for x in _SCALES), key=len)
        planned = paginate(blocks(_SCALES[-1], is_real=False), height)
        ways = chain((blocks(scale, is_real=True) for scale in _SCALES), tighter)
        fitted = cache(partial(self._fitted, ways, len(planned)))
        real = [partial(lambda index: fitted()[index], index) for index in range(len(planned))]
        return real if is_real else planned

    def _fitted(self, ways: Iterable[list[Block]], count: int) -> list[Drawing]:
        """The first way that fits so many pages, spread over all of them."""
        height = self.setter.height
        if not (blocks := next((x for x in ways if len(paginate(x, height)) <= count), None)):
            raise RequestError("a lesson is too long for its pages; choose a larger trim")
        spread = (paginate(blocks, height * share / 20) for share in range(20, 5, -1))
        pages = max((each for each in spread if len(each) <= count), key=len)
        return pages + [notes(self.setter)] * (count - len(pages))

    def _how_to_play(self, scale: float, examples: int, *, is_real: bool) -> list[Block]:
        setter, words, captions = self.setter, self.words, self.book.captions
        grids = [numbered[0][1].clues for numbered in self.kinds.values()]
        has_sums = any(_needs_arithmetic(grid.constraints.kind) for grid in grids)
        basics = (
            f"{words['no_repeats']} {words['no_guessing'] if has_sums else words['no_arithmetic']}"
        )
        in_digits = all(_is_in_digits(puzzle.clues) for puzzle in self.puzzles)
        is_hard = not {"beginner", "easy"}.issuperset(levels_of(self.puzzles))
        scanning = words["scanning"] if in_digits else words["scanning_symbols"]
        if all(grid.constraints.regions for grid in grids):
            jigsaw = grids[0].in_symbols(None)
            basics, scanning = (in_own_words(x, self.language, jigsaw) for x in (basics, scanning))
        advice = [
            *setter.text(scanning),
            *setter.text(f"{words['pencilling'] if is_hard else ''} {words['rising']}"),
        ]
        blocks = [setter.heading(captions.how_to_play)]
        if len(grids) == 1:
            blocks += *self._rules(grids[0].kind), *setter.text(basics), *advice
            if worked := self._worked(grids[0].kind, examples, scale, is_real=is_real):
                blocks += setter.subheading(words["example"]), *worked
            return blocks
        blocks += *setter.text(basics), *advice
        for place, kind in enumerate(self.kinds):
            name = setter.subheading(captions.titles[kind])
            worked = self._worked(kind, int(place < examples), scale, is_real=is_real)
            parts = [name, *self._rules(kind), *worked]
            whole = together(parts)
            blocks += [Block(whole, name.above)] if whole.height <= setter.height else parts
        return blocks

    def _rules(self, kind: str) -> list[Block]:
        grids = [puzzle.clues for _, puzzle in self.kinds[kind]]
        return self.setter.text(self.book.captions.rules_for_any(grids), self.face.medium)

    def _worked(self, kind: str, count: int, scale: float, *, is_real: bool) -> list[Block]:
        """Each figure has its words beside it. Where they must go below, one is enough."""
        blocks, width, body = list[Block](), self.setter.width, self.setter.body
        grid = self.kinds[kind][0][1].clues
        cells, moves = (
            grid.constraints.side,
            partial(opening_moves, self.kinds[kind], self.language),
        )
        for example in moves(count) if is_real else [None] * count:
            widened = partial(_figure_width, self.book, example.clues if example else grid)
            side = widened(width * scale * min(0.58, cells / 10), width, pencilled=False)
            indent = side + body * 1.4
            is_beside = cells <= 16 and width - indent >= _NARROWEST_COLUMN * body
            if not is_beside:
                side = widened(
                    width * scale * (0.7 if cells <= 16 else 0.95), width, pencilled=False
                )
            measure, figure, ending = width - indent if is_beside else width, space(side), ""
            if example:
                diagram = Diagram(self.book, example, pencilled=False)
                figure = diagram.drawn(side, width)
                noted = self.words["noted"] if diagram.has_notes(side) else ""
                ending = self._conclusion(example) if example.step.placements else noted
            told = [
                *lines("" if blocks else self._source(example), self.face.regular, body, measure),
                *self._told(example, measure, ending),
            ]
            if not is_beside:
                return [Block(figure.centred_in(width), body, keep=True), *told]
            text = together(told)
            marks = figure.marks + text.at(indent, 0)
            blocks.append(Block(Drawing(width, max(figure.height, text.height), marks), body * 1.2))
        return blocks

    def _told(self, example: Example | None, width: float, conclusion: str) -> list[Block]:
        if not example:
            wordy = f"{self.words['only_place']} {self.words['by_parity']} {self.words['noted']}"
            room = lines(wordy, self.face.medium, self.setter.body, width)
            return [replace(each, drawing=space(each.drawing.height)) for each in room]
        return [
            *lines(self._reason(example), self.face.regular, self.setter.body, width),
            *lines(conclusion, self.face.medium, self.setter.body, width),
        ]

    def _reason(self, example: Example) -> str:
        step, clues, picture = example.step, example.clues, example.step.picture
        if not (picture.placed and step.technique.startswith("hidden-single")):
            return step.caption
        # Only the caption names a rule that the step rests on.
        if picture.circled and not (_is_in_digits(clues) or clues.constraints.conditions):
            return self.words["only_place"].format(symbol=clues.symbol(picture.placed[1]))
        is_by_parity = clues.kind == "odd-even" and not picture.circled
        return f"{step.caption} {self.words['by_parity']}" if is_by_parity else step.caption

    def _conclusion(self, example: Example) -> str:
        """A cell that the reason has called highlighted keeps that name."""
        picture = example.step.picture
        if picture.placed and picture.highlighted == picture.placed[:1]:
            return self.words["so_highlighted"].format(
                symbol=example.clues.symbol(picture.placed[1])
            )
        return example.step.conclusion

    def _source(self, example: Example | None) -> str:
        return self.words["from_puzzle"].format(number=example.number if example else 1)
