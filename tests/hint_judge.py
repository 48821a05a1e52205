"""Judges a hint from the rules and its pictures alone. It shares no code with the choice of hints.

Pencil marks are a set of `(cell, digit)`. A step's picture is read as a claim, which the judge then
proves on marks of its own: with every step before it, and with each of those left out.
"""

from functools import cache
from itertools import combinations, pairwise, product

import gridpress
from tests import reference

SINGLES = {"full-house", "cage-remainder", "last-candidate", "naked-single"}
SINGLES |= {"hidden-single-box", "hidden-single-line"}
SYMBOLS = ".123456789ABCDEFG"


def rules_of(puzzle):
    """The keywords with which the library reads a record's puzzle."""
    return {key: getattr(puzzle, key) for key in ("kind", "regions", "cages", "marks")}


def hints_for(puzzle, grid=None):
    """Each hint that it takes to fill the grid, after the digits that it was asked with."""
    grid = list(grid or puzzle.puzzle)
    while hint := gridpress.hint(puzzle.puzzle, "".join(grid), **rules_of(puzzle)):
        yield [SYMBOLS.index(symbol) for symbol in grid], hint
        cell = hint.steps[-1].picture.placed[0] if hint.steps else hint.area[0]
        grid[cell] = SYMBOLS[hint.digit]


class Judge:
    def __init__(self, puzzle):
        rules = reference.Rules.of(puzzle)
        self.digits = range(1, len(rules.digits) + 1)
        self.solution = [SYMBOLS.index(symbol) for symbol in puzzle.solution]
        self.cages = {tuple(cage["cells"]): cage["sum"] for cage in puzzle.cages or ()}
        self.marks = puzzle.marks or ()
        self.rules = {}
        """By one cell or two, the names of what holds there."""
        for name, cells, _ in rules.conditions:
            self.rules.setdefault(tuple(cells), []).append(name)
        self.houses = [set(house) for house in rules.houses]
        cells = range(len(self.solution))
        self.houses_of = [[house for house in self.houses if cell in house] for cell in cells]
        apart = [each for name, each, _ in rules.conditions if name in ("cage", "apart")]
        self.peers = [
            set().union(*self.houses_of[cell], *(c for c in apart if cell in c)) - {cell}
            for cell in cells
        ]

    def faults(self, values, hint):
        """What is wrong with the hint for a grid that holds these digits."""
        self.values = values
        start = marks = self.pencil_marks()
        for step in hint.steps:
            picture = step.picture
            if as_marks(picture) != marks or list(picture.values) != values:
                yield "a picture shows other candidates"
            if step.technique not in SINGLES and next(self.singles(marks), None):
                yield "a pattern beside a single"
            struck, placed = self.proved(step, marks)
            if placed != picture.placed or (not placed and struck != set(picture.struck)):
                yield "a step does not follow"
            if any(self.solution[cell] == digit for cell, digit in picture.struck):
                yield "a true candidate is struck"
            marks = marks - struck
        if not hint.steps:
            yield from ["a digit given away beside a single"] * any(self.singles(start))
            return
        goal = hint.steps[-1].picture.placed
        if not self.solution[goal[0]] == goal[1] == hint.digit or values[goal[0]]:
            yield "a wrong digit"
        marks = start
        for index, step in enumerate(hint.steps[:-1]):
            if self.reaches(goal, hint.steps[index + 1 :], marks):
                yield "a step can be left out"
            marks = marks - set(step.picture.struck)

    def reaches(self, goal, steps, marks):
        for step in steps:
            struck, placed = self.proved(step, marks)
            if placed == goal:
                return True
            marks = marks - struck
        return self.is_last(goal, marks)

    def pencil_marks(self):
        values, marks = self.values, set()
        for cell in (cell for cell, value in enumerate(values) if not value):
            free = set(self.digits) - {values[peer] for peer in self.peers[cell]}
            tests = [reference.MARKS.get(name, bool) for name in self.rules.get((cell,), ())]
            marks |= {(cell, digit) for digit in free if all(fits(digit) for fits in tests)}
        return marks

    def singles(self, marks):
        yield from (each for each in marks if self.is_last(each, marks))
        for cage in self.cages:
            if len(empty := [cell for cell in cage if not self.values[cell]]) == 1:
                yield empty[0], self.solution[empty[0]]

    def groups(self, cell, digit):
        """The sets with this candidate in which exactly one is true."""
        yield {(cell, each) for each in self.digits}
        yield from ({(each, digit) for each in house} for house in self.houses_of[cell])

    def is_last(self, candidate, marks):
        return any(group & marks == {candidate} for group in self.groups(*candidate))

    def rivals(self, cell, digit):
        others = {(cell, each) for each in self.digits if each != digit}
        return others | {(peer, digit) for peer in self.peers[cell]}

    def seen_by_all(self, cells, digit):
        return set.intersection(*({(peer, digit) for peer in self.peers[cell]} for cell in cells))

    def proved(self, step, marks):
        """The candidates that the step's pattern strikes from these marks, and what it places."""
        picture, name = step.picture, step.technique
        if name in SINGLES and name != "cage-remainder":
            where = [product(house, picture.placed[1:]) for house in picture.houses]
            group = set(*where) or set(product(picture.highlighted, self.digits))
            return set(), picture.placed if group & marks == {picture.placed} else None
        if picture.chains:
            return self.by_chains(step, marks)
        if any(word in name for word in ("cage", "combination", "45", "innies")):
            return self.by_sum(step, marks)
        if name.startswith(("line-", "arrow-", "sandwich-")):
            return self.by_run(step, marks) & marks, None
        word = next(word for word in PATTERNS if word in name)
        struck = PATTERNS[word](self, picture, marks) & marks
        if not name.startswith("direct"):
            return struck, None
        left = set(product(picture.houses[-1], picture.placed[1:])) & marks - struck
        return set(), picture.placed if left == {picture.placed} else None

    def covering(self, picture, marks):
        (digit,) = {digit for _, digit in picture.circled}
        base = set(product(sum(picture.houses[: len(picture.covers)], ()), [digit]))
        cover = set(product(sum(picture.covers, ()), [digit]))
        return cover - base if base & marks <= cover else set()

    def naked(self, picture, marks):
        cells = picture.highlighted
        digits = {digit for cell, digit in marks if cell in cells}
        others = set(picture.houses[0]) - set(cells)
        return set(product(others, digits)) if len(digits) == len(cells) else set()

    def hidden(self, picture, marks):
        digits = {digit for _, digit in picture.circled}
        cells = {cell for cell, _ in set(product(picture.houses[0], digits)) & marks}
        return (
            set(product(cells, set(self.digits) - digits)) if len(cells) == len(digits) else set()
        )

    def fillings(self, cells, marks):
        options = [[(cell, d) for d in self.digits if (cell, d) in marks] for cell in cells]
        for way in product(*options):
            if not any(b in self.rivals(*a) for a, b in combinations(way, 2)):
                yield way

    def wing(self, picture, marks):
        """It is one only while its cells keep to the circled digits."""
        if set(product(picture.highlighted, self.digits)) & marks != set(picture.circled):
            return set()
        digit = picture.struck[0][1]
        assert all(digit in dict(way).values() for way in self.fillings(picture.highlighted, marks))
        return self.seen_by_all([cell for cell, each in picture.circled if each == digit], digit)

    def exclusion(self, picture, marks):
        cells = picture.highlighted
        common = set.intersection(*(self.peers[cell] for cell in cells))
        around = [{d for d in self.digits if (c, d) in marks} for c in common if not self.values[c]]
        ways = self.fillings(cells, marks)
        kept = (way for way in ways if all(own - {digit for _, digit in way} for own in around))
        return set(product(cells, self.digits)).difference(*kept)

    def mark(self, picture, marks):
        (cell,), (other,) = picture.highlighted, {cell for cell, _ in picture.circled}
        known = [d for d in self.digits if (other, d) in marks or self.values[other] == d]
        cases = []  # Several rules may hold between the two, and the step uses one.
        for way in (1, -1):
            for name in reference.MARKS.keys() & self.rules.get((cell, other)[::way], ()):
                rule = reference.MARKS[name]
                fitting = {a for a in self.digits for b in known if a != b and rule(*(a, b)[::way])}
                cases.append(set(product([cell], set(self.digits) - fitting)) & marks)
        return min(cases, key=lambda struck: (len(set(picture.struck) - struck), len(struck)))

    def by_run(self, step, marks):
        """What no filling of the line, the arrow or the sandwich has."""
        cells, name = step.picture.highlighted, step.technique
        own = next(each for each in self.marks if tuple(each["cells"]) == cells)
        ends = {1, len(self.digits)}
        free = set(self.digits) - ends if name == "sandwich-ends" else set()
        options = [
            {self.values[cell]}
            if self.values[cell]
            else free | {d for d in self.digits if (cell, d) in marks or name.endswith("limits")}
            for cell in cells
        ]
        if name.startswith("line"):
            kept = along_line(options, reference.MARKS[own["mark"]])
        elif name.startswith("arrow"):
            houses = [self.houses_of[cell] for cell in cells]
            kept = on_arrow(options, lambda a, b: any(cells[a] in each for each in houses[b]))
        else:
            kept = in_sandwich(tuple(map(frozenset, options)), own["sum"])
            kept = [each | free if each & free else each for each in kept]
        return {
            (x, d)
            for x, left in zip(cells, kept, strict=True)
            for d in self.digits
            if d not in left
        }

    def loop(self, picture, marks):
        """One of the loop's further candidates is true, or else there would be two solutions."""
        cells = set(picture.highlighted)
        assert all(len(cells & house) in (0, 2) for house in self.houses)
        pair = {digit for cell, digit in picture.circled if cell in cells}
        further = set(product(cells, set(self.digits) - pair)) & marks
        guards, extra = map(set, zip(*further, strict=True))
        if not picture.houses:
            if len(guards) == 1:
                return set(product(guards, pair))
            return self.seen_by_all(guards, *extra) if len(extra) == 1 else set()
        rest = set(picture.houses[0]) - guards
        if len(guards) != 2 or not guards <= set(picture.houses[0]):
            return set()
        helpers = {cell for cell, _ in picture.circled} - cells
        if not helpers:
            (kept,) = pair - {picture.struck[0][1]}
            return (
                set() if marks & set(product(rest, [kept])) else set(product(guards, pair - {kept}))
            )
        if picture.struck[0][0] not in helpers:
            return self.with_naked_set(helpers, extra, rest, marks)
        digits = pair | {digit for _, digit in picture.circled}
        holders = {cell for cell, _ in marks & set(product(rest, digits))}
        if extra & digits or len(holders) != len(digits) - 1:
            return set()
        return set(product(holders, set(self.digits) - digits))

    def with_naked_set(self, helpers, extra, rest, marks):
        digits = extra | {digit for cell, digit in marks if cell in helpers}
        return set(product(rest - helpers, digits)) if len(digits) == len(helpers) + 1 else set()

    def grave(self, picture, marks):
        cells = set(picture.highlighted)
        surplus = {each for each in picture.circled if each[0] in cells}
        if helpers := {cell for cell, _ in picture.circled} - cells:
            rest, extra = set(picture.houses[0]) - cells, {digit for _, digit in surplus}
            struck = self.with_naked_set(helpers, extra, rest, marks)
        elif picture.houses:
            plain = set(product(cells, self.digits)) & marks - surplus
            struck = {(a, digit) for a, digit in plain if not set(product(cells, [digit])) <= plain}
        elif len(cells) == 1:
            struck = set(product(cells, self.digits)) - surplus
        else:
            struck = set.intersection(*(self.rivals(*each) for each in surplus))
        rest = marks - surplus
        is_grave = all(len(group & rest) == 2 for each in rest for group in self.groups(*each))
        return struck if is_grave else set()

    def by_sum(self, step, marks):
        picture, name, values = step.picture, step.technique, self.values
        cells, caged = picture.highlighted, sum(picture.cages, ())
        total = sum(self.cages[cage] for cage in picture.cages)
        if "45" in name or "innies" in name or name == "split-cage":
            caged = set(caged) ^ set(sum(picture.houses, ()))
            total = abs(sum(self.digits) * len(picture.houses) - total)
        assert set(cells) == {cell for cell in caged if not values[cell]}
        total -= sum(values[cell] for cell in caged)
        if len(cells) == 1:
            return set(), (cells[0], total)
        if name == "single-combination":
            free = set(self.digits) - {values[cell] for cell in caged}
            (digits,) = (each for each in combinations(free, len(cells)) if sum(each) == total)
            return set(product(cells, set(self.digits) - set(digits))) & marks, None
        own = set(product(cells, self.digits)) & marks
        differ = all(a in self.peers[b] for a, b in combinations(cells, 2))

        def can_be(allowed, needed=0):
            options = [frozenset(d for d in self.digits if (c, d) in allowed) for c in cells]
            return can_fill(tuple(options), total, differ, needed)

        digit = picture.circled[0][1]
        places = {each for each in own if each[1] == digit}
        if name == "cage-must-hold":
            victims = self.seen_by_all([cell for cell, _ in places], digit)
            return set() if can_be(own - places) else victims & marks, None
        if name != "digit-locked-in-cage":
            digit = 0
        elif not set(product(picture.houses[0], [digit])) & marks <= own:
            return set(), None
        fixing = {x: {each for each in own if each[0] != x[0] or each == x} for x in own}
        return {x for x in own if not can_be(fixing[x], digit)}, None

    def by_chains(self, step, marks):
        chains, picture = step.picture.chains, step.picture
        is_cycle = step.technique.endswith("cycle")
        remembers = step.technique.startswith(("nishio", "dynamic"))
        claims = [[((link.cell, link.digit), link.holds) for link in links] for links in chains]
        for links in claims:
            links = [*links, links[0]] if is_cycle else links
            for index in range(1, len(links)):
                known = links[0 if remembers else index - 1 : index]
                if not self.follows(*links[index], known, marks, step.technique.endswith("plus")):
                    return set(), None
        if is_cycle:
            (links,) = claims
            seen = (
                self.seen_by_all([a, b], digit)
                for ((a, digit), _), ((b, other), _) in product(links[::2], links[1::2])
                if digit == other
            )
            cells = {cell for (cell, _), _ in links}
            return {each for each in set().union(*seen) & marks if each[0] not in cells}, None
        starts = {links[0][0] for links in claims}
        if len(claims) == 1:
            (links,) = claims
            assert (links[-1][0], not links[-1][1]) in links
            candidate, holds = links[0][0], not links[0][1]
        else:
            groups = self.groups(*min(starts))
            if len(starts) > 1 and not any(group & marks == starts for group in groups):
                return set(), None
            assert all(a[-1] == b[-1] for a, b in pairwise(claims))
            candidate, holds = claims[0][-1]
        assert candidate == (picture.placed or picture.struck[0])
        return (set(), candidate) if holds else ({candidate} & marks, None)

    def follows(self, candidate, holds, known, marks, by_patterns):
        false = {each for each, is_true in known if not is_true}
        if holds:
            return any(group & marks <= false | {candidate} for group in self.groups(*candidate))
        rivals = self.rivals(*candidate)
        if any(is_true and each in rivals for each, is_true in known):
            return True
        if not by_patterns:
            return False
        left = marks - false - rivals
        groups = [group & left for each in rivals & marks for group in self.groups(*each)]
        forced = {each for group in groups if len(group) == 1 for each in group}
        return not all(groups) or any(self.rivals(*each) & forced for each in forced)


PATTERNS = {
    "pointing": Judge.covering,
    "claiming": Judge.covering,
    "x-wing": Judge.covering,
    "fish": Judge.covering,
    "naked": Judge.naked,
    "hidden": Judge.hidden,
    "wing": Judge.wing,
    "exclusion": Judge.exclusion,
    "mark": Judge.mark,
    "dot": Judge.mark,
    "neighbour": Judge.mark,
    "unique": Judge.loop,
    "bug": Judge.grave,
}


def along_line(options, fits):
    kept = [set(each) for each in options]
    for _ in options:
        for one, other in pairwise(kept):
            one &= {a for a in one for b in other if fits(a, b)}
            other &= {b for a in one for b in other if fits(a, b)}
    return kept


def on_arrow(options, share_a_house):
    ways = [
        (sum(shaft), *shaft)
        for shaft in product(*options[1:])
        if sum(shaft) in options[0]
        and not any(
            a == b and share_a_house(at, later)
            for (at, a), (later, b) in combinations(enumerate(shaft, 1), 2)
        )
    ]
    return [set(each) for each in zip(*ways, strict=True)]


@cache
def in_sandwich(options, total):
    """Like a person, it arranges each choice of ends and filling by singles alone."""
    size = len(options)
    ends, middle, kept = {1, size}, set(range(2, size)), [set() for _ in options]
    for first, last in combinations(range(size), 2):
        for filling in (set(x) for x in combinations(middle, last - first - 1) if sum(x) == total):
            allowed = [filling if first < at < last else middle - filling for at in range(size)]
            allowed[first] = allowed[last] = ends
            if trial := by_singles([a & b for a, b in zip(allowed, options, strict=True)]):
                kept = [a | b for a, b in zip(kept, trial, strict=True)]
    return kept


def by_singles(house):
    for _, digit in product(house, range(1, len(house) + 1)):
        places = [each for each in house if digit in each]
        owners = [each for each in places if len(each) == 1]
        if not places or len(owners) > 1 or not all(house):
            return None
        for each in places:
            each &= (
                {digit}
                if len(places) == 1
                else each - {digit}
                if owners and len(each) > 1
                else each
            )
    return house


def as_marks(picture):
    return {(cell, digit) for cell, own in enumerate(picture.candidates) for digit in own}


@cache
def can_fill(options, total, differ, needed):
    """Whether one digit of each of the options makes the total, with the needed one if not 0."""
    if not options:
        return total == needed == 0
    return any(
        can_fill(
            tuple(rest - {digit} if differ else rest for rest in options[1:]),
            total - digit,
            differ,
            0 if digit == needed else needed,
        )
        for digit in options[0]
        if digit <= total
    )
