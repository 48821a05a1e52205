"""The tables in which the chain techniques work. They are too large for the stack.

Candidates are numbered in reading order. A group is a set of candidates of which exactly one is
true: those of a cell, or those of a digit in a house. Candidates that share a group are rivals. A
node is a statement: `2 * candidate + 1` says that it is true, `2 * candidate` that it is false.
So `node >> 1` is its candidate, `node & 1` whether that is true, and `node ^ 1` its opposite.
"""

from gridpress.engine.limits import MAX_CELLS, MAX_DIGITS, MAX_HOUSES, MAX_HOUSES_OF_CELL, MAX_PEERS
from gridpress.engine.runtime.kernels import inline
from gridpress.engine.runtime.structs import Row, Rows, array, struct, wide_array

MAX_CANDIDATES = MAX_DIGITS**3  # A samurai has more cells, but fewer digits.
MAX_NODES = 2 * MAX_CANDIDATES
MAX_GROUPS = MAX_CELLS + MAX_HOUSES * MAX_DIGITS
MAX_TRACE = MAX_CANDIDATES + 1  # One node of each candidate, and the one that contradicts.

OWN_CELL, PLAIN, BY_LOCKED, BY_HIDDEN_PAIR, BY_NAKED_PAIR, BY_X_WING = range(-1, -7, -1)
"""Why a node holds. The reason of a last place in a house is the house's number."""


@inline
def pair(high: int, low: int) -> int:
    """Two numbers below 65,536 in one, which sorts by the first: `high << 16 | low`."""
    return high << 16 | low


@inline
def unpair(both: int) -> tuple[int, int]:
    return both >> 16, both & 0xFFFF


@struct
class Rivals:
    """A list for each candidate, laid end to end. Those in its own cell come first."""

    start: Row = array(MAX_CANDIDATES + 1)
    items: Row = array(MAX_CANDIDATES * (MAX_DIGITS + MAX_PEERS))


@struct
class Derived:
    """What a technique works out, as a list for each candidate, laid end to end."""

    start: Row = array(MAX_CANDIDATES + 1)
    items: Row = array(MAX_CANDIDATES * MAX_TRACE)


@struct
class Trace:
    """What follows from one assumption, breadth first."""

    length: int
    words: int
    nodes: Row = array(MAX_TRACE)
    reasons: Row = array(MAX_TRACE)
    costs: Row = array(MAX_TRACE)
    """How many nodes each one rests on, itself included."""
    grounds: Row = wide_array(MAX_TRACE * (MAX_TRACE // 64 + 1))
    """Which those are: for each position, `words` numbers with a bit for each position."""
    grounds_at: Row = array(MAX_TRACE)
    """Where a node's grounds start. The rivals of a true node share its own, which lack them."""
    position: Row = array(MAX_NODES)
    """For each node its position plus one, or 0 if it does not follow."""
    tallies: Row = array(MAX_GROUPS + MAX_DIGITS)


@struct
class Proof:
    """The branches of the step last found. Each is a list of nodes that starts by assuming one."""

    branch_count: int
    ends: Row = array(MAX_DIGITS + 1)
    nodes: Row = array(MAX_DIGITS * MAX_TRACE)
    reasons: Row = array(MAX_DIGITS * MAX_TRACE)


@struct
class Graph:
    count: int
    cell_of: Row = array(MAX_CANDIDATES)
    digit_of: Row = array(MAX_CANDIDATES)
    groups_of: Rows = array(MAX_CANDIDATES, 2 + MAX_HOUSES_OF_CELL)
    """How many groups, then the groups, the cell's first."""

    group_count: int
    house_of: Row = array(MAX_GROUPS)
    """For a cell's group, `OWN_CELL`."""
    sizes: Row = array(MAX_GROUPS)
    tallies: Row = array(MAX_GROUPS + MAX_DIGITS)
    members: Rows = array(MAX_GROUPS, MAX_DIGITS)

    listed_for: Row = array(MAX_CANDIDATES)
    """While rivals are listed, the last candidate whose list has this one."""
    rivals: Rivals
    derived: Derived
    trace: Trace
    proof: Proof
