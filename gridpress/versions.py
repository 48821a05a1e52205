"""Numbers that tell stored results which code made them."""

GRADER_VERSION = 1
"""Raise it when any puzzle's rating, techniques or minutes would change."""

ENGINE_VERSION = 2
"""Raise it when any seed would give other puzzles, or when `GRADER_VERSION` rises.

A practice game's address may hold only a seed, which stands for a plain puzzle up to hard. Those
of the kinds that have such addresses in readers' browsers must not change.
"""
