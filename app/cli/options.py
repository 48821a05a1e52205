"""Options that several of the service's commands share."""

from typing import Annotated, Any

import typer

from gridpress.puzzle.kinds import KINDS

MOST_WORKERS = 128


def option(metavar: str, text: str, *names: str, **limits: Any) -> Any:
    """The text names the default, where one is worth naming."""
    return typer.Option(*names, metavar=metavar, help=text, show_default=False, **limits)


_OWN = "Workers to start for this command. Default: one a core, unless some are running."

Kind = Annotated[str | None, option("KIND", f"{', '.join(KINDS)}. Default: classic.", "--kind")]
OwnWorkers = Annotated[int | None, option("N", _OWN, "--workers", min=0, max=MOST_WORKERS)]
Workers = Annotated[
    int | None,
    option("N", "Jobs to run at once. Default: one a core.", "--workers", min=1, max=MOST_WORKERS),
]
NoWait = Annotated[
    bool, typer.Option("--no-wait", help="Return at once, and leave the work queued.")
]
