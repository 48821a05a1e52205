"""What a search can be expected to find, and what to say when it finds no more."""

from gridpress.generating.options import EDITED
from gridpress.generating.request import USUAL_SYMMETRY, Request


def option_to_widen(request: Request) -> str:
    """Advice that names the options which narrow the request, the likeliest cause first."""
    drawn = request.pattern is not None
    symmetric = request.symmetry != "none" and not (drawn or request.may_drop_symmetry)
    narrowing = {
        "widen `clues`": not (request.has_usual_clues or drawn),
        "widen `minutes`": request.minutes,
        "lower `steps`": request.steps,
        "choose another `pattern`": drawn,
        "leave out `hardest`": request.hardest,
        "leave out `needs`": request.needs,
        "name fewer in `without`": request.without,
        "widen `rating`": request.level and not (request.is_whole_level or request.hardest),
        "set `symmetry` to none": symmetric and request.symmetry != USUAL_SYMMETRY,
        "set `style` to plain": request.style == EDITED,
    }
    advice = [words for words, narrows in narrowing.items() if narrows]
    if symmetric and request.symmetry == USUAL_SYMMETRY:
        advice.append("set `symmetry` to none")
    return ", or ".join(advice[:3]) or "choose other `clues`, or another `level` or `kind`"
