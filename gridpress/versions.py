"""Numbers that tell stored results which code made them."""

GRADER_VERSION = 1
"""Raise it when any puzzle's rating, techniques or minutes would change."""

ENGINE_VERSION = 2
"""Raise it when any seed would give other puzzles, or when `GRADER_VERSION` rises.

Saved practice games keep only a seed, so plain puzzles up to hard must never change.
"""
