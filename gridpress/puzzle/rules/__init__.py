"""The rules that a kind may have. Each is one module, and `rule.py` says what that holds."""

from gridpress.puzzle.rules import (
    arrow,
    chess,
    consecutive,
    diagonals,
    greater_than,
    hyper,
    jigsaw,
    killer,
    kropki,
    non_consecutive,
    odd_even,
    sandwich,
    thermo,
    whispers,
    xv,
)
from gridpress.puzzle.rules.rule import Rule

RULES: dict[str, Rule] = {
    rule.name: rule
    for rule in (
        diagonals.Diagonals(),
        hyper.Hyper(),
        jigsaw.Jigsaw(),
        killer.Killer(),
        odd_even.OddEven(),
        greater_than.GreaterThan(),
        kropki.Kropki(),
        kropki.KropkiPairs(),
        consecutive.Consecutive(),
        consecutive.ConsecutivePairs(),
        non_consecutive.NonConsecutive(),
        xv.XV(),
        xv.XVPairs(),
        chess.AntiKing(),
        chess.AntiKnight(),
        thermo.Thermo(),
        arrow.Arrow(),
        sandwich.Sandwich(),
        whispers.Whispers(),
    )
}
