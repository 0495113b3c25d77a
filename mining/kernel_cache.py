"""Keeping compiled kernels on disk for exactly as long as they are right."""
# mypy: disable-error-code="no-untyped-call"

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.dispatcher import Dispatcher


class KernelCache(FunctionCache):
    """numba's cache, in files named after all that went into the machine code.

    numba itself looks only at the kernel's own file, and so would keep old copies of the kernels
    and constants of other files.
    """

    def __init__(self, function: Any, settings: str) -> None:
        super().__init__(function)
        self._settings = settings

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        self._choose_file(sig)
        return super().load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        self._choose_file(sig)
        with suppress(OSError):  # A full disk only costs the next run its time.
            super().save_overload(sig, data)

    def _choose_file(self, signature: Any) -> None:
        parts = [self._settings, *_ingredients(self._py_func, set()), *_records(signature)]
        digest = sha256(repr(parts).encode()).hexdigest()[:16]
        name = f"{self._impl.filename_base}-{digest}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, digest)


@cache
def file_digest(file: str) -> str:
    return sha256(Path(file).read_bytes()).hexdigest()


def _ingredients(function: Any, seen: set[Any]) -> Iterator[object]:
    """The files of a kernel and of all that it calls, and the constants and records they name."""
    seen.add(function)
    yield file_digest(function.__code__.co_filename)
    names = _names(function.__code__)
    values = [function.__globals__.get(name) for name in names]
    modules = [value for value in values if isinstance(value, ModuleType)]
    values += [vars(module).get(name) for module in modules if _is_ours(module) for name in names]
    for value in values:
        if isinstance(value, Dispatcher):
            if value.py_func not in seen:
                yield from _ingredients(value.py_func, seen)
        elif isinstance(value, np.ndarray):
            yield value.dtype, value.tolist()
        elif callable(value):
            yield getattr(value, "_fields", None)
        elif not isinstance(value, ModuleType):
            yield value


def _is_ours(module: ModuleType) -> bool:
    """Libraries fill their namespaces as they are used, which would change the file's name."""
    return module.__name__.partition(".")[0] not in {"math", "numba", "numpy"}


def _names(code: CodeType) -> list[str]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_names, *(name for part in inner for name in _names(part))]


def _records(types: Any) -> Iterator[object]:
    """The named tuples among a kernel's arguments, whose fields are compiled to positions."""
    for kind in types:
        if hasattr(kind, "instance_class"):
            yield kind.instance_class, getattr(kind, "fields", None)
        yield from _records(getattr(kind, "types", ()))
