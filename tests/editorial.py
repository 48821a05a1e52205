"""Checks the editorial rules on a classic puzzle. It shares no code with the engine.

It finds by itself where the techniques below a level stall, and for easy, medium and hard whether
a step of the level can leave them to stall again. It knows no technique above hard, so for a
diabolical puzzle it relies on the published steps.
"""

from collections import Counter
from itertools import combinations

from tests.reference import BOXES, COLUMNS, DIGITS, HOUSES, PEERS, ROWS

FLOORS = {"beginner": 1, "easy": 1.3, "medium": 1.6, "hard": 2.6, "expert": 4.1, "diabolical": 6.3}
CROSSINGS = [(box, line) for box in BOXES for line in ROWS + COLUMNS if set(box) & set(line)]

# The marks are the digits that each blank may hold, by cell. A step is a placement or None, and
# the candidates that it strikes.


def marks_of(grid):
    blanks = (cell for cell in range(81) if grid[cell] == ".")
    return {cell: set(DIGITS) - {grid[peer] for peer in PEERS[cell]} for cell in blanks}


def after(marks, step):
    placed, struck = step
    if placed:
        struck = [(peer, placed[1]) for peer in PEERS[placed[0]]]
    marks = {cell: left for cell, left in marks.items() if not placed or cell != placed[0]}
    for cell, digit in struck:
        if digit in marks.get(cell, ()):
            marks[cell] = marks[cell] - {digit}
    return marks


def places(marks, house):
    found = {}
    for cell in house:
        for digit in marks.get(cell, ()):
            found.setdefault(digit, set()).add(cell)
    return found


def hidden_singles(marks, houses=HOUSES):
    for house in houses:
        yield from (
            ((*at, digit), ()) for digit, at in places(marks, house).items() if len(at) == 1
        )


def beginner_steps(marks):
    yield from hidden_singles(marks, BOXES)
    yield from hidden_singles(marks, [h for h in HOUSES if sum(c in marks for c in h) == 1])


def confined(marks, pairs):
    """A digit of one house that lies within another is struck from the rest of that."""
    for house, other in pairs:
        for digit, at in places(marks, house).items():
            rest = (cell for cell in other if cell not in house and digit in marks.get(cell, ()))
            if at <= set(other) and (struck := [(cell, digit) for cell in rest]):
                yield None, struck


def covered(sets, sizes):
    """So many keys whose sets together have just so many members."""
    for size in sizes:
        for keys in combinations([key for key in sets if len(sets[key]) <= size], size):
            if len(members := set().union(*map(sets.get, keys))) == size:
                yield keys, members


def hidden_sets(marks, house):
    for digits, cells in covered(places(marks, house), (2, 3)):
        if struck := [(cell, digit) for cell in cells for digit in marks[cell] - set(digits)]:
            yield None, struck


def medium_steps(marks):
    yield from (((cell, *left), ()) for cell, left in marks.items() if len(left) == 1)
    for house in HOUSES:
        for step in hidden_sets(marks, house):
            yield from hidden_singles(after(marks, step), [house])
    for step in confined(marks, CROSSINGS):
        yield from hidden_singles(after(marks, step), BOXES)


def hard_steps(marks):
    yield from confined(marks, CROSSINGS + [pair[::-1] for pair in CROSSINGS])
    for house in HOUSES:
        yield from hidden_sets(marks, house)
        blanks = {cell: marks[cell] for cell in house if cell in marks}
        for cells, digits in covered(blanks, (2, 3)):
            if struck := [(c, d) for c in blanks.keys() - cells for d in blanks[c] & digits]:
                yield None, struck
    for lines in (ROWS, COLUMNS):
        for digit in DIGITS:
            at = [{n for n, c in enumerate(line) if digit in marks.get(c, ())} for line in lines]
            for own, across in covered({n: each for n, each in enumerate(at) if each}, (2, 3)):
                others = (n for n in range(9) if n not in own)
                if struck := [(lines[n][k], digit) for n in others for k in at[n] & across]:
                    yield None, struck


STEPS = [beginner_steps, hidden_singles, medium_steps, hard_steps]


def stalled(marks, finders):
    while marks and (step := next((s for find in finders for s in find(marks)), None)):
        marks = after(marks, step)
    return marks


def broken_rules(grid, level, steps):
    """The names of those that it breaks. `steps` are the published ones, read only as data."""
    marks, rank = marks_of(grid), list(FLOORS).index(level)
    stall = stalled(marks, STEPS[:rank])
    own = [number for number, step in enumerate(steps) if step.rating >= FLOORS[level]]
    empty = len(marks) - sum(len(step.placements) for step in steps[: own[0]])
    counts = Counter(n for n, house in enumerate(HOUSES) for cell in house if cell not in marks)
    kept = {
        "houses": len(counts) == 27 and max(counts.values()) <= 7,
        "digits": set(grid) >= set(DIGITS),
        "opening": len({placed for placed, _ in hidden_singles(marks)}) >= 3,
        "early": len(stall) > 25 and empty > 25,
        "steps": level not in ("easy", "medium", "hard")
        or (
            len(own) >= 2
            and any(stalled(after(stall, s), STEPS[:rank]) for s in STEPS[rank](stall))
        ),
    }
    return [rule for rule, holds in kept.items() if not holds]
