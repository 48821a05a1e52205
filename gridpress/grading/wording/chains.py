"""The sentences for chains. A text spells out every link, and a caption leaves them to arrows."""

from collections.abc import Iterator

from gridpress.engine.grade import graph
from gridpress.engine.grade.moves import Statement
from gridpress.engine.grade.techniques.chains.branching import CELL, DOUBLE, REGION
from gridpress.grading.reasoning.chains import CYCLES
from gridpress.grading.techniques import Technique
from gridpress.grading.wording.phrases import Phrases

_REASONS = {
    graph.OWN_CELL: "by_last_candidate",
    graph.BY_LOCKED: "by_locked",
    graph.BY_HIDDEN_PAIR: "by_hidden_pair",
    graph.BY_NAKED_PAIR: "by_naked_pair",
    graph.BY_X_WING: "by_x_wing",
}


def chains(words: Phrases) -> Iterator[str]:
    move, say = words.move, words.say
    starts = [branch[0] for branch in move.branches]
    digit = words.symbols([starts[0].value])
    if move.variant == CELL:
        yield say("cell_cases", choices=words.symbols((each.value for each in starts), "or"))
    elif move.variant == REGION:
        yield say("only_places", digits=digit)
    elif move.variant == DOUBLE:
        yield say("both_cases", digit=digit)
    else:
        yield say("suppose" if starts[0].holds else "suppose_not", digit=digit)
    for branch in move.branches:
        assumption, *rest = (_statement(words, each, each is branch[0]) for each in branch)
        consequences = words.messages.listed(rest)
        yield say("branch" if rest else "bare_branch", assumption=assumption, rest=consequences)
    yield say("arrows")
    if move.technique in CYCLES:
        yield say("cycle", digit=digit)
    else:
        yield say("contradiction" if len(starts) == 1 else "cases_agree")


def _statement(words: Phrases, statement: Statement, is_assumed: bool) -> str:
    cell, value, holds, reason, _ = statement
    claim = words.say(
        "is" if holds else "is_not", name=words.named([cell]), digit=words.symbols([value])
    )
    # In a single line of links, each plainly follows from the one before.
    if is_assumed or reason == graph.PLAIN or words.move.technique < Technique.NISHIO:
        return claim
    if reason >= 0:
        return f"{claim} ({words.say('by_last_place', in_houses=words.within([reason]))})"
    return f"{claim} ({words.say(_REASONS[reason])})"
