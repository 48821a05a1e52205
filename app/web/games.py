"""One puzzle in the player: its page, and the answers to Check and Hint.

The page never holds the solution, so what a publication turns off is really off.
"""

from dataclasses import dataclass
from typing import Any, Literal, Self

from fastapi import Request, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException

from app.actions.practice import LEVELS_BY_KIND, Practice
from app.web.boards import board_of, identity_of
from app.web.pages import page
from app.web.steps import hint_data
from gridpress.errors import RequestError
from gridpress.grading.hints import next_hint
from gridpress.puzzle.grid import Grid, to_values
from gridpress.puzzle.record import Puzzle
from models.refusals import ConflictError
from publishing.settings.publication import Publication

Aid = Literal["check", "hint"]


class Position(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    puzzle: str = Field(max_length=512, description="The identity of what the reader has open.")
    entries: list[int] = Field(max_length=512, description="A digit for each cell, or 0.")


@dataclass(frozen=True, slots=True)
class Game:
    house_style: Publication
    """Gives the language, the names of levels, and which aids are on."""
    clues: Grid
    solution: bytes
    level: str

    @classmethod
    def of(cls, house_style: Publication, puzzle: Puzzle) -> Self:
        return cls(house_style, Grid.of(puzzle), to_values(puzzle.solution), puzzle.level)

    def page(self, request: Request, template: str, **values: Any) -> Response:
        style = self.house_style
        return page(
            request,
            template,
            publication=style,
            words=style.captions.player,
            board=board_of(self.clues),
            title=style.title_for(self.clues),
            rules=style.rules_for(self.clues),
            level=self.level,
            next_practice=Practice.like(self.clues.kind, self.level),
            practice_levels=LEVELS_BY_KIND,
            **values,
        )

    def give(self, aid: Aid, position: Position) -> dict[str, Any]:
        player = self.house_style.player
        if not (player.check if aid == "check" else player.hints):
            raise HTTPException(403, f"this publication has turned {aid}s off")
        filled, solution = self._filled(position), self.solution
        wrong = [cell for cell, digit in enumerate(filled) if digit not in (0, solution[cell])]
        if aid == "check":
            return {"wrong": wrong}
        # One mistake is all that a hint shows, as the paper may have turned Check off.
        hint = None if wrong else next_hint(self.clues, filled, self.house_style.language)
        return {"wrong": wrong[:1], "hint": hint and hint_data(self.clues.constraints, hint)}

    def _filled(self, position: Position) -> bytes:
        if position.puzzle != identity_of(self.clues):
            raise ConflictError("this puzzle has been replaced; load the page again")
        clues, size = self.clues.values, self.clues.constraints.digits
        entries = position.entries
        if len(entries) != len(clues) or not all(0 <= digit <= size for digit in entries):
            raise RequestError(f"entries: give {len(clues)} numbers from 0 to {size}")
        return bytes(clue or entry for clue, entry in zip(clues, entries, strict=True))
