"""A page's copy, from a publication's settings and the words of its language."""

from datetime import date

from gridpress.puzzle.grid import Grid
from publishing.drawing.fonts import FontError, Typeface
from publishing.pages.layout.copy import Answer, Copy
from publishing.settings.publication import Publication


def puzzle_copy(
    publication: Publication, face: Typeface, grid: Grid, level: str, day: date, number: str
) -> Copy:
    """`number` is from `label`."""
    show, captions = publication.show, publication.captions
    # An editor's own rules stand for all that is to be said.
    has_tips = show.tips and show.rules and grid.kind not in publication.rules
    has_notes = show.notes and show.grid and _can_set(face, captions.notes)
    return Copy(
        name=publication.name if show.name else "",
        title=publication.title_for(grid) if show.title else "",
        kind_name=captions.titles[grid.kind],
        number=captions.number.format(number=number) if show.number else "",
        dates=(captions.day(day), captions.day(day, weekday=False)) if show.date else (),
        level_name=publication.level_name(level) if show.level else "",
        level=level if show.stars else "",
        grid=grid if show.grid else None,
        rules=publication.rules_for(grid) if show.rules else "",
        rules_heading=captions.how_to_play,
        tips=tuple(tip for tip in captions.tips if has_tips and _can_set(face, tip)),
        notes_heading=captions.notes if has_notes else "",
        shading_key=captions.shading_key,
        credit=publication.credit if show.credit else "",
    )


def answer_copy(
    publication: Publication, solution: Grid, number: int, slot: int, *, is_last: bool = False
) -> Answer:
    captions = publication.captions
    if number and publication.show.number:
        return Answer(captions.answer_to.format(number=label(number, slot)), solution)
    return Answer(label(captions.answer if is_last else captions.previous_answer, slot), solution)


def label(number: int | str, slot: int) -> str:
    """Further puzzles of an issue are told apart as their files are."""
    return f"{number} ({slot})" if slot > 1 else str(number)


def _can_set(face: Typeface, text: str) -> bool:
    """Words that only fill room are no reason to refuse a paper's font."""
    try:
        face.regular.check(text)
        face.bold.check(text)
    except FontError:
        return False
    return True
