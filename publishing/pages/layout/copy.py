"""Copy: what a paper's page says, before it is laid out."""

from dataclasses import dataclass

from gridpress.puzzle.grid import Grid


@dataclass(frozen=True, slots=True)
class Answer:
    caption: str
    grid: Grid


@dataclass(frozen=True, slots=True)
class Copy:
    """All that goes with one puzzle. A part that is empty is left out."""

    name: str = ""
    title: str = ""
    kind_name: str = ""
    """What tells it from other puzzles on its page, which may share the paper's own title."""
    number: str = ""
    dates: tuple[str, ...] = ()
    """Ways to write the date, longest first. The first that fits is set."""
    level_name: str = ""
    level: str = ""
    """The level that the stars show."""
    grid: Grid | None = None
    rules: str = ""
    rules_heading: str = ""
    tips: tuple[str, ...] = ()
    """Set after the rules, as far as there is room."""
    notes_heading: str = ""
    """For ruled lines in any room that is left."""
    shading_key: str = ""
    """For plain text, which marks shaded cells in another way."""
    credit: str = ""
