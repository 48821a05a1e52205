"""`own_steps` counts the techniques of lines, arrows, sandwiches and unmarked neighbours too.

No stored puzzle uses them, so the index of its values stays right.
"""

from alembic import op

revision = "0030"
down_revision = "0029"

BY_LEVEL = {
    "beginner": ("full-house", "cage-remainder", "last-candidate", "hidden-single-box",
        "single-combination", "mark-beside-digit", "neighbour-of-digit"),
    "easy": ("cage-combinations", "line-limits", "arrow-limits", "sandwich-filling", "rule-of-45",
        "sandwich-ends", "hidden-single-line"),
    "medium": ("direct-pointing", "cage-must-hold", "mark-between-blanks", "line-candidates",
        "arrow-candidates", "direct-claiming", "direct-hidden-pair", "large-cage-combinations",
        "missing-dot", "unmarked-neighbours", "naked-single", "wide-rule-of-45", "sandwich-cases",
        "direct-hidden-triple"),
    "hard": ("pointing", "claiming", "split-cage", "naked-pair", "digit-locked-in-cage", "x-wing",
        "innies-and-outies", "hidden-pair", "naked-triple", "swordfish", "hidden-triple"),
    "expert": ("xy-wing", "wide-innies-and-outies", "xyz-wing", "unique-rectangle", "unique-loop",
        "naked-quad", "jellyfish", "hidden-quad", "bug", "aligned-pair-exclusion"),
    "diabolical": ("x-cycle", "y-cycle", "x-chain", "mixed-cycle", "forcing-chain",
        "aligned-triple-exclusion", "nishio"),
    "extreme": ("cell-forcing-chains", "region-forcing-chains", "dynamic-chains",
        "dynamic-chains-plus"),
}  # fmt: skip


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
