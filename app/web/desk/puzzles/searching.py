"""A search as the desk reads it, for its own page and for an export."""

from dataclasses import replace

from app.web.desk.forms import Form
from app.web.filters import Filters
from gridpress.generating.options import OPTIONS, minutes_range
from models.stock.selection import Selection


def search_fields(form: Form) -> dict[str, str]:
    """What was typed, to hand on to another page."""
    searched = Filters.model_fields.keys() - {"cursor"}
    return {name: text for name, text in form.given().items() if name in searched}


def selection_of(form: Form) -> Selection:
    filters = form.read(Filters)
    for name in filter(form.text, OPTIONS):
        with form.about(name):
            OPTIONS[name].read(form.text(name))
    selection = filters.search()
    if selection.minutes is None:
        return selection
    # The desk shows whole minutes, and never fewer than 1, so 8-12 is all that it shows as those.
    low, high = selection.minutes
    low = 0 if low in (0.5, 1) else minutes_range(low)[0] if low else low
    return replace(selection, minutes=(low, minutes_range(high)[1]))
