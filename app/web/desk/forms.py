"""Reading what an editor typed."""

import re

from gridpress.errors import RequestError
from gridpress.grading.levels import LEVELS
from gridpress.grading.techniques import Technique
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.symmetry import SYMMETRIES

CHOICES = {
    "level": [level.name for level in LEVELS],
    "kind": list(KINDS),
    "symmetry": list(SYMMETRIES),
    "needs": [technique.label for technique in Technique],
}


def whole_number(name: str, text: str) -> int:
    """With or without commas between the thousands, as the desk itself writes them."""
    if not re.fullmatch(r"-?([0-9]{1,19}|[0-9]{1,3}(,[0-9]{3}){1,6})", text.strip()):
        raise RequestError(f"the {name} must be a whole number, not {text!r}")
    return int(text.replace(",", ""))
