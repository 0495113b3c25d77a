"""How the search's kernels are compiled, and the small steps that they share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from mining.compiled import Bits

Reals = NDArray[np.float32]
Octets = NDArray[np.uint8]

ONE = np.uint64(1)
ALL = ~np.uint64(0)

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SETTINGS: dict[str, Any] = {"error_model": "numpy", "fastmath": True, "_nrt": False}
_ENTRY: dict[str, Any] = {"cache": True, "nogil": True}
_INLINE: dict[str, Any] = dict.fromkeys(
    ["forceinline", "no_cpython_wrapper", "no_cfunc_wrapper"], True
)


def entry(function: _Function) -> _Function:
    """Compile a kernel that Python calls. It may not allocate, nor rely on infinities."""
    return cast(_Function, numba.njit(**_SETTINGS | _ENTRY)(function))


def inline(function: _Function) -> _Function:
    """Compile a step into the kernels that call it, so that passing it records is free."""
    return cast(_Function, numba.njit(**_SETTINGS | _INLINE)(function))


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
