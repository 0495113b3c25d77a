"""What must hold of a release besides the guarantee. Each kind is a `Constraint`."""

from dilute.problem.constraints.constraint import Constraint, Unmet
from dilute.problem.constraints.groups import Groups
from dilute.problem.constraints.hide import HideColumn, HideFirst, HideInRows
from dilute.problem.constraints.keep import KeepCertain, KeepColumn
from dilute.problem.constraints.shapes import Hierarchy, MinSetSize, Ranges
from dilute.problem.constraints.undeducible import Undeducible

__all__ = [
    "Constraint",
    "Groups",
    "HideColumn",
    "HideFirst",
    "HideInRows",
    "Hierarchy",
    "KeepCertain",
    "KeepColumn",
    "MinSetSize",
    "Ranges",
    "Undeducible",
    "Unmet",
]
