"""No hidden cell can be deduced from the public files. `dilute.witnesses` has the argument."""

from dataclasses import dataclass
from typing import Any

from dilute.problem.constraints.constraint import Constraint, Unmet
from dilute.problem.formulation import Formulation
from dilute.problem.problem import Problem
from mining.blocks import Blocks


@dataclass(frozen=True)
class Undeducible(Constraint):
    def __str__(self) -> str:
        return "no hidden cell can be deduced from the public files"

    def impose(self, formulation: Formulation) -> None:
        formulation.forbids_deducible = True

    def mend(self, problem: Problem, release: Blocks) -> Blocks:
        """Show such cells plainly. That rules witnesses out, so others may follow."""
        while (cells := problem.undenied(release) & ~problem.formulation.grouped).any():
            narrower = problem.narrowed(release, cells)
            if problem.budget and not problem.accepts(narrower):
                break  # an unexpected rule fell apart into several longer ones
            release = narrower
        return release

    def unmet(self, problem: Problem, release: Blocks) -> Unmet | None:
        hidden = int(problem.hidden(release).sum())
        reached = hidden - int(problem.undenied(release).sum())
        words = f"{reached:,} of {hidden:,} hidden cells that cannot be deduced"
        return Unmet(self, reached, hidden, words) if reached < hidden else None

    def manifest_entry(self) -> dict[str, Any]:
        return {"no_deducible_cells": True}
