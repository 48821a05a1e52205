"""A slow, plain Sudoku solver and checker. It shares no code with the engine."""

import hashlib
from functools import cache
from itertools import combinations, pairwise, permutations, product
from operator import contains

DIGITS = "123456789"
BOX_SHAPES = {"4x4": (2, 2), "6x6": (2, 3), "8x8": (2, 4), "12x12": (3, 4), "16x16": (4, 4)}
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
MARKS = {
    "odd": lambda a: a % 2 == 1,
    "even": lambda a: a % 2 == 0,
    "greater": lambda a, b: a > b,
    "white": lambda a, b: a - b in (1, -1),
    "black": lambda a, b: a == 2 * b or b == 2 * a,
    "no dot": lambda a, b: not (MARKS["white"](a, b) or MARKS["black"](a, b)),
}
SAMURAI_CORNERS = [(0, 0), (0, 12), (6, 6), (12, 0), (12, 12)]
SAMURAI_PLACES = sorted(
    {(top + r, left + c) for top, left in SAMURAI_CORNERS for r in range(9) for c in range(9)}
)
SAMURAI_GRIDS = [
    [SAMURAI_PLACES.index((top + r, left + c)) for r in range(9) for c in range(9)]
    for top, left in SAMURAI_CORNERS
]


class Rules:
    """Any kind, written out from its description."""

    def __init__(self, kind, regions=None, cages=None, marks=None):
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
        if kind == "samurai":
            self.houses = [[grid[c] for c in house] for grid in SAMURAI_GRIDS for house in HOUSES]
        marks = [(mark["cells"], mark["mark"]) for mark in marks or ()]
        if kind == "kropki":
            dotted = [sorted(cells) for cells, _ in marks]
            beside = [list(pair) for line in ROWS + COLUMNS for pair in pairwise(line)]
            marks += [(pair, "no dot") for pair in beside if pair not in dotted]
        # Any other rule is some cells, and all the ways to fill them.
        self.others = [(cells, _fillings_of_mark(name, len(cells))) for cells, name in marks]
        self.others += [(c["cells"], _fillings(len(c["cells"]), c["sum"])) for c in cages or ()]
        for house in self.houses if cages else ():  # What its own cages leave of a house's 45.
            inside = [cage for cage in cages if set(cage["cells"]) <= set(house)]
            rest = sorted(set(house).difference(*(cage["cells"] for cage in inside)))
            if 0 < len(rest) <= 5:
                self.others.append((rest, _fillings(len(rest), 45 - sum(c["sum"] for c in inside))))

    @classmethod
    def of(cls, puzzle):
        return cls(puzzle.kind, puzzle.regions, puzzle.cages, puzzle.marks)

    def solutions(self, grid):
        digits = [set(self.digits if clue == "." else clue) for clue in grid]
        return self._solutions_by_trial(digits, self.others)

    def _solutions_by_trial(self, digits, others):
        """Strike what no filling allows, and then try each digit of the tightest cell."""
        before = None
        while before != digits:
            before = [set(each) for each in digits]
            for house in self.houses:
                for digit in self.digits:
                    places = [cell for cell in house if digit in digits[cell]]
                    owners = [cell for cell in places if len(digits[cell]) == 1]
                    if not places or len(owners) > 1:
                        return
                    for cell in places:
                        if len(places) == 1:
                            digits[cell] = {digit}
                        elif owners and cell not in owners:
                            digits[cell].discard(digit)
            others = [
                (cells, [f for f in fillings if all(map(contains, (digits[c] for c in cells), f))])
                for cells, fillings in others
            ]
            for cells, fillings in others:
                for index, cell in enumerate(cells):
                    digits[cell] &= {filling[index] for filling in fillings}
            if not all(digits):
                return
        open_cells = [cell for cell, left in enumerate(digits) if len(left) > 1]
        if not open_cells:
            yield "".join(min(each) for each in digits)
            return
        cell = min(open_cells, key=lambda cell: len(digits[cell]))
        for digit in sorted(digits[cell]):
            trial = [{digit} if other == cell else set(d) for other, d in enumerate(digits)]
            yield from self._solutions_by_trial(trial, others)


@cache
def _fillings(size, total):
    sets = (each for each in combinations(DIGITS, size) if sum(map(int, each)) == total)
    return [filling for each in sets for filling in permutations(each)]


@cache
def _fillings_of_mark(name, size):
    return [each for each in product(DIGITS, repeat=size) if MARKS[name](*map(int, each))]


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
