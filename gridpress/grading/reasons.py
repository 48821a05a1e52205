"""Why a step holds, what follows from it, and where to look for it."""

from collections.abc import Iterator, Sequence

from gridpress.engine.grade import graph, step
from gridpress.engine.grade.moves import Move, Statement
from gridpress.engine.grade.techniques.chains.branching import CELL, DOUBLE, REGION
from gridpress.engine.rules.tables import OUTIES
from gridpress.grading import rework
from gridpress.grading.phrases import Phrases, highlighted_by
from gridpress.puzzle.ratings import WITH_MARKS, WITH_RUNS, WITH_SUMS, Technique
from gridpress.puzzle.rules.conditions import Form, Meaning
from gridpress.puzzle.rules.killer import combinations_of
from gridpress.puzzle.shapes import Cells

_TYPES = {
    step.ONE_CELL: "one_cell",
    step.ONE_DIGIT: "one_digit",
    step.NAKED_SET: "naked_set",
    step.HIDDEN_SET: "hidden_set",
    step.LAST_PLACES: "last_places",
}
_LOOKS = (
    ({Technique.FULL_HOUSE}, "look_last_cell"),
    (rework.HIDDEN_SINGLES, "look_hidden_single"),
    (rework.LOCKED | rework.FISH, "look_few_places"),
    (rework.HIDDEN_SETS, "look_hidden_set"),
    (rework.NAKED_SETS, "look_naked_set"),
    (rework.BY_45, "look_45"),
)


_REASONS = {
    graph.OWN_CELL: "by_last_candidate",
    graph.BY_LOCKED: "by_locked",
    graph.BY_HIDDEN_PAIR: "by_hidden_pair",
    graph.BY_NAKED_PAIR: "by_naked_pair",
    graph.BY_X_WING: "by_x_wing",
}


def reason(words: Phrases, behind: Sequence[Meaning]) -> str:
    """`behind` are the rules that it rests on, though its pattern does not show them."""
    move = words.move
    if move.technique in rework.IN_A_CAGE:
        sentences = _cage(words)
    elif move.technique in rework.BY_45:
        sentences = _rule_of_45(words)
    elif move.technique in WITH_MARKS:
        sentences = _mark(words)
    elif move.technique in WITH_RUNS:
        sentences = _run(words)
    else:
        sentences = _chains(words) if move.branches else _pattern(words, move)
    return " ".join(filter(None, (*sentences, *_rules_behind(words, behind))))


def _rules_behind(words: Phrases, behind: Sequence[Meaning]) -> Iterator[str]:
    """Each rule and, for a single, the moves by which a placed digit keeps a rival out."""
    position = words.position
    for meaning in behind:
        if meaning.form is Form.CAGE and words.move.technique in WITH_SUMS:
            continue
        yield words.say(_key(meaning))
        if meaning.form is Form.APART:
            without = position.keeping_only(tuple(x for x in behind if x is not meaning))
            for cell, value in rework.rivals_of_single(words.move, without):
                holder = min(x for x in position.peers[cell] if position.values[x] == value)
                digit, names = words.symbols([value]), [words.named([x]) for x in (holder, cell)]
                yield words.say("keeps_out", digit=digit, holder=names[0], name=names[1])


def _key(meaning: Meaning) -> str:
    return meaning.name.replace("-", "_")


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
    if move.technique in rework.NAKED_SINGLES:
        box = position.houses_of[move.cells[0]][0]
        sentence = words.say("look_naked_single", in_houses=words.within([box]))
        return sentence, tuple(position.cells_in(box))
    if move.technique in rework.IN_A_CAGE:
        return words.say("look_cage"), position.constraints.cages[move.variant].cells
    if move.technique in WITH_MARKS:
        return words.say("look_mark"), move.cells
    if move.technique in WITH_RUNS:
        form = position.constraints.runs[move.variant].meaning.form
        return words.say(f"look_{form.name.lower()}"), move.cells
    cells = highlighted_by(move)
    return words.say("look_chain" if move.branches else "look_cells", len(cells)), cells


def _pattern(words: Phrases, move: Move) -> Iterator[str]:
    say, technique = words.say, move.technique
    if technique is Technique.FULL_HOUSE:
        yield say("full_house")
    elif technique in rework.HIDDEN_SINGLES:
        yield say("hidden_single")
        yield say("kept_out", len(move.helpers)) if move.helpers else ""
    elif technique in rework.NAKED_SINGLES:
        yield say("naked_single" if technique is Technique.NAKED_SINGLE else "last_candidate")
        yield say("sees_the_rest") if move.helpers else ""
    elif technique in rework.LOCKED:
        yield say("locked")
        yield say("used_up")
        if move.placement:
            yield say("direct_locked", in_third=words.within([move.placed_house], move.houses))
    elif technique in rework.HIDDEN_SETS:
        yield say("only_places")
        yield say("direct_hidden" if move.placement else "no_room")
    elif technique in rework.NAKED_SETS:
        yield say("naked_set")
    elif technique in rework.FISH:
        yield say("fish")
        yield say("used_up")
    elif technique in rework.WINGS:
        *wings, pivot = move.cells
        is_xy = technique is Technique.XY_WING
        yield say(
            "xy_wing" if is_xy else "xyz_wing",
            pivot=words.named([pivot]),
            choices=words.symbols(sorted(words.position.candidates[pivot]), "or"),
            holders=words.named(wings if is_xy else move.cells, "or"),
        )
    elif technique in rework.LOOPS:
        yield say("loop")
        yield say(f"loop_{_TYPES[move.variant]}", name=words.named(move.removals[0][:1]))
    elif technique is Technique.BUG:
        yield say("grave", len(move.surplus), surplus=words.candidates(move.surplus, "digits_in"))
        yield say(f"grave_{_TYPES[move.variant]}", len(move.surplus))
    else:
        victims = words.candidates(move.removals, "digits_in", "or")
        key = "pair_exclusion" if len(move.cells) == 2 else "triple_exclusion"
        yield say(key, victims=victims)


def _cage(words: Phrases) -> Iterator[str]:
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


def _rule_of_45(words: Phrases) -> Iterator[str]:
    move, position, say = words.move, words.position, words.say
    cages, filled = rework.reckoning_of(move, position)
    is_outside = move.variant == OUTIES
    yield say("houses_total", sum=position.constraints.kind.house_total * len(move.houses))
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
        yield say("fitting_sets", sets=_sets(words)) if move.sets else ""
        yield _completion(words)


def _leaves(words: Phrases) -> str:
    return words.say("leaves_digit" if words.move.placement else "leaves", sum=words.move.total)


def _sets(words: Phrases) -> str:
    sets = ("+".join(words.symbols([each]) for each in digits) for digits in words.move.sets)
    return words.messages.listed(sets, "or")


def _completion(words: Phrases) -> str:
    """Needed where the sets alone do not show why a candidate goes."""
    in_sets = {each for digits in words.move.sets for each in digits}
    is_plain = in_sets and in_sets.isdisjoint(value for _, value in words.move.removals)
    return "" if is_plain else words.say("completion")


def _mark(words: Phrases) -> Iterator[str]:
    move, say = words.move, words.say
    constraints = words.position.constraints
    cells, meaning, _ = constraints.relations[move.variant]
    neighbour = say("neighbour", name=words.named(move.cells[1:]))
    if meaning.name == "greater":
        key, bound = ("greater", min) if cells == move.cells else ("less", max)
        limit = words.symbols([bound(move.values)])
        yield say(key, len(move.values), neighbour=neighbour, limit=limit)
        return
    yield say(_key(meaning), neighbour=neighbour)
    if meaning.name not in constraints.kind.marks:
        yield say("neighbour_is", len(move.values), neighbour=neighbour)
    else:
        allowed = words.symbols(rework.allowed_by_mark(move, words.position), "or")
        yield say("neighbour_allows", len(move.values), neighbour=neighbour, allowed=allowed)


def _run(words: Phrases) -> Iterator[str]:
    move, position, say = words.move, words.position, words.say
    cells, meaning, total = position.constraints.runs[move.variant]
    if meaning.form is Form.SANDWICH:
        yield from _sandwich(words, total)
        return
    yield say(_key(meaning), first=words.named(cells[:1]), last=words.named(cells[-1:]))
    if placed := [(cell, position.values[cell]) for cell in cells if position.values[cell]]:
        yield say("run_begun", held=words.candidates(placed, "digits_in"))
    left = position.left_by(move)
    choices = {cell: [value for own, value in left if own == cell] for cell in cells}
    kept = say("between_clauses").join(
        say("must_be", name=words.named([cell]), choices=words.symbols(values, "or"))
        for cell, values in choices.items()
        if values
    )
    yield say("run_limits" if move.technique.label.endswith("limits") else "run_cases", kept=kept)


def _sandwich(words: Phrases, total: int) -> Iterator[str]:
    move, greatest = words.move, words.position.constraints.digits
    ends = {"least": words.symbols([1]), "greatest": words.symbols([greatest])}
    yield words.say("sandwich", sum=total, **ends)
    if move.technique is Technique.SANDWICH_FILLING:
        digits = [words.position.values[cell] for cell in move.cells]
        first, last = sorted((digits.index(1), digits.index(greatest)))
        yield words.say("sandwich_filling", sum=total - sum(digits[first + 1 : last]))
    elif move.technique is Technique.SANDWICH_ENDS:
        sets = (x for size in range(greatest) for x in combinations_of(size, total, greatest - 1))
        sizes = sorted({len(each) for each in sets if 1 not in each})
        listed = words.messages.listed(map(str, sizes), "or")
        yield words.say("sandwich_ends", sizes[-1] if total else 0, sizes=listed, **ends)
    else:
        yield words.say("sandwich_cases", **ends)


def _chains(words: Phrases) -> Iterator[str]:
    """A text spells out every link, and a caption leaves them to arrows."""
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
    if move.technique in rework.CYCLES:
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
