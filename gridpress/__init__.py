"""Solve, grade and generate Sudoku puzzles. What this module exports is the Python API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gridpress.errors import (
    ExhaustedError,
    GridpressError,
    MultipleSolutionsError,
    NoSolutionError,
    PuzzleError,
    RequestError,
    SearchLimitError,
)
from gridpress.puzzle.record import Puzzle

__all__ = [
    "Candidate",
    "ExhaustedError",
    "GridpressError",
    "Hint",
    "MultipleSolutionsError",
    "NoSolutionError",
    "Puzzle",
    "PuzzleError",
    "RequestError",
    "SearchLimitError",
    "Step",
    "count_solutions",
    "explain",
    "fingerprint",
    "generate",
    "grade",
    "hint",
    "solve",
]

# Numba takes half a second to import, so whatever needs it is imported at its first use.
if TYPE_CHECKING:
    from gridpress.api import count_solutions, explain, fingerprint, grade, hint, solve
    from gridpress.generating.generate import generate
    from gridpress.grading.hints import Hint
    from gridpress.grading.steps import Candidate, Step
else:

    def __getattr__(name: str) -> Any:
        if name in __all__:
            for module in ("api", "generating.generate", "grading.hints", "grading.steps"):
                if found := vars(import_module(f"gridpress.{module}")).get(name):
                    return globals().setdefault(name, found)
        raise AttributeError(f"module 'gridpress' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
