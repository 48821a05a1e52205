"""The puzzles that a paper printed before it came to Gridpress, whose answers it still owes."""

from functools import lru_cache
from typing import Self

from pydantic import field_validator, model_validator

from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.written import WrittenPuzzle
from publishing.settings.keys import Keys
from publishing.settings.values import check_symbols, choice_of_symbols


class Previous(Keys, WrittenPuzzle):
    """A puzzle from the former supplier, written in the symbols that it was printed with."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_puzzle_alone(cls, value: object) -> object:
        return value if isinstance(value, dict) else {"puzzle": value}

    _kind = field_validator("kind")(lambda name: name if name is None else kind_named(name).name)
    _symbols = field_validator("symbols", mode="before")(
        lambda choice: choice if choice is None else choice_of_symbols(choice)
    )

    def spelled_out(self) -> Self:
        """With nothing left to defaults or to typing, as it is stored."""
        check_symbols(grid := self.grid())
        plain = {"puzzle": grid.text, "kind": grid.kind, "symbols": grid.symbols}
        return self.model_copy(update=plain | grid.constraints.own_fields())

    def blank_grid(self) -> Grid:
        grid = self.grid()
        return Grid.blank(grid.kind).in_symbols(grid.symbols)

    def graded(self) -> Puzzle:
        return _graded(self.grid())


@lru_cache(maxsize=256)
def _graded(grid: Grid) -> Puzzle:
    from gridpress.grading.grade import grade_grid  # Slow to load.

    return grade_grid(grid)
