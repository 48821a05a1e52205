"""Why a step holds, what follows from it, and where to look for it."""

from collections.abc import Iterator

from gridpress.engine.grade import step
from gridpress.engine.grade.moves import Move
from gridpress.grading.picture import Cells, highlighted_by
from gridpress.grading.reasoning import rework as family
from gridpress.grading.techniques import WITH_MARKS, Technique
from gridpress.grading.wording import arithmetic, chains
from gridpress.grading.wording.phrases import Phrases

_TYPES = {
    step.ONE_CELL: "one_cell",
    step.ONE_DIGIT: "one_digit",
    step.NAKED_SET: "naked_set",
    step.HIDDEN_SET: "hidden_set",
    step.LAST_PLACES: "last_places",
}
_LOOKS = (
    ({Technique.FULL_HOUSE}, "look_last_cell"),
    (family.HIDDEN_SINGLES, "look_hidden_single"),
    (family.LOCKED | family.FISH, "look_few_places"),
    (family.HIDDEN_SETS, "look_hidden_set"),
    (family.NAKED_SETS, "look_naked_set"),
    (family.BY_45, "look_45"),
)


def reason(words: Phrases) -> str:
    move = words.move
    if move.technique in family.IN_A_CAGE:
        sentences = arithmetic.cage(words)
    elif move.technique in family.BY_45:
        sentences = arithmetic.rule_of_45(words)
    elif move.technique in WITH_MARKS:
        sentences = arithmetic.mark(words)
    else:
        sentences = chains.chains(words) if move.branches else _pattern(words, move)
    return " ".join(filter(None, sentences))


def effect(words: Phrases) -> str:
    move = words.move
    if move.placement:
        return words.say("so_place", name=words.named(move.placement[:1]))
    removals = words.candidates(move.removals, "digits_from")
    return words.say("so_remove", len(move.removals), removals=removals)


def where_to_look(words: Phrases) -> tuple[str, Cells]:
    """A sentence that names no digit, and the cells that it calls "this box" or "these cells"."""
    move, position = words.move, words.position
    for techniques, key in _LOOKS:
        if move.technique in techniques:
            return words.say(key), tuple(position.cells_in(*move.houses))
    if move.technique in family.NAKED_SINGLES:
        box = position.houses_of[move.cells[0]][0]
        sentence = words.say("look_naked_single", in_houses=words.within([box]))
        return sentence, tuple(position.cells_in(box))
    if move.technique in family.IN_A_CAGE:
        return words.say("look_cage"), position.constraints.cages[move.variant].cells
    if move.technique in WITH_MARKS:
        return words.say("look_mark"), move.cells
    cells = highlighted_by(move)
    return words.say("look_chain" if move.branches else "look_cells", len(cells)), cells


def _pattern(words: Phrases, move: Move) -> Iterator[str]:
    say, technique = words.say, move.technique
    if technique is Technique.FULL_HOUSE:
        yield say("full_house")
    elif technique in family.HIDDEN_SINGLES:
        yield say("hidden_single")
        yield say("kept_out", len(move.helpers)) if move.helpers else ""
    elif technique in family.NAKED_SINGLES:
        yield say("naked_single" if technique is Technique.NAKED_SINGLE else "last_candidate")
        yield say("sees_the_rest") if move.helpers else ""
    elif technique in family.LOCKED:
        yield say("locked")
        yield say("used_up")
        if move.placement:
            yield say("direct_locked", in_third=words.within([move.placed_house], move.houses))
    elif technique in family.HIDDEN_SETS:
        yield say("only_places")
        yield say("direct_hidden" if move.placement else "no_room")
    elif technique in family.NAKED_SETS:
        yield say("naked_set")
    elif technique in family.FISH:
        yield say("fish")
        yield say("used_up")
    elif technique in family.WINGS:
        *wings, pivot = move.cells
        is_xy = technique is Technique.XY_WING
        yield say(
            "xy_wing" if is_xy else "xyz_wing",
            pivot=words.named([pivot]),
            choices=words.symbols(sorted(words.position.candidates[pivot]), "or"),
            holders=words.named(wings if is_xy else move.cells, "or"),
        )
    elif technique in family.LOOPS:
        yield say("loop")
        yield say(f"loop_{_TYPES[move.variant]}", name=words.named(move.removals[0][:1]))
    elif technique is Technique.BUG:
        yield say("grave", len(move.surplus), surplus=words.candidates(move.surplus, "digits_in"))
        yield say(f"grave_{_TYPES[move.variant]}", len(move.surplus))
    else:
        victims = words.candidates(move.removals, "digits_in", "or")
        key = "pair_exclusion" if len(move.cells) == 2 else "triple_exclusion"
        yield say(key, victims=victims)
