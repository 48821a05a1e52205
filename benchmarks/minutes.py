"""Fits the estimate of solving time to human times, and cross-validates it.

The CSV needs the columns `puzzle` and `mean_seconds`. Row N belongs to fold N mod 5.
"""

import argparse
import csv
import statistics
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

import gridpress
from gridpress.engine.solver import solver_for
from gridpress.puzzle.constraints import constraints_of
from gridpress.puzzle.difficulty import COEFFICIENTS, estimate
from gridpress.puzzle.grid import to_values
from gridpress.puzzle.ratings import LEVELS

FOLDS = 5


def measures(puzzle: gridpress.Puzzle) -> tuple[float, float]:
    clues, solution = (to_values(text) for text in (puzzle.puzzle, puzzle.solution))
    return puzzle.rating, solver_for(constraints_of("classic")).effort(clues, solution)


def fit(terms: NDArray[np.float64], minutes: NDArray[np.float64]) -> tuple[float, ...]:
    solved = np.linalg.lstsq(terms, np.log(minutes))[0]
    return tuple(round(float(coefficient), 4) for coefficient in solved)


def rank_correlation(one: ArrayLike, other: ArrayLike) -> float:
    def ranks(values: ArrayLike) -> NDArray[np.float64]:
        _, index, ties = np.unique(values, return_inverse=True, return_counts=True)
        return (np.cumsum(ties) - (ties - 1) / 2)[index]

    return float(np.corrcoef(ranks(one), ranks(other))[0, 1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path)
    with parser.parse_args().times.open(newline="") as file:
        rows = list(csv.DictReader(file))
    puzzles = [gridpress.grade(row["puzzle"]) for row in rows]
    measured = [measures(puzzle) for puzzle in puzzles]
    terms = np.array([(1, np.log(rating), np.log1p(effort)) for rating, effort in measured])
    minutes = np.array([float(row["mean_seconds"]) / 60 for row in rows])

    fold = np.arange(len(rows)) % FOLDS
    fits = [fit(terms[fold != held], minutes[fold != held]) for held in range(FOLDS)]
    predicted = [estimate(*each, fits[row % FOLDS]) for row, each in enumerate(measured)]

    print(f"fitted on all {len(rows):,} rows: {fit(terms, minutes)}; shipped: {COEFFICIENTS}")
    print(f"rank correlation, five-fold: {rank_correlation(predicted, minutes):.3f}")
    print(f"rating alone: {rank_correlation([each.rating for each in puzzles], minutes):.3f}")
    print(f"median error: {np.median(np.abs(predicted / minutes - 1)):.0%}")
    clues = [puzzle.clues for puzzle in puzzles]
    print(f"clues in the file: {min(clues)} to {max(clues)}")
    print("\nlevel       rows in the file  median minutes of 500 generated")
    for level in LEVELS:
        made = gridpress.generate(level.name, 500, seed=1)
        median = statistics.median(puzzle.minutes or 0 for puzzle in made)
        print(f"{level.name:11} {sum(p.level == level.name for p in puzzles):16} {median:8.1f}")


if __name__ == "__main__":
    main()
