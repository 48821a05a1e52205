"""A kind of Sudoku is a shape and a set of rules, as in `6x6+killer`. Some can be generated."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import combinations

from gridpress.errors import RequestError
from gridpress.puzzle.rules import RULES
from gridpress.puzzle.rules.conditions import Meaning
from gridpress.puzzle.rules.rule import Aim, OwnField, Rule, levels
from gridpress.puzzle.shapes import SHAPES, Cells, Shape

# In the order in which a book has them. Each rule has its own aim, for itself alone on 9x9.
_AIMS = {
    "classic": Aim(levels("extreme", beginner=(36, 45), easy=(28, 35), medium=(17, 32)), 1, 17),
    "4x4": Aim(levels("beginner", beginner=(5, 8)), 10, 4),
    "6x6": Aim(levels(beginner=(16, 20), easy=(8, 16)), 4, 8),
    "8x8": Aim(levels("expert", beginner=(28, 36), easy=(22, 28), medium=(7, 26)), 6, 7),
    "12x12": Aim(levels(beginner=(70, 84), easy=(54, 68), medium=(11, 62)), 15, 11),
    "16x16": Aim(levels(beginner=(136, 156), easy=(108, 130), medium=(15, 116)), 60, 15),
    **{name: RULES[name].aim for name in ("x", "hyper", "jigsaw", "killer")},
    "samurai": Aim(levels("expert", beginner=(150, 180), easy=(120, 145), medium=(8, 130)), 150, 8),
    **{name: rule.aim for name, rule in RULES.items()},
    "twodoku": Aim(levels("expert", beginner=(64, 78), easy=(50, 62), medium=(8, 56)), 60, 8),
    "butterfly": Aim(levels("expert", beginner=(52, 66), easy=(38, 50), medium=(8, 44)), 60, 8),
    "6x6+jigsaw": Aim(levels(beginner=(12, 16), easy=(5, 12)), 20, 5),
    "6x6+killer": Aim(levels(beginner=(4, 8), easy=(0, 0)), 20),
    "6x6+thermo": Aim(levels(easy=(2, 8), medium=(0, 6)), 40),
    "6x6+x": Aim(levels(easy=(5, 12)), 10, 5),
    "arrow+thermo": Aim(levels(easy=(12, 20), medium=(0, 14)), 150),
    "jigsaw+killer": Aim(levels(easy=(0, 0)), 60),
    "jigsaw+x": Aim(levels(easy=(20, 28), medium=(8, 26)), 100, 8),
    "killer+x": Aim(levels(easy=(0, 0)), 60),
}
_NOT_GENERATED = Aim({}, 1)


@dataclass(frozen=True, eq=False)
class Kind(Shape):
    """Get one from `kind_named`. There is only one of each."""

    shape: str
    """The name of the kind that has the same shape, and no rules."""
    rules: tuple[Rule, ...]
    """In alphabetical order."""
    clues: Mapping[str, tuple[int, int]]
    attempt_cost: int
    fewest_clues: int
    """These three are its `Aim`. A kind that cannot be generated has no levels in `clues`."""

    @cached_property
    def brings(self) -> tuple[OwnField, ...]:
        """The fields in which each puzzle brings rules of its own."""
        fields: tuple[OwnField, ...] = ("regions", "cages", "marks")
        return tuple(each for each in fields if any(rule.brings == each for rule in self.rules))

    @cached_property
    def marks(self) -> dict[str, Rule]:
        """The names of the marks that it may have, each with its rule."""
        return {name: rule for rule in self.rules for name in rule.marks}

    @cached_property
    def meanings(self) -> tuple[Meaning, ...]:
        """None if houses are all that it has."""
        return tuple(meaning for rule in self.rules for meaning in rule.meanings)

    @cached_property
    def extra_houses(self) -> dict[str, Cells]:
        return {name: cells for rule in self.rules for name, cells in rule.houses(self).items()}

    @cached_property
    def is_classic(self) -> bool:
        return self.name == "classic"

    @property
    def is_plain(self) -> bool:
        """Whether the number of its cells says all there is to know of its rules."""
        return self is plain_kind(self.cell_count)

    @property
    def is_small(self) -> bool:
        """Whether its grids are few enough to meet one twice, and mostly give trivial puzzles."""
        return self.digits < 8

    @property
    def has_few_grids(self) -> bool:
        """Whether a series would use them up, so that each must serve again with other clues."""
        return self.digits == 4

    @property
    def has_regions(self) -> bool:
        return "regions" in self.brings

    @property
    def has_cages(self) -> bool:
        return "cages" in self.brings

    @cached_property
    def counts_digits(self) -> bool:
        """Whether its rules look at the digits' values, so that letters or shapes will not do."""
        digits = range(1, self.digits + 1)
        return any(
            len({rule.tells(one, other, self.digits) for one in digits for other in digits}) > 1
            for rule in self.rules
        )

    def with_rules(self, rules: Iterable[Rule]) -> "Kind":
        """The same shape with other rules."""
        return _kind_of(self.shape, frozenset(rule.name for rule in rules))


def kind_named(name: str | None) -> Kind:
    """In any order, and with `+` or spaces between its parts. With no name, the classic kind."""
    return _read("classic" if name is None else str(name))


@lru_cache(maxsize=256)
def _read(name: str) -> Kind:
    parts = {"classic" if x == "9x9" else x for x in name.lower().replace("+", " ").split()}
    unknown = parts - SHAPES.keys() - RULES.keys()
    if unknown or not parts:
        raise RequestError(
            "unknown kind {given!r:.60}; a kind is a shape ({shapes}) and any rules ({rules}), "
            "joined by +",
            code="unknown",
            given=min(unknown) if len(parts) > 1 else name,
            shapes=", ".join(SHAPES),
            rules=", ".join(RULES),
        )
    shapes = sorted(parts & SHAPES.keys())
    if len(shapes) > 1:
        raise RequestError(f"a kind has one shape, and cannot be both {shapes[0]} and {shapes[1]}")
    return _kind_of(shapes[0] if shapes else "classic", frozenset(parts & RULES.keys()))


@cache
def _kind_of(shape_name: str, names: frozenset[str]) -> Kind:
    shape, rules = SHAPES[shape_name], tuple(RULES[name] for name in sorted(names))
    for rule in rules:
        if lacking := rule.needs(shape):
            raise RequestError(f"the rule {rule.name} needs {lacking}, which a {shape.name} lacks")
    for one, other in combinations(rules, 2):
        if one.marks.keys() & other.marks:
            raise RequestError(f"{one.name} and {other.name} have the same marks; choose one")
    name = "+".join([shape.name] * (shape.name != "classic" or not rules) + sorted(names))
    aim = _AIMS.get(name, _NOT_GENERATED)
    return Kind(name, shape.box_height, shape.box_width, shape.grids, shape.name, rules, *aim)


KINDS = {name: kind_named(name) for name in _AIMS}
"""Those that can be generated. Any other is had from `kind_named`."""


def nearest_made(kind: Kind) -> Kind:
    """The one of `KINDS` with the fewest parts to add or drop. Rules count for more than size."""

    def distance(other: Kind) -> tuple[float, int]:
        lacking, added = set(kind.rules) - set(other.rules), set(other.rules) - set(kind.rules)
        apart = len(lacking) + 1.5 * len(added) + 0.9 * (other.shape != kind.shape)
        return apart, abs(other.cell_count - kind.cell_count)

    return min(KINDS.values(), key=distance)


def plain_kind(cell_count: int) -> Kind | None:
    """The kind that a grid of this size is taken to be, unless something says otherwise."""
    return next((KINDS[name] for name in SHAPES if KINDS[name].cell_count == cell_count), None)
