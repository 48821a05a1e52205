"""A step of a solve and a hint, as the stepper and the player show them."""

from dataclasses import replace
from typing import Any

from gridpress.grading.hints import Hint
from gridpress.grading.steps import Step
from gridpress.puzzle.constraints import Constraints
from publishing.pages.layout.steps import (
    BADGE_RADIUS,
    RING_RADIUS,
    Pencilled,
    Role,
    StepFigure,
    frame_of,
    step_figure,
)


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
        gone += (mark for mark in figure.marks if mark.role is Role.STRUCK)
        pages.append({"name": step.name, "text": text, "figure": data})
    answer = {"framed": frame_of(constraints, cell), "answer": (cell, hint.digit)}
    pages.append({"text": hint.conclusion, "figure": pages[-1]["figure"] | answer})
    return hint.as_dict() | {"pages": pages}


def _for_a_hint(figure: StepFigure) -> StepFigure:
    """With only the candidates that it argues from. A single has none, and keeps its digit back."""
    marked = [mark for mark in figure.marks if mark.role is not Role.PLAIN]
    pattern = {*figure.highlighted, *(mark.cell for mark in marked if mark.role is not Role.STRUCK)}
    marks = (mark for mark in figure.marks if mark.cell in pattern or mark.role is Role.STRUCK)
    is_single = all(mark.role is Role.PLACED for mark in marked)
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
        "lines": [index for index, label in enumerate(figure.lines) if label.named],
        "boxes": [label._asdict() for label in figure.boxes],
        "sizes": {"pitch": figure.pitch, "badge": BADGE_RADIUS, "ring": RING_RADIUS},
    }
