"""How large a puzzle the engine's tables can hold."""

MAX_DIGITS = 16
MAX_CELLS = 384
CELL_WORDS = MAX_CELLS // 64  # A set of cells is so many numbers.
MAX_GRIDS = 5
MAX_HOUSES = 175
MAX_HOUSES_OF_CELL = 10
MAX_PEERS = 96
MAX_CROSSINGS = 4096
