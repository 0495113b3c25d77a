"""What a release should be best at. Each is an `Objective`, listed here by its option's word."""

from dilute.problem.objectives.objective import Objective, Scorer
from dilute.problem.objectives.sizes import Bits, Cells, Least
from dilute.problem.objectives.uncertainty import Uncertainty

OBJECTIVES: dict[str, type[Objective]] = {
    "uncertainty": Uncertainty,
    "cells": Cells,
    "bits": Bits,
    "least": Least,
}

__all__ = ["OBJECTIVES", "Bits", "Cells", "Least", "Objective", "Scorer", "Uncertainty"]
