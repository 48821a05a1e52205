"""Grids, steps, hints and games, as a page draws them and as its scripts need them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any

from fastapi import Request, Response

from app.actions.playing import LEVELS_BY_KIND, Aid, Game, Practice, Progress, identity_of
from app.web.pages import page
from gridpress.grading.hints import Hint
from gridpress.grading.steps import Step
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.rules.conditions import Form
from gridpress.puzzle.rules.figures import HAIRLINE, Disc, Patch, Path, Point, Stroke, Tone
from publishing.pages.layout.figure import Figure, Sign, around, figure_of
from publishing.pages.layout.steps import (
    BADGE_RADIUS,
    RING_RADIUS,
    Emphasis,
    Pencilled,
    StepFigure,
    frame_of,
    pencil_room,
    step_figure,
)

# The room that a cage's outline leaves for each digit of its sum, and below the sum.
_SUM_WIDTH, _SUM_HEIGHT = 0.125, 0.19
_TESTED_DIGITS = {Form.CELL: 1, Form.PAIR: 2, Form.LINE: 2}
_QUARTER = 8
"""The side of the part to which a grid of 12 or 16 zooms."""


@dataclass(frozen=True, slots=True)
class PageBoard:
    grid: Grid
    figure: Figure

    @property
    def rows(self) -> list[list[str | None]]:
        """For each place its symbol, which is empty for a blank and None for a samurai's gap."""
        symbols = dict(zip(self.grid.constraints.cells, self.grid.printed(), strict=True))
        lines = range(self.figure.side)
        return [[symbols.get((row, column)) for column in lines] for row in lines]

    @property
    def paths(self) -> list[tuple[str, str]]:
        """The figure as SVG paths with their classes, from the bottom up."""
        figure = self.figure
        cages = (
            path
            for cage in figure.cages
            for path in cage.paths(_SUM_WIDTH * len(str(cage.sum)), _SUM_HEIGHT)
        )
        shaded = (*figure.shaded, *(figure.cells[cell] for cell in self.grid.prize))
        paths = [
            ("shaded", "".join(_rectangle(centre, 1, 1) for centre in shaded)),
            *_signs(figure.under),
            ("thin", _lines(figure.thin)),
            ("heavy", f"{_lines([*figure.heavy, figure.frame])}z"),
            ("cages", _lines(cages)),
            *_signs(figure.over),
        ]
        return [(name, path) for name, path in paths if path]

    @property
    def parts(self) -> dict[str, tuple[int, int, int]]:
        """What a small screen can zoom to, by name: the top row, the left column and the side."""
        kind = self.grid.constraints.kind
        if len(kind.grids) > 1:
            return {name: (*corner, kind.digits) for name, corner in kind.grids.items()}
        far = kind.side - _QUARTER
        corners = product((("top", 0), ("bottom", far)), (("left", 0), ("right", far)))
        quarters = {f"{y} {x}": (top, left, _QUARTER) for (y, top), (x, left) in corners}
        return quarters if kind.side > 9 else {}

    @property
    def data(self) -> dict[str, Any]:
        grid, constraints = self.grid, self.grid.constraints
        return {
            "kind": grid.kind,
            "puzzle": identity_of(grid),
            "clues": list(grid.values),
            "symbols": grid.alphabet,
            "places": constraints.cells,
            "room": pencil_room(constraints)._asdict(),
            "houses": [house.cells for house in constraints.houses],
            "outside": [self.figure.before, self.figure.after],
            "prize": grid.prize,
            "meanings": _meanings(constraints),
        }


def board_of(grid: Grid) -> PageBoard:
    """Refuses a cage in pieces."""
    return PageBoard(grid, figure_of(grid.constraints))


def _meanings(constraints: Constraints) -> list[dict[str, Any]]:
    """Each with the digits that it allows and where it holds, so that no script states a rule."""
    places = defaultdict(list)
    for cells, meaning, total in constraints.conditions:
        places[meaning].append((cells, total))
    digits = range(1, constraints.digits + 1)
    return [
        {
            "name": meaning.name,
            "rule": rule.name,
            "form": meaning.form.name.lower(),
            "isDrawn": meaning in rule.marked or meaning.form is Form.CAGE,
            "allowed": [x for x in product(digits, repeat=size) if size and meaning.test(*x)],
            "places": places[meaning],
        }
        for rule in constraints.kind.rules
        for meaning in rule.meanings
        for size in [_TESTED_DIGITS.get(meaning.form, 0)]
    ]


def _signs(signs: Iterable[Sign]) -> Iterable[tuple[str, str]]:
    """Those that look alike are one path, so that a tint is no darker where two overlap."""
    paths: dict[str, str] = defaultdict(str)
    for sign in signs:
        match sign:
            case Stroke(points, _, Tone.BLACK):
                paths["signs" if sign.on_top else "lines"] += _lines([points])
            case Stroke(points, width, Tone(name=tone)):
                paths[tone.lower()] += _lines(around(*x, width / 2) for x in pairwise(points))
            case Disc(centre, radius, None, rim):
                paths["odd" if rim == HAIRLINE else "lines"] += _circle(centre, radius)
            case Disc(centre, radius, Tone(name=tone), rim):
                paths[tone.lower() + " rimmed" * bool(rim)] += _circle(centre, radius)
            case Patch(centre, width, height, Tone(name=tone), rim):
                paths[tone.lower() + " rimmed" * bool(rim)] += _rectangle(centre, width, height)
    return paths.items()


def _lines(paths: Iterable[Path]) -> str:
    return "".join("M" + "L".join(f"{x:.4g} {y:.4g}" for x, y in path) for path in paths)


def _rectangle(centre: Point, width: float, height: float) -> str:
    return f"M{centre[0] - width / 2:g} {centre[1] - height / 2:g}h{width}v{height}h{-width}z"


def _circle(centre: Point, radius: float) -> str:
    """Clockwise, as all outlines are, or there would be a hole where two overlap."""
    (x, y), arc = centre, f"a{radius} {radius} 0 0 1"
    return f"M{x - radius:g} {y:g}{arc} {2 * radius} 0{arc} {-2 * radius} 0z"


def step_data(constraints: Constraints, step: Step) -> dict[str, Any]:
    """The figure stands for the picture, which would repeat every candidate at every step."""
    record = {name: value for name, value in step.as_dict().items() if name != "picture"}
    return record | {"figure": _figure_data(step_figure(constraints, step))}


def hint_data(constraints: Constraints, hint: Hint) -> dict[str, Any]:
    """With `pages`, which unfold it: where to look, then each step, and only then the digit."""
    cell = next(n for n in range(len(constraints.cells)) if constraints.cell_name(n) == hint.cell)
    pages: list[dict[str, Any]] = [{"text": hint.look, "figure": {"area": hint.area}}]
    gone: list[Pencilled] = []
    for step in hint.steps:
        text = step.caption if step.placements else f"{step.caption} {step.conclusion}"
        figure = _for_a_hint(step_figure(constraints, step))
        data = _figure_data(figure)
        # The reader's own marks may still have what an earlier step struck, and this one builds on.
        cells = {*figure.area, *figure.highlighted, *(mark.cell for mark in figure.marks)}
        data["marks"] += [mark._asdict() | {"role": "gone"} for mark in gone if mark.cell in cells]
        gone += (mark for mark in figure.marks if mark.role is Emphasis.STRUCK)
        pages.append({"name": step.name, "text": text, "figure": data})
    answer = {"framed": frame_of(constraints, cell), "answer": (cell, hint.digit)}
    pages.append({"text": hint.conclusion, "figure": pages[-1]["figure"] | answer})
    return hint.as_dict() | {"pages": pages}


def _for_a_hint(figure: StepFigure) -> StepFigure:
    """With only the candidates that it argues from. A single has none, and keeps its digit back."""
    marked = [mark for mark in figure.marks if mark.role is not Emphasis.PLAIN]
    pattern = {
        *figure.highlighted,
        *(mark.cell for mark in marked if mark.role is not Emphasis.STRUCK),
    }
    marks = (mark for mark in figure.marks if mark.cell in pattern or mark.role is Emphasis.STRUCK)
    is_single = all(mark.role is Emphasis.PLACED for mark in marked)
    return replace(figure, framed=(), marks=() if is_single else tuple(marks))


def _figure_data(figure: StepFigure) -> dict[str, Any]:
    """As `static/board/step.js` draws it."""
    return {
        "covers": figure.covers,
        "area": figure.area,
        "highlighted": figure.highlighted,
        "outlines": figure.outlines,
        "framed": figure.framed,
        "rings": figure.rings,
        "arrows": [arrow._asdict() for arrow in figure.arrows],
        "marks": [mark._asdict() for mark in figure.marks],
        "lines": figure.lines,
        "boxes": [label._asdict() for label in figure.boxes],
        "sizes": {"pitch": figure.pitch, "badge": BADGE_RADIUS, "ring": RING_RADIUS},
    }


def game_page(request: Request, game: Game, template: str, **values: Any) -> Response:
    style, rules = game.house_style, game.clues.constraints.kind.rules
    titles = {f"rule_{rule.name}": style.captions.titles[rule.name] for rule in rules}
    return page(
        request,
        template,
        publication=style,
        words=style.captions.player | titles,
        board=board_of(game.clues),
        title=style.title_for(game.clues),
        rules=style.rules_for(game.clues),
        level=game.level,
        next_practice=Practice.like(game.clues.kind, game.level),
        practice_levels=LEVELS_BY_KIND,
        **values,
    )


def aid_data(game: Game, aid: Aid, progress: Progress) -> dict[str, Any]:
    wrong, hint = game.give(aid, progress)
    shown = hint and hint_data(game.clues.constraints, hint)
    return {"wrong": wrong} | ({"hint": shown} if aid == "hint" else {})
