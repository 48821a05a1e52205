"""Works a step again, on pencil marks that may have more candidates than it was found with."""

from collections.abc import Callable

from gridpress.engine.grade.moves import Move
from gridpress.grading.reasoning import arithmetic, chains, patterns, singles, uniqueness
from gridpress.grading.reasoning.position import Position
from gridpress.grading.techniques import CHAINS, WITH_MARKS, WITH_SUMS, Technique

Rule = Callable[[Move, Position], Move | None]


def _named(*labels: str) -> frozenset[Technique]:
    return frozenset(each for each in Technique if each.label.endswith(labels))


NAKED_SINGLES = _named("naked-single", "last-candidate")
HIDDEN_SINGLES = _named("single-box", "single-line")
LOCKED = _named("pointing", "claiming")
FISH = _named("x-wing", "fish")
NAKED_SETS = _named("naked-pair", "naked-triple", "naked-quad")
HIDDEN_SETS = _named("hidden-pair", "hidden-triple", "hidden-quad")
WINGS = _named("xy-wing", "xyz-wing")
LOOPS = _named("unique-rectangle", "unique-loop")
EXCLUSIONS = _named("exclusion")
BY_45 = _named("rule-of-45", "innies-and-outies", "split-cage")
IN_A_CAGE = WITH_SUMS - BY_45


def _always(move: Move, _position: Position) -> Move:
    return move


_FAMILIES: list[tuple[frozenset[Technique], Rule]] = [
    (NAKED_SINGLES, singles.naked_single),
    (HIDDEN_SINGLES, singles.hidden_single),
    (LOCKED | FISH, patterns.covered),
    (NAKED_SETS, patterns.naked_set),
    (HIDDEN_SETS, patterns.hidden_set),
    (WINGS, patterns.wing),
    (EXCLUSIONS, patterns.exclusion),
    (LOOPS, uniqueness.unique_loop),
    (_named("bug"), uniqueness.grave),
    (CHAINS, chains.chain),
    (WITH_MARKS, arithmetic.mark),
    (WITH_SUMS, arithmetic.fitted_sum),
    # These need no pencil marks. A later line replaces an earlier one.
    (_named("single-combination"), arithmetic.single_combination),
    (_named("full-house", "cage-remainder", "rule-of-45"), _always),
]
_RULES = {technique: rule for family, rule in _FAMILIES for technique in family}


def rework(move: Move, position: Position) -> Move | None:
    """The same pattern with all that it achieves here, or None if it fails or achieves nothing.

    The position must have the same digits placed, and every candidate that the step was found with.
    A single is taken on trust: `is_single` is its test.
    """
    return _RULES[move.technique](move, position)
