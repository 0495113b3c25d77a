"""Small steps on bit sets, and random numbers, for the solver's kernels."""

import numpy as np

from mining.compiled import Bits, inline

ONE = np.uint64(1)
ALL = ~np.uint64(0)


@inline
def bit(word: np.uint64, position: int) -> int:
    return np.int64((word >> np.uint64(position & 63)) & ONE)  # type: ignore[return-value]


@inline
def draw(state: Bits, below: int) -> int:
    """A random number from 0 to `below` - 1, by xorshift."""
    word = state[0]
    word ^= word << np.uint64(13)
    word ^= word >> np.uint64(7)
    word ^= word << np.uint64(17)
    state[0] = word
    return np.int64(((word >> np.uint64(32)) * np.uint64(below)) >> np.uint64(32))  # type: ignore[return-value]


@inline
def intersect(out: Bits, first: Bits, second: Bits) -> None:
    for word in range(len(out)):
        out[word] = first[word] & second[word]


@inline
def narrow(out: Bits, mask: Bits) -> None:
    for word in range(len(out)):
        out[word] &= mask[word]


@inline
def fill(out: Bits) -> None:
    for word in range(len(out)):
        out[word] = ALL
