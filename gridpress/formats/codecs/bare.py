"""The formats that hold cells and nothing else: a line to a puzzle, or SadMan's nine rows."""

from collections.abc import Iterable, Iterator

from gridpress.formats.codecs.codec import Codec
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle


def _txt(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[str]:
    kind = None
    for puzzle in puzzles:
        if kind not in (None, puzzle.kind):
            # Else a small puzzle among large ones could not be told from a broken line.
            yield f"# kind: {puzzle.kind}\n"
        kind = puzzle.kind
        yield (Grid.of(puzzle).in_symbols(symbols).text if symbols else puzzle.puzzle) + "\n"


def _sdm(puzzles: Iterable[Puzzle], _symbols: str | None) -> Iterator[str]:
    return (puzzle.puzzle.replace(".", "0") + "\n" for puzzle in puzzles)


def _sdk(puzzles: Iterable[Puzzle], _symbols: str | None) -> Iterator[str]:
    (puzzle,) = puzzles
    yield f"#L{puzzle.level.capitalize()}\n"
    yield from (puzzle.puzzle[start : start + 9] + "\n" for start in range(0, 81, 9))


TXT = Codec("txt", _txt, ("classic", "4x4", "6x6", "8x8", "12x12", "16x16", "samurai"))
SDM = Codec("sdm", _sdm, ("classic",), has_symbols=False)
SDK = Codec("sdk", _sdk, ("classic",), has_symbols=False, holds_one=True)
