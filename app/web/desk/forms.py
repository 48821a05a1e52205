"""Reading what an editor typed."""

import re

from gridpress.errors import RequestError
from gridpress.generating.options import OPTIONS

CHOICES = {name: option.choices for name, option in OPTIONS.items()}


def whole_number(name: str, text: str) -> int:
    """With or without commas between the thousands, as the desk itself writes them."""
    if not re.fullmatch(r"-?([0-9]{1,19}|[0-9]{1,3}(,[0-9]{3}){1,6})", text.strip()):
        raise RequestError(f"the {name} must be a whole number, not {text!r}")
    return int(text.replace(",", ""))
