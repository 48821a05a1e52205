"""A digging site: a full grid, the clues that are left of it, and the test for removing one.

A classic grid has the tuned solver for that test. On other kinds a clue must be deduced again by
the techniques that the puzzle may need, up to the hard ones: that is quick on any size, and never
leaves the puzzle too hard. Only a search for a puzzle beyond them asks the general solver.
"""

from gridpress.engine.board import remove, set_up
from gridpress.engine.classic import backtracking as classic
from gridpress.engine.classic.backtracking import NO_LIMIT, Solver
from gridpress.engine.generate.regions import draw_regions
from gridpress.engine.grade.grader import Grader, reaches, start
from gridpress.engine.random import below, shuffle
from gridpress.engine.runtime.kernels import kernel
from gridpress.engine.runtime.structs import Row, array, struct
from gridpress.engine.search import Search, explore
from gridpress.engine.tables import BOX, MAX_CELLS
from gridpress.grading.techniques import Technique

_PATIENCE = 200
"""Dead ends, after which a grid is started afresh, or a clue stays."""
_BOX_SINGLE = Technique.HIDDEN_SINGLE_BOX.lowest
_HARDEST_TO_DIG_WITH = Technique.HIDDEN_TRIPLE.lowest


@struct
class Site:
    grader: Grader
    solver: Solver
    search: Search
    is_classic: int
    region_width: int
    """The width of the rectangles that new regions start from, or 0 if the boxes stay."""
    solution: Row = array(MAX_CELLS)
    clues: Row = array(MAX_CELLS)
    clue_count: int


@kernel
def _fill_any(site: Site) -> None:
    """Shuffle the first box, and complete the rest in random order."""
    board, random = site.grader.board, site.solver.random
    while True:
        if site.region_width:
            draw_regions(board.layout, random, site.region_width)
        for cell in range(board.layout.cell_count):
            site.clues[cell] = 0
        shuffle(random, site.solution, board.layout.size)
        for slot in range(board.layout.size):
            site.clues[board.layout.house_cells[0][slot]] = site.solution[slot] + 1
        set_up(board, site.clues)
        site.search.random.state = below(random, 1 << 31) << 31 | below(random, 1 << 31)
        if explore(board, site.search, 1, _PATIENCE) == 1:
            site.solution = site.search.solutions[0]
            return


@kernel
def fill(site: Site) -> None:
    """Make a new solution grid."""
    if site.is_classic:
        classic.fill(site.solver, site.solution)
    else:
        _fill_any(site)


@kernel
def restore(site: Site) -> None:
    """Make every cell a clue."""
    site.solver.clues = site.solver.guide
    site.clues, site.clue_count = site.solution, site.grader.board.layout.cell_count


@kernel
def toggle(site: Site, cell: int) -> None:
    if site.is_classic:
        classic.toggle_clue(site.solver, cell, site.solution[cell])
    site.clues[cell] ^= site.solution[cell]
    site.clue_count += 1 if site.clues[cell] else -1


@kernel
def _is_single_in_box(site: Site, cell: int) -> bool:
    """Whether every other blank of the box sees the cell's value. It needs no pencil marks."""
    layout = site.grader.board.layout
    taken = 0
    for other in range(layout.cell_count):
        taken |= layout.cells[other].house_set if site.clues[other] == site.solution[cell] else 0
    box = layout.house_cells[layout.cells[cell].houses[BOX]]
    places = 0
    for slot in range(layout.size):
        places += (site.clues[box[slot]] == 0) & (layout.cells[box[slot]].house_set & taken == 0)
    return places == 1


@kernel
def is_implied(site: Site, cell: int, ceiling: int) -> bool:
    """Whether the clues are seen to force the value of a cell that is not one."""
    if site.is_classic:
        return not classic.can_differ(site.solver, cell, site.solution[cell])
    if ceiling >= _BOX_SINGLE and _is_single_in_box(site, cell):
        return True
    start(site.grader, site.clues)
    if ceiling <= _HARDEST_TO_DIG_WITH:
        return reaches(site.grader, cell)
    remove(site.grader.board, cell, 1 << site.solution[cell] - 1)
    return explore(site.grader.board, site.search, 1, _PATIENCE) == 0


@kernel
def has_one_solution(site: Site) -> bool:
    """The last word on every puzzle, from its clues alone."""
    if site.is_classic:
        return classic.count_solutions(site.solver, site.clues, 2, NO_LIMIT) == 1
    set_up(site.grader.board, site.clues)
    return explore(site.grader.board, site.search, 2, 10 * _PATIENCE) == 1
