"""How kernels are compiled, the array types they take, and two processor instructions."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

Bits = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Codes = NDArray[np.int32]
Ints = NDArray[np.int64]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SETTINGS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}
_LEAF_SETTINGS: dict[str, Any] = _SETTINGS | {"_nrt": False}


def kernel(function: _Function) -> _Function:
    """Compile a function on first use, keep it on disk, and let it run beside other threads."""
    return cast(_Function, numba.njit(**_SETTINGS)(function))


def leaf(function: _Function) -> _Function:
    """Compile a function that allocates nothing, without numba's costly reference counting."""
    return cast(_Function, numba.njit(**_LEAF_SETTINGS)(function))


def _popcount(_typing: Any, word: Any) -> Any:
    return numba.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


def _lowest_bit(_typing: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(numba.boolean, True))

    return numba.int64(word), emit


popcount = cast(Callable[[np.uint64], int], intrinsic(_popcount))
lowest_bit = cast(Callable[[np.uint64], int], intrinsic(_lowest_bit))
