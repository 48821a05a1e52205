"""The fields in which a puzzle is written in TOML or JSON. Only those who read such import it."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, Strict

from gridpress.puzzle.grid import Grid

CAGES = 'For a killer: `[{"sum": 11, "cells": [0, 9]}]`. Cells count from 0, row by row.'
MARKS = 'For a rule with marks: `[{"mark": "thermo", "cells": [20, 21, 12]}]`.'


def _is_unset(value: object) -> bool:
    return value is None


class WrittenPuzzle(BaseModel):
    puzzle: str = Field(description="Row by row, with `.` or `0` for a blank.")
    kind: str | None = Field(None, description="By default, the plain kind of that size.")
    regions: str | None = Field(None, description="For a jigsaw, one character per cell.")
    # Not strict, so that a JSON array will do.
    symbols: str | Annotated[tuple[str, ...], Strict(False)] | None = Field(None, max_length=100)
    cages: list[dict[str, Any]] | None = Field(None, description=CAGES, exclude_if=_is_unset)
    marks: list[dict[str, Any]] | None = Field(None, description=MARKS, exclude_if=_is_unset)

    def grid(self) -> Grid:
        return Grid.read(**self.model_dump(include=set(WrittenPuzzle.model_fields)))
