"""The kinds of Sudoku, as data: the rules of each, and what the generator can make of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gridpress.errors import RequestError


@dataclass(frozen=True, slots=True, eq=False)
class Kind:
    name: str
    box_height: int
    box_width: int
    fewest_clues: int
    """No puzzle has fewer. Where the true minimum is unproven, one less than the digits."""
    clues: Mapping[str, tuple[int, int]]
    """The levels that can be generated, each with the range of clues to aim for."""
    attempt_cost: int
    """Roughly the work of one attempt at a puzzle, as a multiple of a classic one."""
    extra_houses: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    sample_regions: str | None = None
    """Only if each puzzle brings its own boxes: some to show where there is no puzzle."""

    @property
    def has_regions(self) -> bool:
        return self.sample_regions is not None

    @property
    def digits(self) -> int:
        return self.box_height * self.box_width

    @property
    def is_classic(self) -> bool:
        return self.name == "classic"

    @property
    def is_small(self) -> bool:
        """Whether its grids are few enough to meet one twice, and mostly give trivial puzzles."""
        return self.digits < 9

    @property
    def cell_count(self) -> int:
        return self.digits * self.digits


def _clues(
    beginner: tuple[int, int], easy: tuple[int, int], harder: tuple[int, int], *levels: str
) -> dict[str, tuple[int, int]]:
    return {"beginner": beginner, "easy": easy} | dict.fromkeys(levels, harder)


def block(side: int, top: int, left: int, height: int, width: int) -> tuple[int, ...]:
    rows, columns = range(top, top + height), range(left, left + width)
    return tuple(row * side + column for row in rows for column in columns)


_TO_HARD = ("medium", "hard")
_TO_EXTREME = (*_TO_HARD, "expert", "diabolical", "extreme")
_DIAGONALS = {
    "the falling diagonal": tuple(range(0, 81, 10)),
    "the rising diagonal": tuple(range(8, 73, 8)),
}
_WINDOWS = {
    f"window {number}": block(9, top, left, 3, 3)
    for number, (top, left) in enumerate(((1, 1), (1, 5), (5, 1), (5, 5)), 1)
}
_SAMPLE = "112233333411222333411122223441555666441555666447555686477799986777799888799998888"

KINDS = {
    kind.name: kind
    for kind in (
        Kind("classic", 3, 3, 17, _clues((36, 45), (28, 35), (17, 32), *_TO_EXTREME), 1),
        Kind("4x4", 2, 2, 4, {"beginner": (5, 8)}, 10),
        Kind("6x6", 2, 3, 8, _clues((16, 20), (8, 16), (8, 16), *_TO_HARD), 4),
        Kind("12x12", 3, 4, 11, _clues((70, 84), (54, 68), (11, 62), *_TO_HARD), 15),
        Kind("16x16", 4, 4, 15, _clues((136, 156), (108, 130), (15, 116), *_TO_HARD), 60),
        Kind("x", 3, 3, 8, _clues((34, 42), (24, 32), (8, 30), *_TO_EXTREME), 15, _DIAGONALS),
        Kind("hyper", 3, 3, 8, _clues((34, 42), (24, 32), (8, 30), *_TO_EXTREME), 15, _WINDOWS),
        Kind("jigsaw", 3, 3, 8, _clues((36, 45), (26, 34), (8, 32), *_TO_EXTREME), 20, {}, _SAMPLE),
    )
}


def kind_named(name: str | None) -> Kind:
    """With no name, the classic kind."""
    wanted = "classic" if name is None else str(name).strip().lower()
    if wanted not in KINDS:
        raise RequestError.unknown("kind", name, KINDS)
    return KINDS[wanted]


def plain_kind(cell_count: int) -> Kind | None:
    """The kind that a grid of this size is taken to be, unless something says otherwise."""
    return next((kind for kind in KINDS.values() if kind.cell_count == cell_count), None)
