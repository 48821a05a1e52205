"""Google's OR-Tools as a solver, for the rules as `tests/reference.py` writes them out."""

from itertools import combinations, product

from ortools.sat.python import cp_model

from tests import reference


def has_another_solution(rules, clues, solution):
    model, digits = cp_model.CpModel(), range(1, rules.size + 1)
    holds = [{digit: model.new_bool_var("") for digit in digits} for _ in clues]
    values = [sum(digit * own[digit] for digit in digits) for own in holds]
    for own, clue in zip(holds, clues, strict=True):
        model.add_exactly_one(own.values())
        if clue != ".":
            model.add(own[rules.digits.index(clue) + 1] == 1)
    for house, digit in product(rules.houses, digits):
        model.add_exactly_one(holds[cell][digit] for cell in house)
    for name, cells, total in rules.conditions + rules.innies():
        if name == "cage":
            model.add(sum(values[cell] for cell in cells) == total)
            # The sum says it all, but a choice among the sets of digits is far quicker to search.
            sets = [each for each in combinations(digits, len(cells)) if sum(each) == total]
            chosen = {each: model.new_bool_var("") for each in sets}
            model.add_exactly_one(chosen.values())
            for digit in digits:
                lacking = [chosen[each] for each in sets if digit not in each]
                model.add_exactly_one(*(holds[cell][digit] for cell in cells), *lacking)
        elif name == "arrow":
            model.add(values[cells[0]] == sum(values[cell] for cell in cells[1:]))
        elif name == "sandwich":
            _add_sandwich(model, [holds[x] for x in cells], [values[x] for x in cells], total)
        else:
            for way in product(digits, repeat=len(cells)):
                if not reference.holds(name, way):
                    model.add_bool_or(~holds[x][digit] for x, digit in zip(cells, way, strict=True))
    known = zip(holds, solution, strict=True)
    model.add_bool_or(~own[rules.digits.index(symbol) + 1] for own, symbol in known)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 0
    status = solver.solve(model)
    assert status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    return status == cp_model.OPTIMAL


def _add_sandwich(model, holds, values, total):
    for first, last in product(range(len(holds)), repeat=2):
        between = values[min(first, last) + 1 : max(first, last)]
        ends = holds[first][1], holds[last][len(holds)]
        model.add(sum(between) == total).only_enforce_if(*ends)
