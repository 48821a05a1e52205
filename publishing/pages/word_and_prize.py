"""A slot's `word` and `prize`. Any stored puzzle can have them, as they are added in print."""

from dataclasses import replace
from functools import lru_cache

from gridpress.puzzle.grid import Grid
from gridpress.puzzle.shapes import Cells, HouseType
from publishing.settings.schedule import Slot


def as_printed(slot: Slot, clues: Grid, solution: Grid) -> tuple[Grid, Grid]:
    """A word's letters are in alphabetical order, so its digits are not those that are stored."""
    if not (slot.word or slot.prize):
        return clues, solution
    blank = slot.blank_grid()
    if solution.clash():  # It only stands in for an answer, while a layout is tried.
        return blank, blank.holding(solution.values)
    prize = _last_solved(clues, slot.prize) if slot.prize else ()
    clues, solution = (replace(grid, prize=prize) for grid in (clues, solution))
    if not slot.word:
        return clues, solution
    digits = [0, *(blank.alphabet.index(x) + 1 for x in spelling(slot.word[0], clues, solution))]
    values = (bytes(digits[value] for value in grid.values) for grid in (clues, solution))
    lettered = replace(clues, symbols=blank.symbols, has_word=True)
    return lettered.holding(next(values)), lettered.holding(next(values))


def spelling(word: str, clues: Grid, solution: Grid) -> tuple[str, ...]:
    """The letter for each digit. Of the rows and the diagonal, the emptiest spells the word."""
    kind = clues.constraints.kind
    lines = [house.cells for house in kind.plain_houses if house.type is HouseType.ROW]
    lines.append(tuple(kind.cell_at[step, step] for step in range(kind.digits)))
    whole = (line for line in lines if len({solution.values[x] for x in line}) == len(word))
    line = min(whole, key=lambda line: sum(clues.values[cell] > 0 for cell in line))
    letters = {solution.values[cell]: letter for cell, letter in zip(line, word, strict=True)}
    return tuple(letters[digit] for digit in sorted(letters))


@lru_cache(maxsize=256)
def _last_solved(clues: Grid, count: int) -> Cells:
    """In reading order. A reader cannot know them without solving nearly all the puzzle."""
    from gridpress.engine.solver import solver_for  # Slow to load.

    moves = solver_for(clues.constraints).moves(clues.values)
    order = [move.placement[0] for move in moves if move.placement]
    # The grader stops short of the hardest puzzles' last cells.
    order += (cell for cell, clue in enumerate(clues.values) if not clue and cell not in order)
    return tuple(sorted(order[-count:]))
