"""Indexes for searches by technique, steps, rating, minutes, clues, symmetry, style and pattern."""

from alembic import op

revision = "0014"
down_revision = "0013"

BY_LEVEL = {
    "beginner": ("full-house", "cage-remainder", "last-candidate", "hidden-single-box",
        "single-combination", "mark-beside-digit"),
    "easy": ("cage-combinations", "rule-of-45", "hidden-single-line"),
    "medium": ("direct-pointing", "cage-must-hold", "mark-between-blanks", "direct-claiming",
        "direct-hidden-pair", "large-cage-combinations", "missing-dot", "naked-single",
        "wide-rule-of-45", "direct-hidden-triple"),
    "hard": ("pointing", "claiming", "split-cage", "naked-pair", "digit-locked-in-cage", "x-wing",
        "innies-and-outies", "hidden-pair", "naked-triple", "swordfish", "hidden-triple"),
    "expert": ("xy-wing", "wide-innies-and-outies", "xyz-wing", "unique-rectangle", "unique-loop",
        "naked-quad", "jellyfish", "hidden-quad", "bug", "aligned-pair-exclusion"),
    "diabolical": ("x-cycle", "y-cycle", "x-chain", "mixed-cycle", "forcing-chain",
        "aligned-triple-exclusion", "nishio"),
    "extreme": ("cell-forcing-chains", "region-forcing-chains", "dynamic-chains",
        "dynamic-chains-plus"),
}  # fmt: skip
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


def shelf_in(index: str) -> str:
    return f"hashtext('{index}' || kind || level || CAST(used AS text))"


def uses_of(techniques: tuple[str, ...]) -> str:
    return ", ".join(
        f"""least(strpos(CAST(techniques AS text), '"{each}"'), 1)""" for each in techniques
    )


def steps_of(techniques: tuple[str, ...]) -> str:
    """Looking for a name is much quicker than having the JSON parsed."""
    return " + ".join(
        f"""CASE strpos(CAST(techniques AS text), '"{each}"') WHEN 0 THEN 0
            ELSE CAST(techniques ->> '{each}' AS integer) END"""
        for each in techniques
    )


def upgrade() -> None:
    cases = " ".join(f"WHEN '{level}' THEN {steps_of(own)}" for level, own in BY_LEVEL.items())
    op.execute(f"""
        CREATE OR REPLACE FUNCTION own_steps(techniques json, level text) RETURNS integer
        LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT CASE level {cases} END $$
    """)
    for index in (
        "puzzles_edited_idx ON puzzles (kind, used, level, id) WHERE edited",
        f"""puzzles_grades_idx ON puzzles ({shelf_in("grades")},
            CAST(round(rating * 10) AS integer), own_steps(techniques, level), clues,
            CAST(floor(minutes) AS integer), edited, symmetry)""",
        f"""puzzles_outline_idx ON puzzles ({shelf_in("outline")}, (hashtext(
            translate(left(puzzle, 18), '.123456789ABCDEFG', '.xxxxxxxxxxxxxxxx')) & 8191))""",
        f"puzzles_everyday_idx ON puzzles ({shelf_in('everyday')}, {uses_of(EVERYDAY)})",
        f"""puzzles_advanced_idx ON puzzles ({shelf_in("advanced")}, {uses_of(ADVANCED)})
            WHERE level IN ('expert', 'diabolical', 'extreme')""",
    ):
        op.execute(f"CREATE INDEX {index}")
    op.execute("ANALYZE puzzles")
