"""The entry point: gathers the commands, and turns every expected failure into one line."""

import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from app.cli import backups, batches, examine, people, publishing, puzzles, service, stock, upkeep
from app.cli.output import for_terminal, show, speak_for, tell
from gridpress import compiling
from gridpress.errors import GridpressError, RequestError
from models.failures import explain_failure

FAILED = 1
WRONG_CALL = 2
INTERRUPTED = 128 + signal.SIGINT
READER_GONE = 128 + signal.SIGPIPE
COMPILING = "Compiling part of the engine for this machine. Each part is compiled only once."


class _Commands(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            speak_for(command)
        return name, command, rest

    def invoke(self, ctx: Any) -> None:
        try:
            try:
                super().invoke(ctx)
            finally:
                # A full disk or a closed pipe may only show when the last lines are written.
                sys.stdout.flush()
        except BrokenPipeError:
            _exit(READER_GONE)
        except KeyboardInterrupt:
            _exit(INTERRUPTED, "interrupted")
        except GridpressError as error:
            status = WRONG_CALL if isinstance(error, RequestError) else FAILED
            _exit(status, for_terminal(*error.problems))
        except Exception as error:
            if (reason := explain_failure(error)) is None:
                raise
            _exit(FAILED, reason)


def _exit(code: int, reason: str | None = None) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes once more as it exits, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if reason:
        tell(f"gridpress: {reason}")
    raise typer.Exit(code)


cli = typer.Typer(
    name="gridpress",
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show(f"gridpress {version('gridpress')}")
        raise typer.Exit


@cli.callback()
def _before_every_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Graded Sudoku puzzles, from generator to printed page."""


cli.add_typer(batches.commands)
cli.add_typer(stock.commands)
cli.add_typer(puzzles.puzzle, name="puzzle")
cli.add_typer(examine.commands)
cli.add_typer(publishing.commands)
cli.add_typer(service.commands)
cli.add_typer(upkeep.token, name="token")
cli.add_typer(people.user, name="user")
cli.add_typer(people.commands)
cli.add_typer(upkeep.commands)
cli.add_typer(backups.commands)


def _say_compiling() -> None:
    log = logging.getLogger(__name__)
    if log.isEnabledFor(logging.INFO):
        log.info("compiling the engine")
    else:
        tell(COMPILING)


def main() -> None:
    # A command told to stop cleans up just as it does after Ctrl-C.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Else a process pool's children would begin by importing from the working folder.
    os.environ["PYTHONSAFEPATH"] = "1"
    # Only the commands that run the service keep a log; the others speak for themselves.
    logging.getLogger().addHandler(logging.NullHandler())
    compiling.on_compile(_say_compiling)
    # Imports make many objects and little garbage. Searching them, again and again and once more
    # on the way out, would take a quarter of a short command's time.
    gc.set_threshold(200_000)
    try:
        cli(prog_name="gridpress")
    except SystemExit as end:
        if compiling.is_left_running() and isinstance(end.code, int):
            # All is cleared up and written. Python would now wait for a kernel that nobody wants.
            os._exit(end.code)
        raise
    finally:
        gc.freeze()
