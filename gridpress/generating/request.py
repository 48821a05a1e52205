"""What to generate: the options, checked against each other and with their defaults filled in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from gridpress.errors import RequestError
from gridpress.generating import feasible
from gridpress.generating.options import EDITED, PLAIN, PREFERRED, Options
from gridpress.generating.ranges import spelled_range
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.patterns import mask_of
from gridpress.puzzle.ratings import TOP_RATING, level_of

USUAL_SYMMETRY = "rot180"
_STRONG_SYMMETRIES = ("dihedral", "rot90")


@dataclass(frozen=True, slots=True)
class Request:
    kind: str
    symmetry: str
    ratings: tuple[float, float]
    clues: tuple[int, int]
    needs: str | None
    minutes: tuple[float, float] | None
    hardest: str | None
    without: tuple[str, ...] | None
    steps: int | None
    pattern: str | None
    style: str
    may_drop_symmetry: bool
    """When none was asked for, and the kind has so few symmetric puzzles that they run out."""

    @classmethod
    def parse(cls, level: str | None = None, **given: Any) -> Self:
        """From the keywords of `Options`. Refuses what is mistyped or known to be impossible."""
        asked = Options.parse(level=level, **given)
        kind = kind_named(asked.kind)
        ratings = feasible.ratings_for(kind, asked)
        if asked.minutes is not None and not kind.is_classic:
            raise RequestError(f"minutes are estimated for classic puzzles only, not {kind.name}")
        symmetry, clues = asked.symmetry or USUAL_SYMMETRY, feasible.default_clues(kind, ratings)
        if asked.pattern is not None:
            symmetry, clues = feasible.drawn_by(mask_of(asked.pattern), kind, asked)
        elif asked.clues is not None:
            clues = feasible.clues_within(asked.clues, kind, symmetry)
        if asked.style == EDITED:
            feasible.check_editable(kind, clues, asked.pattern and mask_of(asked.pattern))
        request = cls(
            kind.name, symmetry, ratings, clues, asked.needs, asked.minutes, asked.hardest,
            asked.without, asked.steps, asked.pattern, PLAIN,
            may_drop_symmetry=kind.has_few_grids and not (asked.symmetry or asked.pattern),
        )  # fmt: skip
        return replace(request, style=asked.style or request.usual_style)

    @classmethod
    def stored(cls, options: Mapping[str, Any]) -> Self:
        """From what `options` gave, in this release or an earlier one."""
        return cls.parse(**{"style": PLAIN, **options})

    @property
    def level(self) -> str | None:
        """None if the ratings span several levels."""
        lowest, highest = map(level_of, self.ratings)
        return lowest.name if lowest is highest else None

    @property
    def tenths(self) -> tuple[int, int]:
        return round(10 * self.ratings[0]), round(10 * self.ratings[1])

    @property
    def is_whole_level(self) -> bool:
        return self.ratings == level_of(self.ratings[0]).ratings

    @property
    def has_usual_clues(self) -> bool:
        return self.clues == feasible.default_clues(kind_named(self.kind), self.ratings)

    @property
    def usual_style(self) -> str:
        """The editorial rules are only a preference where an option may leave no room for them."""
        narrow = self.needs or self.hardest or self.minutes or self.pattern
        usual = self.is_whole_level and self.has_usual_clues
        return EDITED if usual and not narrow and not self._has_strong_symmetry else PREFERRED

    @property
    def _has_strong_symmetry(self) -> bool:
        """The smaller the grid, the fewer puzzles a symmetry leaves to choose from."""
        kind = kind_named(self.kind)
        if self.symmetry == "none" or self.may_drop_symmetry:
            return False
        if self.symmetry == USUAL_SYMMETRY:
            return kind.has_few_grids
        return kind.is_small or self.symmetry in _STRONG_SYMMETRIES

    def options(self) -> dict[str, Any]:
        """The form that is stored, and hashed with a seed. `stored` reads it.

        Release 1.0.0 knew only the first seven keys, so the others are left out unless set.
        """
        return {
            "level": self.level,
            "kind": self.kind,
            "symmetry": None if self.may_drop_symmetry else self.symmetry,
            "clues": list(self.clues),
            "rating": list(self.ratings),
            "needs": self.needs,
            "minutes": self.minutes and list(self.minutes),
        } | self._later_options(PLAIN)

    def as_asked(self) -> dict[str, Any]:
        """Stored with an idempotency key, so it must stay the same for the same options."""
        first = ("kind", "symmetry", "ratings", "clues", "needs", "minutes")
        return {name: getattr(self, name) for name in first} | self._later_options(self.usual_style)

    def _later_options(self, unsaid_style: str) -> dict[str, Any]:
        later = {
            "hardest": self.hardest,
            "without": self.without and list(self.without),
            "steps": self.steps,
            "pattern": self.pattern,
            "style": None if self.style == unsaid_style else self.style,
        }
        return {name: value for name, value in later.items() if value is not None}

    def describe(self) -> str:
        """A few words, which leave out the defaults: `hard, 30 clues, needs x-wing`."""
        any_rating = self.ratings == (1.0, TOP_RATING)
        implied = any_rating or self.is_whole_level or self.hardest
        details = Options(
            clues=None if self.has_usual_clues or self.pattern else self.clues,
            needs=self.needs,
            minutes=self.minutes,
            **self._later_options(self.usual_style),
        )
        parts = (
            "any level" if any_rating else self.level,
            None if implied else f"rated {spelled_range(self.ratings, '.1f')}",
            None if self.kind == "classic" else self.kind,
            None
            if self.symmetry == USUAL_SYMMETRY or self.pattern
            else f"symmetry {self.symmetry}",
            *details.in_words(),
        )
        return ", ".join(part for part in parts if part)
