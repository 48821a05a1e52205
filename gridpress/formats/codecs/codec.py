"""What every format that Gridpress writes must say about itself."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from gridpress.errors import RequestError
from gridpress.puzzle.grid import symbols_for
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle


@dataclass(frozen=True, slots=True)
class Codec:
    name: str
    write: Callable[[Iterable[Puzzle], str | None], Iterator[str | bytes]]
    """Gives the pieces of a file that holds these puzzles, in this choice of symbols."""
    kinds: Collection[str]
    """Those whose rules it holds in full. Any other would be read back as another puzzle."""
    has_symbols: bool = True
    holds_one: bool = False
    is_text: bool = True
    has_hints: bool = False
    """Whether it also writes the `hints` of a record that has them."""
    most: int | None = None
    """The puzzles that one file can hold, where that is limited and more than one."""
    objection: Callable[[Puzzle], str | None] = lambda _: None
    """What it cannot hold of one puzzle, though it carries the kind."""

    def check(self, kind: str, symbols: str | None) -> None:
        if kind not in self.kinds:
            raise RequestError(
                f"{self.name} cannot carry {kind} puzzles; use jsonl or csv, "
                f"or select a `kind` that it can: {', '.join(self.kinds)}"
            )
        if symbols is not None and not self.has_symbols:
            raise RequestError(f"{self.name} has digits only; for `symbols` use txt, jsonl or csv")
        try:
            symbols_for(symbols, KINDS[kind].digits)
        except RequestError as error:
            raise RequestError(f"for the {kind} puzzles selected, {error}") from None

    def check_count(self, count: int) -> None:
        if self.most and count > self.most:
            raise RequestError(
                f"one {self.name} file holds at most {self.most:,} puzzles; ask for fewer"
            )

    def check_each(self, puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[Puzzle]:
        kind = None
        for count, puzzle in enumerate(puzzles, 1):
            self.check_count(count)
            if puzzle.kind != kind:
                self.check(kind := puzzle.kind, symbols)
            if objection := self.objection(puzzle):
                which = f"puzzle {puzzle.as_dict().get('id', puzzle.fingerprint)}"
                raise RequestError(f"{self.name} cannot carry {which}: {objection}")
            yield puzzle

    def encode(self, puzzles: Iterable[Puzzle], symbols: str | None = None) -> Iterator[bytes]:
        for piece in self.write(self.check_each(puzzles, symbols), symbols):
            yield piece.encode() if isinstance(piece, str) else piece
