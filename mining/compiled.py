"""How kernels are compiled, the array types they take, and two processor instructions."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from mining.kernel_cache import KernelCache, file_digest

Bits = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Codes = NDArray[np.int32]
Ints = NDArray[np.int64]
Reals = NDArray[np.float32]
Octets = NDArray[np.uint8]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SETTINGS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
# A private flag, for whose sake pyproject.toml caps numba's version.
_NO_ALLOCATION: dict[str, Any] = {"_nrt": False}
_FAST: dict[str, Any] = _NO_ALLOCATION | {"error_model": "numpy", "fastmath": True}
_INLINE: dict[str, Any] = dict.fromkeys(
    ["forceinline", "no_cpython_wrapper", "no_cfunc_wrapper"], True
)


def kernel(function: _Function) -> _Function:
    """Compile a function on first use, keep it on disk, and let it run beside other threads."""
    return _compile(function, _SETTINGS)


def leaf(function: _Function) -> _Function:
    """Compile a function that allocates nothing, without numba's costly reference counting."""
    return _compile(function, _SETTINGS | _NO_ALLOCATION)


def entry(function: _Function) -> _Function:
    """Compile a search kernel that Python calls. It may not allocate, nor rely on infinities."""
    return _compile(function, _SETTINGS | _FAST)


def inline(function: _Function) -> _Function:
    """Compile a step into the kernels that call it, so that passing it records is free."""
    return _compile(function, _FAST | _INLINE, on_disk=False)


def _compile(function: _Function, settings: dict[str, Any], on_disk: bool = True) -> _Function:
    dispatcher = numba.njit(**settings)(function)
    file_digest(function.__code__.co_filename)  # Read now: the file may change while we run.
    if on_disk:
        # With no folder to write to, numba raises this. Each run then compiles afresh.
        with suppress(RuntimeError):
            dispatcher._cache = KernelCache(function, file_digest(__file__))
    return cast(_Function, dispatcher)


def _popcount(_typing: Any, word: Any) -> Any:
    return numba.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


def _lowest_bit(_typing: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(numba.boolean, True))

    return numba.int64(word), emit


popcount = cast(Callable[[np.uint64], int], intrinsic(_popcount))
lowest_bit = cast(Callable[[np.uint64], int], intrinsic(_lowest_bit))
