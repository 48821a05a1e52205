"""`gridpress readers`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from app.cli.database import calling
from app.cli.options import Slug, option
from app.cli.output import JsonFlag, show, show_json, show_table, tell

if TYPE_CHECKING:
    from app.actions.readers import Figures

_HEADINGS = "kind", "level", "starts", "solves", "finished", "median", "estimate"


def readers(
    slug: Slug,
    month: Annotated[str | None, option("YYYY-MM", "Default: the present month.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show how many readers played each puzzle, and how long they took."""
    from app.actions.readers import readership

    with calling() as call:
        found = readership(call, slug, month)
    if not (found.publication.public and found.publication.player.count):
        tell("Plays are counted only in a public paper, unless its [player] has count = false.")
    if not found.puzzles:
        tell(f"No issue of {found.month:%Y-%m} is out.")
    elif as_json:
        for each in found.puzzles:
            show_json({"date": each.date, "slot": each.slot} | asdict(each))
    else:
        rows = (
            [str(x.date), x.slot, *_row(x), x.verdict and f"much {x.verdict} than its level"]
            for x in found.puzzles
        )
        show_table(["date", "slot", *_HEADINGS, ""], rows)
        show()
        show_table(_HEADINGS, map(_row, found.levels))
        if found.pace:
            show(f"\nIts readers take {found.pace:g} times our estimate.")


def _row(figures: "Figures") -> list[object]:
    from app.actions.readers import clock

    share = None if figures.finished is None else f"{figures.finished:.0%}"
    times = map(clock, (figures.median_seconds, figures.estimate_seconds))
    return [figures.kind, figures.level, figures.starts, figures.solves, share, *times]
