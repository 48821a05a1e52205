"""What kernels are written in: Numba, plus C-like structs, bit sets and vectors."""
