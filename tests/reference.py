"""A slow, plain Sudoku solver and checker. It shares no code with the engine."""

import hashlib
from itertools import pairwise, permutations, product

DIGITS = "123456789"
BOX_SHAPES = {"4x4": (2, 2), "6x6": (2, 3), "12x12": (3, 4), "16x16": (4, 4)}
ROWS = [[9 * row + column for column in range(9)] for row in range(9)]
COLUMNS = [list(column) for column in zip(*ROWS, strict=True)]
BOXES = [
    [9 * (top + row) + left + column for row in range(3) for column in range(3)]
    for top in (0, 3, 6)
    for left in (0, 3, 6)
]
HOUSES = BOXES + COLUMNS + ROWS
PEERS = [
    {peer for house in HOUSES if cell in house for peer in house} - {cell} for cell in range(81)
]


class Rules:
    """Any kind, written out from its description."""

    def __init__(self, kind, regions=None):
        height, width = BOX_SHAPES.get(kind, (3, 3))
        size = height * width
        places = [divmod(cell, size) for cell in range(size * size)]
        labellings = [
            [row for row, _ in places],
            [column for _, column in places],
            regions or [(row // height, column // width) for row, column in places],
        ]
        if kind == "x":
            labellings.append([row == column or None for row, column in places])
            labellings.append([row + column == 8 or None for row, column in places])
        if kind == "hyper":
            labellings.append([(r > 4, c > 4) if r % 4 and c % 4 else None for r, c in places])
        self.digits = "123456789ABCDEFG"[:size]
        self.houses = [
            [cell for cell, label in enumerate(labels) if label == wanted]
            for labels in labellings
            for wanted in dict.fromkeys(labels)
            if wanted is not None
        ]

    def solutions(self, grid):
        """Every solution, as an exact cover: each cell filled once, each digit once per house."""
        meets = {
            (cell, digit): [cell]
            + [(number, digit) for number, house in enumerate(self.houses) if cell in house]
            for cell, clue in enumerate(grid)
            for digit in (self.digits if clue == "." else clue)
        }
        needs = {need: set() for need in product(range(len(self.houses)), self.digits)}
        for choice, met in meets.items():
            for need in met:
                needs.setdefault(need, set()).add(choice)
        for choices in _covers(needs, meets):
            yield "".join(digit for _, digit in sorted(choices))


def _covers(needs, meets):
    if not needs:
        yield []
        return
    for choice in sorted(min(needs.values(), key=len)):
        ruled_out = set().union(*(needs[need] for need in meets[choice]))
        rest = {need: left - ruled_out for need, left in needs.items() if need not in meets[choice]}
        for choices in _covers(rest, meets):
            yield [choice, *choices]


def candidates(grid):
    """The digits that each blank cell can still take."""
    return {
        cell: set(DIGITS) - {grid[peer] for peer in PEERS[cell]}
        for cell in range(81)
        if grid[cell] == "."
    }


solutions = Rules("classic").solutions


def solves(solution, puzzle):
    full = all(sorted(solution[cell] for cell in house) == list(DIGITS) for house in HOUSES)
    return full and all(clue in (".", digit) for clue, digit in zip(puzzle, solution, strict=True))


def cell_named(name):
    row, column = name.removeprefix("r").split("c")
    return 9 * (int(row) - 1) + int(column) - 1


def transposed(grid):
    return "".join(grid[cell] for column in COLUMNS for cell in column)


def shuffled(grid, random):
    """The same puzzle in a random disguise."""

    def lines():
        bands = random.sample(range(3), 3)
        return [3 * band + line for band in bands for line in random.sample(range(3), 3)]

    rows, columns = lines(), lines()
    moved = "".join(grid[9 * row + column] for row in rows for column in columns)
    moved = moved.translate(str.maketrans(DIGITS, "".join(random.sample(DIGITS, 9))))
    return transposed(moved) if random.random() < 0.5 else moved


LINE_ORDERS = [
    [3 * band + line for band, lines in zip(bands, within, strict=True) for line in lines]
    for bands in permutations(range(3))
    for within in product(permutations(range(3)), repeat=3)
]


def fingerprint(grid):
    """The definition in docs/python-api.md, word for word."""
    forms = (
        _relabelled([turned[9 * row + column] for row in rows for column in columns])
        for turned in (grid, transposed(grid))
        for rows, columns in product(_sorted_orders(turned, ROWS), _sorted_orders(turned, COLUMNS))
    )
    return hashlib.sha256(f"classic:{min(forms)}".encode()).hexdigest()[:32]


def _weight(grid, cell):
    if grid[cell] == ".":
        return 0
    box, column, row = (
        sum(grid[other] != "." for other in house) for house in HOUSES if cell in house
    )
    return (row * column + box) * grid.count(grid[cell]) ** 2


def _sorted_orders(grid, lines):
    weights = [sum(_weight(grid, cell) for cell in line) for line in lines]
    for order in LINE_ORDERS:
        bands = [[weights[line] for line in order[start : start + 3]] for start in (0, 3, 6)]
        if all(a <= b for run in (*bands, map(sum, bands)) for a, b in pairwise(run)):
            yield order


def _relabelled(cells):
    in_order = "".join(dict.fromkeys(cell for cell in cells if cell != "."))
    return "".join(cells).translate(str.maketrans(in_order, DIGITS[: len(in_order)]))
