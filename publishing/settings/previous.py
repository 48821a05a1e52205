"""The puzzles that a paper printed before it came to Gridpress, whose answers it still owes."""

from functools import lru_cache
from typing import Annotated

from pydantic import BeforeValidator, model_validator

import gridpress
from gridpress.puzzle.grid import Notation
from gridpress.puzzle.record import Puzzle
from publishing.pages.layout.grid import Grid
from publishing.settings.keys import Keys, KindName, choice_of_symbols


class Previous(Keys):
    """A puzzle from the former supplier, written in the symbols that it was printed with."""

    puzzle: str
    kind: KindName | None = None
    regions: str | None = None
    symbols: Annotated[str | tuple[str, ...], BeforeValidator(choice_of_symbols)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_puzzle_alone(cls, value: object) -> object:
        return value if isinstance(value, dict) else {"puzzle": value}

    @property
    def notation(self) -> Notation:
        return Notation.of(self.puzzle, self.kind, self.regions, self.symbols)

    def blank_grid(self) -> Grid:
        notation = self.notation
        return Grid(notation.geometry.kind, symbols=notation.symbols if self.symbols else None)

    def graded(self) -> Puzzle:
        return _graded(self)


@lru_cache(maxsize=256)
def _graded(previous: Previous) -> Puzzle:
    kind, regions, symbols = previous.kind, previous.regions, previous.symbols
    return gridpress.grade(previous.puzzle, kind=kind, regions=regions, symbols=symbols)
