import random

import pytest

import gridpress
from gridpress.puzzle.kinds import KINDS
from tests.reference import DIGITS, SAMURAI_GRIDS, SAMURAI_PLACES


@pytest.mark.parametrize("level", KINDS["samurai"].clues)
def test_no_grid_of_a_samurai_can_be_solved_alone(level):
    for puzzle in gridpress.generate(level, 5, seed=1, kind="samurai"):
        grids = ["".join(puzzle.puzzle[cell] for cell in cells) for cells in SAMURAI_GRIDS]
        assert list(map(gridpress.count_solutions, grids)) == [2] * 5


def test_a_fingerprint_sees_through_turns_and_any_relabelling():
    chance = random.Random(1)
    for puzzle in gridpress.generate("easy", 2, seed=1, kind="samurai", symmetry="none"):
        at = dict(zip(SAMURAI_PLACES, puzzle.puzzle, strict=True))
        for step in range(8):
            at = {(c, r) if step % 2 else (20 - r, c): clue for (r, c), clue in at.items()}
            labels = str.maketrans(DIGITS, "".join(chance.sample(DIGITS, 9)))
            grid = "".join(at[place] for place in SAMURAI_PLACES).translate(labels)
            assert gridpress.fingerprint(grid) == puzzle.fingerprint


def test_a_clash_names_its_grid():
    with pytest.raises(gridpress.NoSolutionError, match="row 1 of the top right grid"):
        gridpress.solve("." * 9 + "1" + "." * 7 + "1" + "." * 351)
