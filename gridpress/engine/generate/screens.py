"""Python's side of the screen: which techniques its rough solve gets for a band of ratings."""

from gridpress.engine.generate.screening import Screen
from gridpress.engine.grade.ladder import RUNGS, add_rung
from gridpress.engine.grade.techniques.chains import sweep
from gridpress.engine.lowering import lower
from gridpress.puzzle.constraints import sample_of
from gridpress.puzzle.difficulty import techniques_for
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.ratings import Technique


def set_screen(screen: Screen, kind: Kind, floor: int, ceiling: int) -> None:
    # A killer is steered by how far the grader itself came, and at what rating.
    screen.tries_singles = floor > Technique.FULL_HOUSE.lowest and not kind.has_cages
    if not kind.is_classic or floor <= Technique.HIDDEN_SINGLE_LINE.lowest:
        return
    lower(sample_of(kind), screen.rough.board.tables)
    screen.reaches_ceiling = ceiling < Technique.X_CYCLE.lowest
    # The sweep does not tell ratings apart, so it serves only where every simple chain is too easy.
    # It strikes in an order of its own, on which the uniqueness techniques would depend.
    sweeps = floor >= Technique.CELL_FORCING_CHAINS.lowest
    last = Technique.XYZ_WING if sweeps else Technique.ALIGNED_PAIR_EXCLUSION
    for technique in techniques_for(kind):
        # A direct technique achieves no more than its full form and a single.
        is_spare = technique.name.startswith("DIRECT") and ceiling >= Technique.HIDDEN_TRIPLE.lowest
        if technique in RUNGS and technique.lowest <= min(ceiling, last.lowest) and not is_spare:
            add_rung(screen.rough, technique, RUNGS[technique])
    if sweeps:
        add_rung(screen.rough, Technique.FORCING_CHAIN, sweep.find)
