"""`gridpress generate`."""

from typing import Annotated

import typer

from app.cli.database import database
from app.cli.options import Kind, NoWait, OwnWorkers, option
from app.cli.output import JsonFlag
from gridpress.grading.levels import LEVELS
from gridpress.puzzle.symmetry import SYMMETRIES

commands = typer.Typer()


_LEVELS = ", ".join(level.name for level in LEVELS)


@commands.command()
def generate(
    level: Annotated[str | None, option("NAME", f"{_LEVELS}. Default: medium.")] = None,
    count: Annotated[int | None, option("N", "How many puzzles. Default: 1.")] = None,
    mix: Annotated[str | None, option("LEVEL=N,...", "Several levels: easy=500,hard=200.")] = None,
    kind: Kind = None,
    symmetry: Annotated[
        str | None, option("NAME", f"{', '.join(SYMMETRIES)}. Default: rot180.")
    ] = None,
    clues: Annotated[str | None, option("RANGE", "How many clues: 30, or 28-32.")] = None,
    rating: Annotated[str | None, option("RANGE", "A band of ratings: 3.0-3.4.")] = None,
    needs: Annotated[str | None, option("TECHNIQUE", "One that the solve uses: x-wing.")] = None,
    minutes: Annotated[str | None, option("RANGE", "Estimated time to solve: 8-12.")] = None,
    seed: Annotated[int | None, option("N", "The same seed gives the same puzzles.")] = None,
    priority: Annotated[int, option("N", "From -100 to 100; higher goes first. Default: 0.")] = 0,
    workers: OwnWorkers = None,
    no_wait: NoWait = False,
    as_json: JsonFlag = False,
) -> None:
    """Generate graded puzzles into the stock."""
    from app.actions.submitting import read_order, submit_order

    order = read_order(
        count, mix, level=level, kind=kind, symmetry=symmetry, clues=clues, rating=rating,
        needs=needs, minutes=minutes,
    )  # fmt: skip

    from app.cli.watching import see_through
    from models.pipeline.batches import check_submission

    for _, wanted in order:
        check_submission(wanted, seed, priority)
    with database() as servers:
        if not no_wait:
            servers.need_broker()
        batches, _ = submit_order(servers.engine, order, seed, priority)
        see_through(servers, batches, workers, no_wait=no_wait, as_json=as_json)
