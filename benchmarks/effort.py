"""Fits a killer's effort to the order of published books, and checks a samurai's against labels.

Both files are JSON Lines of records. A killer's has `book`, which rises with difficulty, and a
samurai's has a `label`. Row N belongs to fold N mod 5.
"""

import argparse
import json
import statistics
from pathlib import Path

import numpy as np

import gridpress
from benchmarks.minutes import FOLDS, rank_correlation
from gridpress.puzzle.difficulty import KILLER_WEIGHTS, killer_features
from gridpress.puzzle.rules.killer import combinations_of

LABELS = ("easy", "medium", "hard", "evil")


def graded(path: Path) -> tuple[list[dict], list[gridpress.Puzzle]]:
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    puzzles = [gridpress.grade(r["puzzle"], kind=r["kind"], cages=r.get("cages")) for r in rows]
    right = sum(p.solution == row["solution"] for p, row in zip(puzzles, rows, strict=True))
    exact = sum(puzzle.rating_exact for puzzle in puzzles)
    print(
        f"{path.name}: {len(rows):,} puzzles, {right:,} solved as given, {exact:,} by logic alone"
    )
    return rows, puzzles


def killers(path: Path) -> None:
    rows, puzzles = graded(path)
    books = np.array([row["book"] for row in rows], float)
    terms = np.array([(1, *killer_features(each.techniques, each.cages)) for each in puzzles])
    terms, fixed = terms[:, :-1], KILLER_WEIGHTS[-1] * terms[:, -1]
    fold, predicted = np.arange(len(rows)) % FOLDS, fixed.copy()
    for held in range(FOLDS):
        weights = np.linalg.lstsq(terms[fold != held], (books - fixed)[fold != held])[0]
        predicted[fold == held] += terms[fold == held] @ weights
    fitted = tuple(np.linalg.lstsq(terms, books - fixed)[0][1:].round(2).tolist())
    print(f"fitted on all rows: {fitted}; shipped: {KILLER_WEIGHTS}")
    print(f"rank correlation, five-fold: {rank_correlation(predicted, books):.3f}")
    print(f"as shipped: {rank_correlation([each.effort for each in puzzles], books):.3f}")
    ways = [[len(combinations_of(len(c["cells"]), c["sum"])) for c in p.cages] for p in puzzles]
    print(f"cages with one combination: {rank_correlation([-w.count(1) for w in ways], books):.3f}")


def samurais(path: Path) -> None:
    rows, puzzles = graded(path)
    labels, efforts = [LABELS.index(row["label"]) for row in rows], [p.effort for p in puzzles]
    print(f"rank correlation: {rank_correlation(efforts, labels):.3f}")
    for number, label in enumerate(LABELS):
        own = [effort for effort, each in zip(efforts, labels, strict=True) if each == number]
        print(f"{label}: median effort {statistics.median(own):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("killers", type=Path)
    parser.add_argument("samurais", type=Path)
    arguments = parser.parse_args()
    killers(arguments.killers)
    samurais(arguments.samurais)


if __name__ == "__main__":
    main()
