import pytest

import gridpress
from publishing.pages.worksheets import puzzle_picture
from tests.newsroom import OLD_JIGSAW, OLD_PUZZLE
from tests.pictures import ink_box, rasterise, read_grid


@pytest.mark.parametrize("extension", ["png", "svg"])
def test_the_picture_is_the_grid_and_its_clues(tmp_path, extension):
    path = tmp_path / f"puzzle.{extension}"
    path.write_bytes(puzzle_picture(gridpress.grade(OLD_PUZZLE), extension))
    ink = rasterise(path)
    top, bottom, left, right = ink_box(ink)
    assert read_grid(ink[top:bottom, left:right]) == OLD_PUZZLE


def test_a_jigsaw_in_letters(tmp_path):
    path = tmp_path / "puzzle.png"
    puzzle = gridpress.grade(OLD_JIGSAW["puzzle"], regions=OLD_JIGSAW["regions"])
    path.write_bytes(puzzle_picture(puzzle, "png", "ABCDEFGHK"))
    ink = rasterise(path)
    top, bottom, left, right = ink_box(ink)
    letters = puzzle.puzzle.translate(str.maketrans("123456789", "ABCDEFGHK"))
    assert read_grid(ink[top:bottom, left:right], alphabet="ABCDEFGHK") == letters
