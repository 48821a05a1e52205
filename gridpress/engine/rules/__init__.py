"""The rules beside houses. Cages are lowered to sums, and signs and dots to relations."""
