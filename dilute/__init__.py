"""Publish a table with values hidden in sets, and exactly the original's rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dilute.errors import CheckError, DiluteError, InputError, RequirementError

if TYPE_CHECKING:
    from dilute.api.audit import audit
    from dilute.api.mine.api import mine
    from dilute.api.optimize.api import optimize
    from dilute.api.prepare import init, prepare
    from dilute.api.sample import sample
    from dilute.api.verify import verify
    from dilute.studies.api import study

__all__ = [
    "CheckError",
    "DiluteError",
    "InputError",
    "RequirementError",
    "audit",
    "init",
    "mine",
    "optimize",
    "prepare",
    "sample",
    "study",
    "verify",
]

# Loaded on first use: numba, pandas and OR-Tools take a second that `--help` should not pay.
_MODULE_OF = {
    "audit": "api.audit",
    "init": "api.prepare",
    "mine": "api.mine.api",
    "optimize": "api.optimize.api",
    "prepare": "api.prepare",
    "sample": "api.sample",
    "study": "studies.api",
    "verify": "api.verify",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'dilute' has no attribute {name!r}")
    return getattr(import_module(f"dilute.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
