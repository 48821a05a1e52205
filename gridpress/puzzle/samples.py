"""Constraints that stand for a kind where there is no puzzle, as in "How to play"."""

from functools import cache

from gridpress.puzzle.cages import Cage
from gridpress.puzzle.constraints import Constraints, constraints_of
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.marks import marks_of
from gridpress.puzzle.regions import boxes_of
from gridpress.puzzle.symbols import to_values

_BOXES = "112233333411222333411122223441555666441555666447555686477799986777799888799998888"
_CAGES = "aabbbcddefghhicjjefgkkilmmnoppqqlrrnosstttuuvwxxyzzAAvwBByCDDEFGHHICJJEFGKKIILLMM"
_SOLUTION = "941723856683514297527896341135248769896157423274639518462371985358962174719485632"


@cache
def sample_of(kind: Kind) -> Constraints:
    solution = to_values(_SOLUTION)
    if kind.brings == "cages":
        cages = (Cage(cells, sum(solution[cell] for cell in cells)) for cells in boxes_of(_CAGES))
        return Constraints(kind, cages=tuple(cages))
    if kind.brings == "marks":
        return Constraints(kind, marks=marks_of(kind, solution))
    return constraints_of(kind.name, _BOXES if kind.has_regions else None)
