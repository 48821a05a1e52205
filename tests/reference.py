"""A slow, plain Sudoku solver and checker. It shares no code with the engine."""

import hashlib
from itertools import pairwise, permutations, product

DIGITS = "123456789"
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


def candidates(grid):
    """The digits that each blank cell can still take."""
    return {
        cell: set(DIGITS) - {grid[peer] for peer in PEERS[cell]}
        for cell in range(81)
        if grid[cell] == "."
    }


def has_clash(grid):
    return any(grid[cell] == grid[peer] != "." for cell in range(81) for peer in PEERS[cell])


def solutions(grid):
    """Every solution, by trying each digit in the cell that has the fewest."""
    if not has_clash(grid):
        yield from _completions(list(grid), candidates(grid))


def _completions(grid, choices):
    if not choices:
        yield "".join(grid)
        return
    cell = min(choices, key=lambda each: len(choices[each]))
    for digit in sorted(choices[cell]):
        grid[cell] = digit
        rest = {
            other: digits - {digit} if other in PEERS[cell] else digits
            for other, digits in choices.items()
            if other != cell
        }
        yield from _completions(grid, rest)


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
