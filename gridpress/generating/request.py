"""What to generate: the options, checked once and put in a normal form."""

from dataclasses import dataclass
from typing import Any, Self

from gridpress.errors import RequestError
from gridpress.generating import feasible
from gridpress.generating.ranges import Range, minutes_range, spelled_range
from gridpress.grading.levels import TOP_RATING, level_named, level_of
from gridpress.grading.techniques import technique_named
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.symmetry import symmetry_named


@dataclass(frozen=True, slots=True)
class Request:
    kind: str
    symmetry: str
    ratings: tuple[float, float]
    clues: tuple[int, int]
    needs: str | None
    minutes: tuple[float, float] | None

    @classmethod
    def parse(
        cls,
        level: str | None = None,
        *,
        kind: str | None = None,
        symmetry: str | None = None,
        clues: Range | None = None,
        rating: Range | None = None,
        needs: str | None = None,
        minutes: Range | None = None,
    ) -> Self:
        """Refuse, with the reason, whatever is mistyped or known to be impossible."""
        rules = kind_named(kind)
        symmetry = symmetry_named("rot180" if symmetry is None else symmetry)
        technique = None if needs is None else technique_named(needs)
        if level is None and rating is None:
            level = feasible.implied_level(rules, technique, minutes)
        ratings = feasible.ratings_within(
            rules, None if level is None else level_named(level), rating
        )
        if technique is not None:
            ratings = feasible.ratings_with(rules, technique, ratings)
        if minutes is not None and not rules.is_classic:
            raise RequestError(f"minutes are estimated for classic puzzles only, not {rules.name}")
        usual_clues = feasible.default_clues(rules, ratings)
        return cls(
            kind=rules.name,
            symmetry=symmetry,
            ratings=ratings,
            clues=usual_clues if clues is None else feasible.clues_within(clues, rules, symmetry),
            needs=None if technique is None else technique.label,
            minutes=None if minutes is None else minutes_range(minutes),
        )

    @property
    def level(self) -> str | None:
        """None if the ratings span several levels."""
        lowest, highest = map(level_of, self.ratings)
        return lowest.name if lowest is highest else None

    @property
    def tenths(self) -> tuple[int, int]:
        return round(10 * self.ratings[0]), round(10 * self.ratings[1])

    def options(self) -> dict[str, Any]:
        """The same request as keywords for `parse` or `generate`, ready for JSON."""
        return {
            "level": self.level,
            "kind": self.kind,
            "symmetry": self.symmetry,
            "clues": list(self.clues),
            "rating": list(self.ratings),
            "needs": self.needs,
            "minutes": self.minutes and list(self.minutes),
        }

    def describe(self) -> str:
        """A few words, which leave out the defaults: `hard, 30 clues, needs x-wing`."""
        any_rating = self.ratings == (1.0, TOP_RATING)
        whole_levels = any_rating or self.ratings == level_of(self.ratings[0]).ratings
        usual_clues = self.clues == feasible.default_clues(kind_named(self.kind), self.ratings)
        parts = (
            "any level" if any_rating else self.level,
            None if whole_levels else f"rated {spelled_range(self.ratings, '.1f')}",
            None if self.kind == "classic" else self.kind,
            None if self.symmetry == "rot180" else f"symmetry {self.symmetry}",
            None if usual_clues else f"{spelled_range(self.clues)} clues",
            self.needs and f"needs {self.needs}",
            self.minutes and f"{spelled_range(self.minutes)} minutes",
        )
        return ", ".join(part for part in parts if part)
