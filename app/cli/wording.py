"""Words the messages of the layers below for a terminal: flags, and the command to try next."""

import re
from typing import Any

from gridpress.errors import Problem, as_key

_ADVICE = {
    "no_batch": "`gridpress batch list` shows those there are",
    "no_token": "`gridpress token list` shows those there are",
    "no_publication": "`gridpress publication add` adds one",
    "slug_taken": "`gridpress publication update` changes it",
    "unassigned": "`gridpress daily` and `gridpress proof` assign them",
    "short_claim": "`gridpress generate` makes more",
    "unfit": "`gridpress verify` checks all stored puzzles",
    "on_hold": "`gridpress resume` ends the hold",
    "old_schema": "run `gridpress migrate`",
}
_flags: set[str] = set()
_OPTION = re.compile(r"`([a-z_]+)( [^`]+)?`")


def for_terminal(*problems: Problem) -> str:
    lines = ((with_flags(each.line(_flag)), _ADVICE.get(each.code)) for each in problems)
    return "\n".join("; ".join(filter(None, line)) for line in lines)


def speak_for(command: Any) -> None:
    """Options are worded as the flags of this command. Any other is a key of some file."""
    commands = [command]
    for each in commands:
        commands += getattr(each, "commands", {}).values()
    _flags.clear()
    _flags.update(flag for each in commands for option in each.params for flag in option.opts)


def _flag(option: str) -> str:
    flag = f"--{option.replace('_', '-')}"
    return flag if flag in _flags else as_key(option)


def with_flags(message: str) -> str:
    """An option's keyword, as in "give `dry_run`", becomes its flag: "give --dry-run"."""

    def flag(found: re.Match[str]) -> str:
        name = f"--{found[1].replace('_', '-')}"
        return name + (found[2] or "") if name in _flags else found[0]

    return _OPTION.sub(flag, message)
