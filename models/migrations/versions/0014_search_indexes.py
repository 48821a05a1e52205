"""Indexes for searches by technique, steps, rating, minutes, clues, symmetry and style."""

from alembic import op

revision = "0014"
down_revision = "0013"

# The techniques are listed from the easiest, and the numbers say how many are below each level.
MOST_STEPS = """
CREATE OR REPLACE FUNCTION most_steps(techniques json, level text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CAST(sum(CAST(value AS integer)) AS integer) FROM json_each_text(techniques)
    WHERE coalesce(array_position(CAST('{
        full-house, cage-remainder, last-candidate, hidden-single-box, single-combination,
        mark-beside-digit, cage-combinations, rule-of-45, hidden-single-line, direct-pointing,
        cage-must-hold, mark-between-blanks, direct-claiming, direct-hidden-pair,
        large-cage-combinations, missing-dot, naked-single, wide-rule-of-45, direct-hidden-triple,
        pointing, claiming, split-cage, naked-pair, digit-locked-in-cage, x-wing, innies-and-outies,
        hidden-pair, naked-triple, swordfish, hidden-triple, xy-wing, wide-innies-and-outies,
        xyz-wing, unique-rectangle, unique-loop, naked-quad, jellyfish, hidden-quad, bug,
        aligned-pair-exclusion, x-cycle, y-cycle, x-chain, mixed-cycle, forcing-chain,
        aligned-triple-exclusion, nishio
    }' AS text[]), key), 99) > CASE level
        WHEN 'easy' THEN 6 WHEN 'medium' THEN 9 WHEN 'hard' THEN 19 WHEN 'expert' THEN 30
        WHEN 'diabolical' THEN 40 WHEN 'extreme' THEN 47 ELSE 0 END
$$
"""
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


def uses_of(techniques: tuple[str, ...]) -> str:
    return ", ".join(
        f"""least(strpos(CAST(techniques AS text), '"{each}"'), 1)""" for each in techniques
    )


def upgrade() -> None:
    op.execute(MOST_STEPS)
    shelf = "(kind || ' ' || level), used"
    for index in (
        "puzzles_edited_idx ON puzzles (kind, used, level, id) WHERE edited",
        f"""puzzles_grades_idx ON puzzles ({shelf}, edited, symmetry,
            CAST(round(rating * 10) AS integer), most_steps(techniques, level), clues,
            CAST(floor(minutes) AS integer))""",
        f"puzzles_everyday_idx ON puzzles ({shelf}, {uses_of(EVERYDAY)})",
        f"""puzzles_advanced_idx ON puzzles ({shelf}, {uses_of(ADVANCED)})
            WHERE level IN ('expert', 'diabolical', 'extreme')""",
    ):
        op.execute(f"CREATE INDEX {index}")
    op.execute("ANALYZE puzzles")
