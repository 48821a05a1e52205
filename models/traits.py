"""What the search indexes know of a puzzle, as expressions in SQL.

Each trait has few values, and the indexes hold no id. Postgres then keeps each combination once,
with a list of its rows, and tests it once. So all of an index can be read in moments, whichever of
its columns a search names.

A query must spell an expression as the index does. To change one takes a migration.
"""

TENTHS = "CAST(round(rating * 10) AS integer)"
WHOLE_MINUTES = "CAST(floor(minutes) AS integer)"
OWN_STEPS = "own_steps(techniques, level)"
"""How many steps use a technique of the puzzle's own level. The function lists them all."""

EVERYDAY = (
    "full-house", "hidden-single-box", "hidden-single-line", "direct-pointing", "direct-claiming",
    "direct-hidden-pair", "naked-single", "direct-hidden-triple", "pointing", "claiming",
    "naked-pair", "x-wing", "hidden-pair", "naked-triple", "swordfish", "hidden-triple",
)  # fmt: skip
ADVANCED = (
    "xy-wing", "xyz-wing", "unique-rectangle", "unique-loop", "naked-quad", "jellyfish",
    "hidden-quad", "bug", "aligned-pair-exclusion", "x-cycle", "y-cycle", "x-chain", "mixed-cycle",
    "forcing-chain", "aligned-triple-exclusion", "nishio", "cell-forcing-chains",
    "region-forcing-chains", "dynamic-chains", "dynamic-chains-plus",
)  # fmt: skip
"""An index has at most 32 columns, so these have their own, of the levels that use them."""
ADVANCED_LEVELS = ("expert", "diabolical", "extreme")
IS_ADVANCED = f"level IN {ADVANCED_LEVELS}"


def group_in(index: str, kind: str = "kind", level: str = "level", used: str = "used") -> str:
    """The first column of an index: the group as a number, which is quick to compare.

    Each index has its own, so that a query decides which are used. The planner would also refuse
    to intersect two indexes that share a condition.
    """
    return f"hashtext('{index}' || {kind} || {level} || CAST({used} AS text))"


def outline_of(cells: str = "puzzle") -> str:
    """One of 8,192 numbers, by which of the first cells are clues. It is the same for a mask."""
    mask = f"translate(left({cells}, 18), '.123456789ABCDEFG', '.xxxxxxxxxxxxxxxx')"
    return f"(hashtext({mask}) & 8191)"


def use_of(technique: str) -> str:
    """1 or 0. The planner would rewrite the negation of a boolean, and miss the index."""
    return f"""least(strpos(CAST(techniques AS text), '"{technique}"'), 1)"""
