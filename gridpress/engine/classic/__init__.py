"""What only the classic 9x9 has: a tuned solver, a canonical form, and a measure of effort."""
