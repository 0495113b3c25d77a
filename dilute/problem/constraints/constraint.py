"""What every constraint can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from dilute.problem.formulation import Formulation
from mining.blocks import Blocks

if TYPE_CHECKING:
    from dilute.problem.problem import Problem


class Unmet(NamedTuple):
    """How far a release got, in counts and in words."""

    constraint: Constraint
    reached: int
    needed: int
    explanation: str


class Constraint(ABC):
    """`str` of one states it for a report."""

    @abstractmethod
    def impose(self, formulation: Formulation) -> None:
        """Say what this means to the local search and to CP-SAT."""

    def mend(self, problem: Problem, release: Blocks) -> Blocks:
        """A narrowing that meets this constraint, if the search alone does not see to that."""
        return release

    def shortfall(self, problem: Problem, release: Blocks) -> int:
        """The rows by which the release misses this, unless quotas count that."""
        return 0

    def unmet(self, problem: Problem, release: Blocks) -> Unmet | None:
        """How far the release is from this, if it is a constraint that a search can miss."""
        return None

    def faults(self, problem: Problem, release: Blocks) -> Iterator[str]:
        """How the release breaks this. It was read back, so its columns hold its own cells."""
        if unmet := self.unmet(problem, release):
            yield f"it has only {unmet.explanation}"

    def manifest_entry(self) -> dict[str, Any]:
        """What readers are told. Most constraints would say too much about the original."""
        return {}
