"""The options of a search for puzzles, which the API and the desk share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from gridpress.generating.ranges import parse_range
from gridpress.grading.techniques import technique_named
from models.stock.puzzles import Selection
from models.stock.search import Criteria

Cursor = Annotated[
    str | None, Field(pattern=r"^[0-9]{1,15}$", description="The last page's `next_cursor`.")
]


class Filters(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=100)

    level: str | None = Field(None, examples=["hard"])
    kind: str | None = Field(None, examples=["classic"])
    symmetry: str | None = Field(None, examples=["rot180"])
    minutes: str | None = Field(None, description="A number or a range.", examples=["8-12"])
    rating: str | None = Field(None, description="A number or a range.", examples=["3.0-3.4"])
    clues: str | None = Field(None, description="A number or a range.", examples=["28-32"])
    needs: str | None = Field(None, description="A technique of the solve.", examples=["x-wing"])
    batch: int | None = Field(None, ge=1, lt=2**31)
    fingerprint: str | None = Field(None, pattern="^[0-9a-fA-F]{32}$")
    all: bool = Field(False, description="Include used puzzles.")
    cursor: Cursor = None

    @property
    def after(self) -> int:
        return int(self.cursor or 0)

    def search(self) -> Criteria:
        shelves = self.model_dump(include={"level", "kind", "symmetry", "minutes", "batch"})
        return Criteria(
            Selection.parse(**shelves, include_used=self.all),
            rating=None if self.rating is None else parse_range(self.rating, "rating"),
            clues=None if self.clues is None else parse_range(self.clues, "clues"),
            needs=None if self.needs is None else technique_named(self.needs).label,
            fingerprint=None if self.fingerprint is None else bytes.fromhex(self.fingerprint),
        )
