"""Puts a step of a solve into plain words."""

from collections.abc import Iterable
from dataclasses import dataclass

from gridpress.engine.grade import graph, step
from gridpress.engine.grade.moves import Move, Statement
from gridpress.engine.grade.techniques.chains.branching import CELL, REGION
from gridpress.engine.rules.tables import OUTIES
from gridpress.grading.techniques import WITH_MARKS, WITH_SUMS, Technique
from gridpress.puzzle.cages import combinations_of
from gridpress.puzzle.grid import Grid

_LOCKED = "In {houses}, {digits} can only go in {cells}, which all lie in {covers}."
_DIRECT_LOCKED = _LOCKED + " That leaves {digits} one place in {placed_in}."
_HIDDEN = "In {houses}, {digits} can only go in {cells}."
_DIRECT_HIDDEN = _HIDDEN + " That leaves one place there for {placed}."
_NAKED = "In {houses}, {cells} can only hold {digits} between them."
_FISH = "In {houses}, {digits} can only go in {covers}, and takes one place in each."
_WING = "Whichever of {digits} goes in {pivot}, one of {holders} is {removed}."
_LOOP = "If {cells} held only {digits}, the two could swap and give a second solution. "
_GRAVE = (
    "But for {surplus}, every empty cell would have two candidates and every digit two places, "
    "which never has just one solution. "
)
_EXCLUSION = (
    "Every way to fill {cells} that uses {victims} repeats a digit, or leaves no candidate in a "
    "cell that sees {them}."
)

_PATTERNS = {
    Technique.FULL_HOUSE: "{cells} is the last empty cell of {houses}.",
    Technique.LAST_CANDIDATE: "{digits} is the last candidate of {cells}.",
    Technique.HIDDEN_SINGLE_BOX: _HIDDEN,
    Technique.HIDDEN_SINGLE_LINE: _HIDDEN,
    Technique.DIRECT_POINTING: _DIRECT_LOCKED,
    Technique.DIRECT_CLAIMING: _DIRECT_LOCKED,
    Technique.DIRECT_HIDDEN_PAIR: _DIRECT_HIDDEN,
    Technique.NAKED_SINGLE: "Every digit but {digits} is ruled out of {cells}.",
    Technique.DIRECT_HIDDEN_TRIPLE: _DIRECT_HIDDEN,
    Technique.POINTING: _LOCKED,
    Technique.CLAIMING: _LOCKED,
    Technique.NAKED_PAIR: _NAKED,
    Technique.X_WING: _FISH,
    Technique.HIDDEN_PAIR: _HIDDEN,
    Technique.NAKED_TRIPLE: _NAKED,
    Technique.SWORDFISH: _FISH,
    Technique.HIDDEN_TRIPLE: _HIDDEN,
    Technique.XY_WING: _WING,
    Technique.XYZ_WING: _WING,
    Technique.UNIQUE_RECTANGLE: _LOOP,
    Technique.UNIQUE_LOOP: _LOOP,
    Technique.NAKED_QUAD: _NAKED,
    Technique.JELLYFISH: _FISH,
    Technique.HIDDEN_QUAD: _HIDDEN,
    Technique.BUG: _GRAVE,
    Technique.ALIGNED_PAIR_EXCLUSION: _EXCLUSION,
    Technique.ALIGNED_TRIPLE_EXCLUSION: _EXCLUSION,
}
_ESCAPES = {
    (_LOOP, step.ONE_CELL): "Only {victim_cells} has other candidates.",
    (_LOOP, step.ONE_DIGIT): "One of them must be {removed}, their only other candidate.",
    (_LOOP, step.NAKED_SET): "One of the two in {houses} takes another digit, so they count as "
    "one cell of a naked set of {set_digits} there.",
    (_LOOP, step.HIDDEN_SET): "At most one of the two in {houses} is {either_digit}, so they count "
    "as one cell of a hidden set of {set_digits} there.",
    (_LOOP, step.LAST_PLACES): "One of {victim_cells} is {set_digits}, as {houses} has no other "
    "place for it.",
    (_GRAVE, step.ONE_CELL): "That candidate must be true.",
    (_GRAVE, step.ONE_DIGIT): "One of those cells is {digits}.",
    (_GRAVE, step.NAKED_SET): "One of those candidates is true, which with other cells of {houses} "
    "makes a naked set of {set_digits}.",
    (_GRAVE, step.LAST_PLACES): "One of those candidates is true, and the other cell is "
    "{set_digits}, which has no other place in {houses}.",
}
_FITTING = " With their candidates, that can only be {sets}."
_IN_A_CAGE = {
    Technique.CAGE_REMAINDER: "",
    Technique.SINGLE_COMBINATION: " With no digit twice in the cage, that can only be {sets}.",
    Technique.CAGE_COMBINATIONS: _FITTING,
    Technique.LARGE_CAGE_COMBINATIONS: _FITTING,
    Technique.CAGE_MUST_HOLD: _FITTING + " One of them is {digit}, which rules it out of any cell "
    "that sees all its places.",
    Technique.DIGIT_LOCKED_IN_CAGE: " In {houses}, {digit} can only go in this cage, which must "
    "then be {sets}.",
}
_INNIES = (
    "{houses} add{s} up to {all}. Take away the cages that lie wholly inside, and any other digits "
    "placed there, and {total} is left for {cells}."
)
_OUTIES = (
    "{houses} add{s} up to {all}. Take that from the cages that cover {it}, and any digits placed "
    "where they stick out, and {total} is left for {cells}."
)
_REASONS = {
    graph.PLAIN: "",
    graph.OWN_CELL: " (its last candidate)",
    graph.BY_LOCKED: " (by locked candidates)",
    graph.BY_HIDDEN_PAIR: " (by a hidden pair)",
    graph.BY_NAKED_PAIR: " (by a naked pair)",
    graph.BY_X_WING: " (by an X-Wing)",
}
_CLOSED_LOOP = (
    "The loop also holds backwards, so its statements are all true or all false. A cell that sees "
    "a digit both where the loop puts it and where it rules it out cannot have that digit."
)
_CYCLES = (Technique.X_CYCLE, Technique.Y_CYCLE, Technique.MIXED_CYCLE)


def _listed(items: Iterable[object], joiner: str = "and") -> str:
    *others, last = [str(item) for item in dict.fromkeys(items)] or [""]
    return f"{', '.join(others)} {joiner} {last}" if others else last


@dataclass(frozen=True, slots=True)
class Wording:
    move: Move
    grid: Grid

    def text(self) -> str:
        if self.move.technique in WITH_SUMS:
            reason = self._sum()
        elif self.move.technique in WITH_MARKS:
            reason = self._mark()
        else:
            reason = self._chains() if self.move.branches else self._pattern()
        return f"{reason} {self._effect()}"

    def _cells(self, cells: Iterable[int]) -> str:
        return _listed(map(self.grid.constraints.cell_name, cells))

    def _digits(self, values: Iterable[int], joiner: str = "and") -> str:
        return _listed(map(self.grid.symbol, values), joiner)

    def _effect(self) -> str:
        if self.move.placement:
            return f"So {self._statement(Statement(*self.move.placement, True))}."
        return f"So remove {self._candidates(self.move.removals, 'from', 'and')}."

    def _candidates(self, pairs: Iterable[tuple[int, int]], preposition: str, joiner: str) -> str:
        """Such as `3 and 5 from r1c2, and 5 from r1c7`."""
        values_of: dict[int, list[int]] = {}
        for cell, value in pairs:
            values_of.setdefault(cell, []).append(value)
        cells_of: dict[str, list[str]] = {}
        for cell, values in values_of.items():
            cells_of.setdefault(self._digits(values, joiner), []).append(self._cells([cell]))
        return f", {joiner} ".join(
            f"{values} {preposition} {_listed(cells, joiner)}" for values, cells in cells_of.items()
        )

    def _pattern(self) -> str:
        move = self.move
        pattern = _PATTERNS[move.technique]
        removed = [value for _, value in move.removals]
        is_xy_wing = move.technique is Technique.XY_WING
        return (pattern + _ESCAPES.get((pattern, move.variant), "")).format(
            cells=self._cells(move.cells),
            digits=self._digits(
                value for value in move.values if not is_xy_wing or value != removed[0]
            ),
            either_digit=self._digits(move.values, "or"),
            set_digits=self._digits(move.set_values),
            houses=self._houses(move.houses),
            placed_in=self._houses([move.placed_house]) if pattern is _DIRECT_LOCKED else "",
            surplus=self._candidates(move.surplus, "in", "and"),
            covers=self._houses(move.covers),
            placed=self._digits(move.placement[1:] if move.placement else ()),
            removed=self._digits(removed),
            victims=self._candidates(move.removals, "in", "or"),
            victim_cells=self._cells(cell for cell, _ in move.removals),
            them="both" if len(move.cells) == 2 else "all three",
            pivot=self._cells(move.cells[-1:]),
            holders=self._cells(move.cells[:2] if is_xy_wing else move.cells),
        )

    def _mark(self) -> str:
        move, constraints = self.move, self.grid.constraints
        verb = "is" if len(move.values) == 1 else "can only be"
        known = f"{self._cells(move.cells[1:])} {verb} {self._digits(move.values, 'or')}"
        return f"{constraints.relations[move.variant].meaning(constraints.kind)}. {known}."

    def _sum(self) -> str:
        move = self.move
        cells, size = self._cells(move.cells), len(move.cells)
        ways = (combinations_of(size, move.total)[way] for way in move.ways)
        sets = _listed(("+".join(map(self.grid.symbol, each)) for each in ways), "or")
        words = {"cells": cells, "total": move.total, "sets": sets}
        words |= {"houses": self._houses(move.houses), "digit": self._digits(move.values)}
        if move.technique in _IN_A_CAGE:
            cage = self.grid.constraints.cages[move.variant]
            whole = f"The cage of {cage.sum} at {self._cells(cage.cells[:1])}"
            need = "is" if size == len(cage.cells) else f"has {move.total} left for"
            return f"{whole} {need} {cells}.{_IN_A_CAGE[move.technique].format(**words)}"
        several = len(move.houses) > 1
        words |= {
            "all": 45 * len(move.houses),
            "s": "" if several else "s",
            "it": "them" if several else "it",
        }
        text = (_OUTIES if move.variant == OUTIES else _INNIES).format(**words)
        if move.technique is Technique.SPLIT_CAGE:
            text += " That splits their cage."
        fitting = _FITTING if sets else " Not every candidate can help to make that."
        return text[0].upper() + text[1:] + (fitting.format(**words) if size > 1 else "")

    def _houses(self, houses: Iterable[int]) -> str:
        """Such as `box 4`, or `rows 1 and 9`."""
        names = [self.grid.constraints.houses[house].name for house in houses]
        if len(names) > 1:
            shape, _, *grid = names[0].split()
            numbers = _listed(name.split()[1] for name in names)
            return " ".join(["boxes" if shape == "box" else f"{shape}s", numbers, *grid])
        return "".join(names)

    def _statement(self, statement: Statement) -> str:
        cell, value, holds, reason = statement
        claim = f"{self._cells([cell])} is {'' if holds else 'not '}{self._digits([value])}"
        if reason >= 0:
            return f"{claim} (the last place in {self._houses([reason])})"
        return claim + _REASONS[reason]

    def _branch(self, branch: tuple[Statement, ...]) -> str:
        assumption, *consequences = map(self._statement, branch)
        if not consequences:
            return f"If {assumption}, there is nothing to prove."
        return f"If {assumption}, then {_listed(consequences)}."

    def _chains(self) -> str:
        move = self.move
        start = move.branches[0][0]
        digit = self._digits([start.value])
        if move.technique in _CYCLES:
            return (
                f"{self._branch(move.branches[0])} That leads back to {digit} in "
                f"{self._cells([start.cell])}. {_CLOSED_LOOP}"
            )
        branches = " ".join(map(self._branch, move.branches))
        if len(move.branches) == 1:
            return f"{branches} That is a contradiction."
        starts = [branch[0] for branch in move.branches]
        if move.variant == CELL:
            choices = self._digits((each.value for each in starts), "or")
            return f"{self._cells([start.cell])} is {choices}. {branches}"
        if move.variant == REGION:
            places = _listed((self._cells([each.cell]) for each in starts), "or")
            return f"In {self._houses(move.houses)}, {digit} goes in {places}. {branches}"
        return branches
