"""The errors that Gridpress expects. Each message is written for the person who will read it.

A message names an option by its keyword, in backticks: "give `limit`". It names no flag, field or
command, as the command line, the API and the desk each word those for their own user.
"""

from collections.abc import Iterable
from typing import Self


class GridpressError(Exception):
    """The work could not be done, for the reason in the message."""

    def __init__(self, *arguments: object, _topic: str | None = None) -> None:
        super().__init__(*arguments)
        self._topic = _topic
        """What it is about, where a way in may have advice to add."""


class RequestError(GridpressError, ValueError):
    """An option is wrong, or the options ask for something that cannot exist."""

    @classmethod
    def unknown(cls, what: str, given: object, known: Iterable[str]) -> Self:
        return cls(f"unknown {what} {given!r}; choose from {', '.join(known)}")


class PuzzleError(GridpressError, ValueError):
    """The input is not a proper puzzle."""


class NoSolutionError(PuzzleError):
    """No grid fits the clues."""


class MultipleSolutionsError(PuzzleError):
    """More than one grid fits the clues. `solutions` has two of them."""

    def __init__(self, message: str, solutions: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.solutions = solutions


class SearchLimitError(PuzzleError):
    """The solver reached its limit of work before it could tell how many solutions there are."""


class ExhaustedError(GridpressError):
    """The search used up its attempts before it found every puzzle asked for."""
