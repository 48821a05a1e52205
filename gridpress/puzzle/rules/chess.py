"""Anti-knight and anti-king: no two cells that are the piece's move apart hold the same digit."""

from collections.abc import Iterator

from gridpress.puzzle.rules.conditions import Condition, Form, Meaning
from gridpress.puzzle.rules.rule import Aim, Markings, Rule, levels


class _Chess(Rule):
    moves: tuple[tuple[int, int], ...]
    """Down and across, to later cells that share no row or column."""

    def conditions(self, markings: Markings) -> Iterator[Condition]:
        pairs = markings.kind.pairs_apart(*self.moves)
        return (Condition(pair, self.unmarked[0]) for pair in pairs)


class AntiKnight(_Chess):
    name = "anti-knight"
    aim = Aim(levels("expert", easy=(18, 26), medium=(8, 22)), 20, 8)
    unmarked = (Meaning("knight", Form.APART, "{0} and {1} are a knight's move apart"),)
    moves = ((1, -2), (1, 2), (2, -1), (2, 1))


class AntiKing(_Chess):
    name = "anti-king"
    aim = Aim(levels("expert", easy=(22, 30), medium=(8, 26)), 20, 8)
    unmarked = (Meaning("king", Form.APART, "{0} and {1} touch at a corner"),)
    moves = ((1, -1), (1, 1))
