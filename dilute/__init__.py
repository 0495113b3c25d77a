"""Publish a table with values hidden in sets, and exactly the original's rules."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from dilute.errors import CheckError, DiluteError, InputError, RequirementError

if TYPE_CHECKING:
    from dilute.api.audit import audit
    from dilute.api.estimate import CrossTab, estimate
    from dilute.api.mine.api import mine
    from dilute.api.optimize.api import optimize
    from dilute.api.optimize.result import Result
    from dilute.api.prepare import Proposal, init, prepare
    from dilute.api.read_release import read_release
    from dilute.api.sample import sample
    from dilute.api.verify import verify
    from dilute.audits.results import Audit
    from dilute.preparation.prepared import Prepared
    from dilute.releases.release import Release
    from dilute.releases.verdict import Verdict
    from dilute.solver.state import Progress
    from dilute.studies.api import study
    from dilute.studies.results import Study
    from mining.rule import Rule
    from mining.rules import Rules

__version__ = "0.2.0"

__all__ = [
    "Audit",
    "CheckError",
    "CrossTab",
    "DiluteError",
    "InputError",
    "Prepared",
    "Progress",
    "Proposal",
    "Release",
    "RequirementError",
    "Result",
    "Rule",
    "Rules",
    "Study",
    "Verdict",
    "__version__",
    "audit",
    "estimate",
    "init",
    "mine",
    "optimize",
    "prepare",
    "read_release",
    "sample",
    "study",
    "verify",
]

# Loaded on first use: numba, pandas and OR-Tools take a second that `--help` should not pay.
_MODULE_OF = {
    "Audit": "dilute.audits.results",
    "CrossTab": "dilute.api.estimate",
    "Prepared": "dilute.preparation.prepared",
    "Progress": "dilute.solver.state",
    "Proposal": "dilute.api.prepare",
    "Release": "dilute.releases.release",
    "Result": "dilute.api.optimize.result",
    "Rule": "mining.rule",
    "Rules": "mining.rules",
    "Study": "dilute.studies.results",
    "Verdict": "dilute.releases.verdict",
    "audit": "dilute.api.audit",
    "estimate": "dilute.api.estimate",
    "init": "dilute.api.prepare",
    "mine": "dilute.api.mine.api",
    "optimize": "dilute.api.optimize.api",
    "prepare": "dilute.api.prepare",
    "read_release": "dilute.api.read_release",
    "sample": "dilute.api.sample",
    "study": "dilute.studies.api",
    "verify": "dilute.api.verify",
}


def _load(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'dilute' has no attribute {name!r}")
    if (mining := find_spec("mining")) and mining.submodule_search_locations is None:
        raise ImportError(f"{mining.origin} hides the package that dilute needs; rename it")
    return getattr(import_module(_MODULE_OF[name]), name)


if not TYPE_CHECKING:  # or a type checker would accept any name
    __getattr__ = _load


def __dir__() -> list[str]:
    return __all__
