"""Options that several of the service's commands share."""

from typing import Annotated

import typer

from gridpress.puzzle.kinds import KINDS

MOST_WORKERS = 128

Kind = Annotated[
    str | None,
    typer.Option("--kind", metavar="KIND", help=f"{', '.join(KINDS)}. Default: classic."),
]
OwnWorkers = Annotated[
    int | None,
    typer.Option(
        "--workers",
        min=0,
        max=MOST_WORKERS,
        metavar="N",
        help="Workers to start for this command. Default: one a core, unless some are running.",
    ),
]
Workers = Annotated[
    int | None,
    typer.Option(
        "--workers",
        min=1,
        max=MOST_WORKERS,
        metavar="N",
        help="Jobs to run at once. Default: one a core.",
    ),
]
NoWait = Annotated[
    bool, typer.Option("--no-wait", help="Return at once, and leave the work queued.")
]
