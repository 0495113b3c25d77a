"""What must stay as it is in the original."""

from collections.abc import Iterator
from dataclasses import dataclass

from dilute.problem.constraints.constraint import Constraint
from dilute.problem.formulation import Formulation
from dilute.problem.problem import Problem
from mining.apriori import minimal_rules
from mining.blocks import Blocks
from mining.counts import count
from mining.thresholds import judge


@dataclass(frozen=True)
class KeepColumn(Constraint):
    column: str

    def __str__(self) -> str:
        return f"{self.column!r} is never widened"

    def impose(self, formulation: Formulation) -> None:
        formulation.kept[formulation.place(self.column)] = True

    def faults(self, problem: Problem, release: Blocks) -> Iterator[str]:
        if problem.widened_cells(release)[:, problem.formulation.place(self.column)].any():
            yield f"{self.column!r} was widened"


@dataclass(frozen=True)
class KeepCertain(Constraint):
    def __str__(self) -> str:
        return "every rule that was certain stays certain"

    def impose(self, formulation: Formulation) -> None:
        thresholds = formulation.promises.thresholds
        formulation.certain = minimal_rules(formulation.original, thresholds, certain=True)

    def faults(self, problem: Problem, release: Blocks) -> Iterator[str]:
        if not judge(problem.cutoffs, count(release, problem.certain, worst=True), True).all():
            yield "a certain rule is no longer certain"
