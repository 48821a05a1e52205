"""The sentences for cages, the rule of 45, signs and dots. They show the sums to be done."""

from collections.abc import Iterator

from gridpress.engine.rules.tables import LARGEST_TOTAL, OUTIES
from gridpress.grading.reasoning.arithmetic import allowed_by_mark, reckoning_of, sets_of
from gridpress.grading.techniques import Technique
from gridpress.grading.wording.phrases import Phrases
from gridpress.puzzle.marks import NO_DOT


def cage(words: Phrases) -> Iterator[str]:
    move, position, say = words.move, words.position, words.say
    cells, total = position.constraints.cages[move.variant]
    if placed := sorted(filter(None, (position.values[cell] for cell in cells))):
        yield say(
            "cage_begun", name=words.named(cells[:1]), sum=total, digits=words.symbols(placed)
        )
        yield _leaves(words)
    else:
        yield say("cage_empty", len(cells), sum=total)
    if move.placement:
        return
    if move.technique is Technique.SINGLE_COMBINATION:
        yield say("only_set", sets=_sets(words))
    elif move.technique is Technique.DIGIT_LOCKED_IN_CAGE:
        yield say("locked_in_cage", sets=_sets(words))
    else:
        yield say("fitting_sets", sets=_sets(words))
    yield say("must_hold") if move.technique is Technique.CAGE_MUST_HOLD else _completion(words)


def rule_of_45(words: Phrases) -> Iterator[str]:
    move, position, say = words.move, words.position, words.say
    cages, filled = reckoning_of(move, position)
    is_outside = move.variant == OUTIES
    yield say("houses_total", sum=LARGEST_TOTAL * len(move.houses))
    if cages:
        key = "cages_over" if is_outside else "cages_inside"
        yield say(key, len(cages), sum=sum(each.sum for each in cages))
    if filled:
        key = "placed_outside" if is_outside else "placed_inside"
        yield say(key, len(filled), sum=sum(position.values[cell] for cell in filled))
    yield _leaves(words)
    if move.technique is Technique.SPLIT_CAGE:
        yield say("split_cage")
    if not move.placement:
        yield say("fitting_sets", sets=_sets(words)) if move.ways else ""
        yield _completion(words)


def _leaves(words: Phrases) -> str:
    return words.say("leaves_digit" if words.move.placement else "leaves", sum=words.move.total)


def _sets(words: Phrases) -> str:
    sets = ("+".join(words.symbols([each]) for each in digits) for digits in sets_of(words.move))
    return words.messages.listed(sets, "or")


def _completion(words: Phrases) -> str:
    """Needed where the sets alone do not show why a candidate goes."""
    in_sets = {each for digits in sets_of(words.move) for each in digits}
    is_plain = in_sets and in_sets.isdisjoint(value for _, value in words.move.removals)
    return "" if is_plain else words.say("completion")


def mark(words: Phrases) -> Iterator[str]:
    move, say = words.move, words.say
    cells, name = words.position.constraints.relations[move.variant]
    neighbour = say("neighbour", name=words.named(move.cells[1:]))
    if name == "greater":
        key, bound = ("greater", min) if cells == move.cells else ("less", max)
        limit = words.symbols([bound(move.values)])
        yield say(key, len(move.values), neighbour=neighbour, limit=limit)
        return
    yield say(name.replace("-", "_"), neighbour=neighbour)
    if name == NO_DOT:
        yield say("neighbour_is", len(move.values), neighbour=neighbour)
    else:
        allowed = words.symbols(allowed_by_mark(move, words.position), "or")
        yield say("neighbour_allows", len(move.values), neighbour=neighbour, allowed=allowed)
