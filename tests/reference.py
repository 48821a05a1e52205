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
    "bar": lambda a, b: a - b in (1, -1),
    "no bar": lambda a, b: a - b not in (1, -1),
    "x": lambda a, b: a + b == 10,
    "v": lambda a, b: a + b == 5,
    "no letter": lambda a, b: a + b not in (5, 10),
    "thermo": lambda a, b: a < b,
    "whisper": lambda a, b: abs(a - b) >= 5,
    "apart": lambda a, b: a != b,
}
"""What holds of one cell, or of each cell and the next."""
MARKS_OF = {
    "odd-even": ("odd", "even"),
    "greater-than": ("greater",),
    "whispers": ("whisper",),
    **dict.fromkeys(("kropki", "kropki-pairs"), ("white", "black")),
    **dict.fromkeys(("consecutive", "consecutive-pairs"), ("bar",)),
    **dict.fromkeys(("xv", "xv-pairs"), ("x", "v")),
    **{name: (name,) for name in ("thermo", "arrow", "sandwich")},
}
WHERE_UNMARKED = {
    "kropki": "no dot",
    "consecutive": "no bar",
    "non-consecutive": "no bar",
    "xv": "no letter",
}
MOVES = {"anti-knight": (1, 2), "anti-king": (1, 1)}
CORNERS = {
    "samurai": [(0, 0), (0, 12), (6, 6), (12, 0), (12, 12)],
    "twodoku": [(0, 0), (6, 6)],
    "butterfly": [(0, 0), (0, 3), (3, 0), (3, 3)],
}
SAMURAI_PLACES = sorted(
    {(top + r, left + c) for top, left in CORNERS["samurai"] for r in range(9) for c in range(9)}
)
SAMURAI_GRIDS = [
    [SAMURAI_PLACES.index((top + r, left + c)) for r in range(9) for c in range(9)]
    for top, left in CORNERS["samurai"]
]


class Rules:
    """Any kind, written out from its description. A jigsaw without regions has no boxes."""

    def __init__(self, kind, regions=None, cages=None, marks=None):
        shape, parts = kind.split("+")[0], kind.split("+")
        height, width = BOX_SHAPES.get(shape, (3, 3))
        self.size = size = height * width
        self.digits = "123456789ABCDEFG"[:size]
        square = [divmod(cell, size) for cell in range(size * size)]
        corners = CORNERS.get(shape, [(0, 0)])
        self.places = sorted({(top + r, left + c) for top, left in corners for r, c in square})
        cell_at = {place: cell for cell, place in enumerate(self.places)}
        labellings = [[row for row, _ in square], [column for _, column in square]]
        if "jigsaw" in parts:
            labellings.append(regions or ())
        else:
            labellings.append([(row // height, column // width) for row, column in square])
        if "x" in parts:
            labellings.append([row == column or None for row, column in square])
            labellings.append([row + column == size - 1 or None for row, column in square])
        if "hyper" in parts:
            labellings.append([(r > 4, c > 4) if r % 4 and c % 4 else None for r, c in square])
        self.houses = [
            [
                cell_at[top + r, left + c]
                for (r, c), own in zip(square, labels, strict=True)
                if own == wanted
            ]
            for top, left in corners
            for labels in labellings
            for wanted in dict.fromkeys(labels)
            if wanted is not None
        ]
        # Any other rule is a name, some cells, and perhaps a sum.
        self.conditions = [("cage", cage["cells"], cage["sum"]) for cage in cages or ()]
        for mark in marks or ():
            name, cells = mark["mark"], mark["cells"]
            is_line = name in MARKS and len(cells) > 2
            for each in pairwise(cells) if is_line else [cells]:
                self.conditions.append((name, list(each), mark.get("sum")))
        for part in parts:
            if part in MOVES:
                self.conditions += [("apart", x, None) for x in _apart(MOVES[part], *self.places)]
            if part in WHERE_UNMARKED:
                own = [
                    sorted(x["cells"]) for x in marks or () if x["mark"] in MARKS_OF.get(part, ())
                ]
                bare = [pair for pair in _apart((0, 1), *self.places) if pair not in own]
                self.conditions += [(WHERE_UNMARKED[part], pair, None) for pair in bare]

    @classmethod
    def of(cls, puzzle):
        return cls(puzzle.kind, puzzle.regions, puzzle.cages, puzzle.marks)

    @classmethod
    def without(cls, rule, puzzle):
        kind = [part for part in puzzle.kind.split("+") if part != rule or rule == "jigsaw"]
        return cls(
            "+".join(kind),
            None if rule == "jigsaw" else puzzle.regions,
            None if rule == "killer" else puzzle.cages,
            [mark for mark in puzzle.marks or () if mark["mark"] not in MARKS_OF.get(rule, ())],
        )

    def allow(self, solution):
        values = [self.digits.index(symbol) + 1 for symbol in solution]
        return all(
            len({values[cell] for cell in house}) == self.size for house in self.houses
        ) and all(
            holds(name, [values[cell] for cell in cells], total)
            for name, cells, total in self.conditions
        )

    def innies(self):
        """What a house's own cages leave of its 45, as further cages, which only save time."""
        cages, found = [(x, total) for name, x, total in self.conditions if name == "cage"], []
        for house in self.houses if cages else ():
            inside = [(cells, total) for cells, total in cages if set(cells) <= set(house)]
            rest = sorted(set(house).difference(*(cells for cells, _ in inside)))
            if 0 < len(rest) <= 5:
                found.append(("cage", rest, sum(range(self.size + 1)) - sum(x for _, x in inside)))
        return found

    def solutions(self, grid):
        """Slow with few clues: `tests/outside_solver.py` is for those."""
        conditions = self.conditions + self.innies()
        others = [(x, _fillings(name, len(x), total, self.digits)) for name, x, total in conditions]
        digits = [set(self.digits if clue == "." else clue) for clue in grid]
        return self._solutions_by_trial(digits, others)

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
def _apart(move, *places):
    return [
        [one, other]
        for (one, (a, b)), (other, (c, d)) in combinations(enumerate(places), 2)
        if tuple(sorted((abs(a - c), abs(b - d)))) == move
    ]


def holds(name, values, total=None):
    if name == "cage":
        return len(set(values)) == len(values) and sum(values) == total
    if name == "arrow":
        return values[0] == sum(values[1:])
    if name == "sandwich":
        first, last = sorted((values.index(min(values)), values.index(max(values))))
        return sum(values[first + 1 : last]) == total
    return MARKS[name](*values)


@cache
def _fillings(name, size, total, symbols):
    """All the ways to fill the cells of a condition."""
    values = range(1, len(symbols) + 1)
    if name in ("cage", "sandwich"):
        sets = (x for x in combinations(values, size) if name == "sandwich" or sum(x) == total)
        ways = (way for each in sets for way in permutations(each))
    else:
        ways = product(values, repeat=size)
    return [[symbols[value - 1] for value in way] for way in ways if holds(name, way, total)]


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
