"""What the rules share whose marks stand on the edge between two neighbours."""

from collections.abc import Iterable, Iterator

from gridpress.puzzle.rules.conditions import Condition
from gridpress.puzzle.rules.figures import Part, Point, centre_of
from gridpress.puzzle.rules.rule import Mark, Markings, Rule, Sketch
from gridpress.puzzle.shapes import Shape

_SHARE_SHOWN = 0.7
"""Of the marks that could be drawn, where not all must be."""
_SIDE_BY_SIDE = 0.4
"""From one mark to the next, where two rules have one on the same edge."""


class EdgeRule(Rule):
    """If it has an `unmarked` meaning, all its marks are shown, and that holds where none is."""

    noun = "mark"

    def objection(self, shape: Shape, mark: Mark) -> str | None:
        if len(mark.cells) != 2:
            return f"has {len(mark.cells)} cells, but {mark.mark} takes 2"
        if sum(map(abs, shape.step_between(*mark.cells))) != 1:
            both = " and ".join(map(shape.cell_name, mark.cells))
            return f"stands between {both}, which are not neighbours"
        return None

    def conditions(self, markings: Markings) -> Iterator[Condition]:
        yield from super().conditions(markings)
        for meaning in self.unmarked:
            marked = {mark.cells for mark in self.own_marks(markings)}
            bare = (pair for pair in markings.kind.neighbours if pair not in marked)
            yield from (Condition(pair, meaning) for pair in bare)

    def breach(self, shape: Shape, condition: Condition, values: bytes) -> str:
        if condition.meaning in self.marked:
            return super().breach(shape, condition, values)
        cells, noun = condition.cells, self.noun
        missing = next(x for x in self.marked if x.test(*(values[cell] for cell in cells)))
        return (
            f"{' and '.join(map(shape.cell_name, cells))} have no {noun}, but {self.name} shows "
            f"all its {noun}s: {self.called(missing.name)} is missing between cells {list(cells)}. "
            f"If only some {noun}s are meant to be shown, the rule is {self.looser}"
        )

    def called(self, name: str) -> str:
        """One of its marks, in an error."""
        return f"a {name}"

    def draw(self, sketch: Sketch) -> Iterable[Mark]:
        for number, pair in enumerate(sketch.shape.neighbours):
            one, other = (sketch.solution[cell] for cell in pair)
            fitting = [each.name for each in self.marked if each.test(one, other)]
            if fitting and (self.unmarked or sketch.chance.random() < _SHARE_SHOWN):
                # 1 beside 2 may have either dot. It gets each about as often, so neither tells.
                yield Mark(pair, fitting[0 if number.bit_count() % 2 else -1])

    def is_shown(self, mark: Mark, clues: bytes) -> bool:
        return bool(self.unmarked) or super().is_shown(mark, clues)

    def figure(self, markings: Markings) -> Iterator[Part]:
        on_edge: dict[frozenset[int], list[Mark]] = {}
        for mark in markings.marks:
            if len(mark.cells) == 2:
                on_edge.setdefault(frozenset(mark.cells), []).append(mark)
        for mark in self.own_marks(markings):
            together = on_edge[frozenset(mark.cells)]
            aside = _SIDE_BY_SIDE * (together.index(mark) - (len(together) - 1) / 2)
            x, y = centre_of(markings.kind, *mark.cells)
            down, across = markings.kind.step_between(*mark.cells)
            centre = x + aside * abs(down), y + aside * abs(across)
            yield from self.figure_at(centre, mark.mark, (across, down))

    def figure_at(self, centre: Point, name: str, towards: Point) -> Iterable[Part]:
        """One mark. Its second cell lies `towards`, one unit from its first."""
        raise NotImplementedError
