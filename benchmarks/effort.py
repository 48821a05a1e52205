"""Fits a killer's effort to the order of published books, and checks a samurai's against labels.

Both files are JSON Lines of records. A killer's has its `volume`, and `book`, which rises with
difficulty within that. A samurai's has a `label`.
"""

import argparse
import json
import statistics
from pathlib import Path

import numpy as np

import gridpress
from benchmarks.minutes import rank_correlation
from gridpress.puzzle.difficulty import KILLER_WEIGHTS, killer_features
from gridpress.puzzle.kinds import KINDS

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
    books, volumes = (np.array([row[name] for row in rows]) for name in ("book", "volume"))
    terms = np.array([killer_features(KINDS["killer"], p.techniques, p.cages) for p in puzzles])
    terms, fixed = terms[:, :-1], KILLER_WEIGHTS[-1] * terms[:, -1]
    own_levels = volumes[:, None] == np.unique(volumes)

    def fitted(chosen: np.ndarray) -> np.ndarray:
        weights = np.linalg.lstsq(np.c_[terms, own_levels][chosen], (books - fixed)[chosen])[0]
        return weights[: terms.shape[1]]

    efforts, scores = np.array([each.effort for each in puzzles]), []
    for volume, held in enumerate(own_levels.T, 1):
        scores.append(rank_correlation((terms @ fitted(~held) + fixed)[held], books[held]))
        shipped = rank_correlation(efforts[held], books[held])
        print(f"volume {volume}: {scores[-1]:.3f} fitted on the others, {shipped:.3f} as shipped")
    print(f"mean rank correlation: {statistics.mean(scores):.3f}")
    print(f"fitted on all: {fitted(volumes > 0).round(2).tolist()}; shipped: {KILLER_WEIGHTS}")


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
