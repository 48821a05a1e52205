"""SplitMix64, so that a seed means the same on every platform and in every version of Numba."""

from numpy import int64, uint64

from gridpress.engine.runtime.bits import count, lowest
from gridpress.engine.runtime.kernels import kernel
from gridpress.engine.runtime.structs import Row, struct

_STEP = uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = uint64(0x94D049BB133111EB)


@struct
class Random:
    state: int


@kernel
def below(random: Random, bound: int) -> int:
    """A number from 0 to `bound - 1`."""
    mixed = uint64(random.state) + _STEP
    random.state = int(int64(mixed))
    mixed = (mixed ^ mixed >> uint64(30)) * _FIRST_MIX
    mixed = (mixed ^ mixed >> uint64(27)) * _SECOND_MIX
    return int(int64(mixed >> uint64(32))) * bound >> 32


@kernel
def pick(random: Random, members: int) -> int:
    """The position of one of the set bits."""
    for _ in range(below(random, count(members))):
        members &= members - 1
    return lowest(members)


@kernel
def shuffle(random: Random, order: Row, length: int) -> None:
    """Fill `order` with the numbers below `length`, in random order."""
    for number in range(length):
        place = below(random, number + 1)
        order[number] = order[place]
        order[place] = number
