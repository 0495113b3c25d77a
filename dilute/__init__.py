"""Publish a table with values hidden in sets, and exactly the original's rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dilute.errors import CheckError, DiluteError, InputError, RequirementError

if TYPE_CHECKING:
    from dilute.audits.api import audit
    from dilute.optimization.api import optimize
    from dilute.preparation.api import init, prepare
    from dilute.releases.api import sample, verify
    from dilute.rules.api import mine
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
_PACKAGE_OF = {
    "audit": "audits",
    "init": "preparation",
    "mine": "rules",
    "optimize": "optimization",
    "prepare": "preparation",
    "sample": "releases",
    "study": "studies",
    "verify": "releases",
}


def __getattr__(name: str) -> Any:
    if name not in _PACKAGE_OF:
        raise AttributeError(f"module 'dilute' has no attribute {name!r}")
    return getattr(import_module(f"dilute.{_PACKAGE_OF[name]}.api"), name)


def __dir__() -> list[str]:
    return __all__
