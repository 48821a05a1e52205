"""Words the messages of the layers below for a terminal: flags, and the command to try next."""

import re
from functools import cache
from typing import Any

from typer.main import get_command

_ADVICE = {
    "batch": "`gridpress batch list` shows those there are",
    "token": "`gridpress token list` shows those there are",
    "publication": "`gridpress publication add` adds one",
    "slug": "`gridpress publication update` changes it",
    "unassigned": "`gridpress daily` and `gridpress proof` assign them",
    "stock": "`gridpress generate` makes more",
    "unfit": "`gridpress verify` checks all stored puzzles",
    "schema": "run `gridpress migrate`",
}
_OPTION = re.compile(r"`([a-z_]+)( [^`]+)?`")


def for_terminal(error: Exception) -> str:
    advice = _ADVICE.get(getattr(error, "_topic", ""))
    return with_flags(str(error)) + (f"; {advice}" if advice else "")


def with_flags(message: str) -> str:
    """An option's keyword, as in "give `dry_run`", becomes its flag: "give --dry-run"."""

    def flag(found: re.Match[str]) -> str:
        name = f"--{found[1].replace('_', '-')}"
        return name + (found[2] or "") if name in _flags() else found[0]

    return _OPTION.sub(flag, message)


@cache
def _flags() -> set[str]:
    from app.cli.main import cli

    commands: list[Any] = [get_command(cli)]
    for command in commands:
        commands += getattr(command, "commands", {}).values()
    return {flag for command in commands for option in command.params for flag in option.opts}
