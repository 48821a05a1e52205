"""The options of a search for puzzles, which the API and the desk share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from app.web.options import with_options
from gridpress.generating.options import OPTIONS
from models.stock.selection import Selection

Cursor = Annotated[
    str | None, Field(pattern=r"^[0-9]{1,15}$", description="The last page's `next_cursor`.")
]


@with_options(as_text=True)
class Filters(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=2000)

    batch: int | None = Field(None, ge=1, lt=2**31)
    fingerprint: str | None = Field(None, pattern="^[0-9a-fA-F]{32}$")
    all: bool = Field(False, description="Include used puzzles.")
    cursor: Cursor = None

    @property
    def after(self) -> int:
        return int(self.cursor or 0)

    def search(self) -> Selection:
        chosen = self.model_dump(include={*OPTIONS, "batch", "fingerprint"})
        return Selection.parse(**chosen, include_used=self.all)
