import random
from itertools import pairwise

import pytest

from gridpress.errors import PuzzleError
from gridpress.puzzle.constraints import constraints_of
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.rules.figures import Tone
from gridpress.puzzle.rules.killer import CAGE_INSET
from publishing.pages.layout.figure import figure_of, tone_of


def encloses(loops, x, y):
    sides = (pair for loop in loops for pair in pairwise((*loop, loop[0])))
    return sum(a[0] > x and (a[1] > y) != (b[1] > y) for a, b in sides) % 2 == 1


def caged(cells):
    return constraints_of("killer", cages=[{"sum": sum(range(len(cells) + 1)), "cells": cells}])


def grown(seed):
    chance, neighbours = random.Random(seed), caged([0]).kind.neighbours
    cells = {chance.randrange(81)}
    while len(cells) < seed % 9 + 1:
        cells.update(chance.choice([pair for pair in neighbours if cells & set(pair)]))
    return sorted(cells)


def test_an_outline_holds_exactly_its_cage_and_has_the_sum_in_its_first_cell():
    ring, hook = [0, 1, 2, 9, 11, 18, 19, 20], [1, 2, 9, 11, 18, 19, 20]
    for cells in (ring, hook, *map(grown, range(90))):
        figure = figure_of(caged(cells))
        (cage,) = figure.cages
        assert [n for n, at in enumerate(figure.cells) if encloses(cage.loops, *at)] == cells
        row, column = divmod(cells[0], 9)
        assert cage.corner == pytest.approx((column + CAGE_INSET, row + CAGE_INSET))
        for path in cage.paths(0.3, 0.2):
            assert all(a[0] == b[0] or a[1] == b[1] for a, b in pairwise(path))
            offsets = [abs(value - round(value)) for point in path[1:-1] for value in point]
            assert offsets == pytest.approx([CAGE_INSET] * len(offsets))


def test_a_cage_in_pieces_is_not_drawn():
    with pytest.raises(PuzzleError, match=r"cage of 6 at r1c1 is in pieces: r2c3 is cut off"):
        figure_of(caged([0, 1, 11]))


def test_a_samurai_has_no_rule_in_its_gaps():
    figure = figure_of(constraints_of("samurai"))
    centres = [(x + 0.5, y + 0.5) for y in range(21) for x in range(21)]
    assert tuple(at for at in centres if encloses([figure.frame], *at)) == figure.cells
    length = sum(b[0] - a[0] + b[1] - a[1] for a, b in figure.thin + figure.heavy)
    assert length == len(constraints_of("samurai").kind.neighbours)
    assert all(a[0] % 3 == a[1] % 3 == 0 for a, _ in figure.heavy)


def test_a_sign_points_at_the_smaller_digit_from_a_gap_in_its_rule():
    constraints = Grid.blank("greater-than").constraints
    figure = figure_of(constraints)
    for mark, ((one, tip, other), *_) in zip(constraints.marks, figure.over, strict=True):
        assert tuple(9 * int(y) + int(x) for x, y in (one, tip)) == mark.cells
        x, y = ((one[axis] + other[axis]) / 4 + tip[axis] / 2 for axis in (0, 1))
        x, y = round(x, 6), round(y, 6)
        assert not any(a[0] <= x <= b[0] and a[1] <= y <= b[1] for a, b in figure.thin)


def test_dots_and_parities_stand_at_their_cells():
    dots = [{"mark": "black", "cells": [0, 9]}, {"mark": "white", "cells": [2, 3]}]
    figure = figure_of(constraints_of("kropki", marks=dots))
    assert [(x.centre, x.fill) for x in figure.over] == [
        ((3, 0.5), Tone.WHITE),
        ((0.5, 1), Tone.BLACK),
    ]
    parities = [{"mark": "odd", "cells": [1]}, {"mark": "even", "cells": [9]}]
    figure = figure_of(constraints_of("odd-even", marks=parities))
    assert [(x.centre, x.fill) for x in figure.under] == [
        ((0.5, 1.5), Tone.TINT),
        ((1.5, 0.5), None),
    ]


def test_grey_never_hides_black_and_only_a_sandwich_takes_room_outside():
    figure = figure_of(Grid.blank("arrow+thermo+x").constraints)
    assert [*dict.fromkeys(map(tone_of, figure.under))] == [Tone.GREY, None, Tone.BLACK]
    assert (len(figure.shaded), figure.span) == (17, 9)
    assert figure_of(Grid.blank("xv").constraints).span == 9
    figure = figure_of(Grid.blank("sandwich").constraints)
    assert (len(figure.labels), figure.after) == (18, 0) and 0.7 < figure.before < 1
