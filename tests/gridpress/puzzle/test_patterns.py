import re

import pytest

import gridpress
from gridpress.puzzle.patterns import named_patterns, read_pattern
from tests import reference

HEART = named_patterns()["heart"]
ROWS = re.findall(".{9}", HEART)


def mask_of(puzzle):
    return re.sub(r"[^.]", "x", puzzle.puzzle)


@pytest.mark.parametrize("name", named_patterns())
def test_each_named_pattern_gives_edited_easy_and_medium_puzzles(name):
    for level in ("easy", "medium"):
        one, other = gridpress.generate(level, 2, seed=1, pattern=name, style="edited")
        assert (mask_of(one), one.level) == (named_patterns()[name], level)
        assert list(reference.solutions(one.puzzle)) == [one.solution] != [other.solution]
        assert gridpress.grade(one.puzzle) == one


@pytest.mark.parametrize(
    ("kind", "level", "clues"),
    [
        ("classic", "hard", 24),
        ("classic", "diabolical", 27),
        ("6x6", "easy", 12),
        ("x", "hard", 24),
    ],
)
def test_the_mask_of_a_real_puzzle_gives_others(kind, level, clues):
    (real,) = gridpress.generate(level, seed=1, kind=kind, clues=clues, symmetry="none")
    for puzzle in gridpress.generate(level, 3, seed=1, kind=kind, pattern=mask_of(real)):
        assert (mask_of(puzzle), puzzle.level) == (mask_of(real), level)
        assert list(reference.Rules.of(puzzle).solutions(puzzle.puzzle)) == [puzzle.solution]


@pytest.mark.parametrize(
    "drawing",
    [
        " Heart ",
        HEART.upper(),
        "/".join(ROWS),
        "\r\n\r\n".join(" ".join(row) for row in ROWS),
        "Our Valentine\n" + "\n".join(ROWS).replace("x", "#").replace(".", "-"),
        "\n".join(";".join(row).replace(".", "") for row in ROWS),
        "\n".join(",".join(row).replace("x", "1").replace(".", "0") for row in ROWS),
        "\n+---+---+---+\n".join(f"|{row[:3]}|{row[3:6]}|{row[6:]}|" for row in ROWS),
    ],
)
def test_a_drawing_is_read_however_it_is_typed(drawing):
    assert read_pattern(drawing) == "heart"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pattern": "hart"}, "unknown pattern 'hart'; choose from heart, star"),
        ({"pattern": "/etc/hostname"}, "unknown pattern"),
        ({"pattern": HEART[1:]}, "has 80 cells"),
        ({"pattern": "x" * 81}, "nothing to solve"),
        (
            {"pattern": "x" * 16 + "." * 65},
            "has 16 clues, and no classic puzzle with fewer than 17",
        ),
        ({"pattern": "." * 18 + HEART[18:]}, "rows 1 and 2 have no clue"),
        ({"pattern": "xxx.x.x.x" * 9}, "columns 4 and 6 have no clue"),
        ({"pattern": "x." * 6000}, "at most 10,000 characters"),
        ({"pattern": "heart", "kind": "6x6"}, "a 6x6 grid has 36"),
        ({"pattern": "heart", "kind": "killer"}, "killer puzzles cannot be made to a `pattern`"),
        ({"pattern": "heart", "symmetry": "rot180"}, "symmetry is mirror, not rot180"),
        ({"pattern": "heart", "clues": "24-28"}, "has 32 clues, not 24-28"),
        ({"pattern": HEART[:72] + "." * 9, "style": "edited"}, "the pattern has 0 in row 9"),
    ],
)
def test_a_pattern_that_cannot_work_is_refused_with_the_reason(options, message):
    with pytest.raises(gridpress.RequestError, match=message):
        gridpress.generate(**options)


def test_empty_rows_of_different_bands_are_allowed():
    mask = "." * 9 + "xx.x.xx.x" + "x.xx.x.xx" + "." * 9 + ".xx.xx.xx" + HEART[:36]
    assert mask_of(next(gridpress.generate("medium", seed=1, pattern=mask))) == mask
