"""What every objective can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from dilute.clock import Clock
from dilute.problem.constraints import Constraint
from dilute.problem.problem import Problem
from dilute.problem.scores import Scores
from mining.blocks import Blocks


class Scorer:
    """The scores of one search. These stay as they are; a subclass follows the release."""

    def __init__(self, scores: Scores) -> None:
        self.scores = scores

    def follow(self, release: Blocks, sweeps: float, progress: float, clock: Clock) -> None:
        """Called between batches of rows, with the progress of the annealing from 0 to 1."""

    def final_scores(self, release: Blocks, clock: Clock) -> Scores:
        """The scores by which a finished release is compared with others."""
        return self.scores


@dataclass(frozen=True)
class Objective(ABC):
    """The solver maximises. A column without a weight has 1."""

    weights: Mapping[str, float] = field(default_factory=dict)

    constraints: ClassVar[tuple[Constraint, ...]] = ()  # that it promises too
    typical_score: ClassVar[float] = 1.0  # of a hidden cell; it scales the search's penalties
    sign: ClassVar[int] = 1  # -1 if users see the negative, as a loss to minimise
    refits: ClassVar[bool] = False  # does its scorer change the scores?

    @abstractmethod
    def scores(self, original: Blocks) -> Scores:
        """The scores at the start of a search."""

    def scorer(self, problem: Problem) -> Scorer:
        return Scorer(problem.scores)

    def _weighted(self, original: Blocks) -> Scores:
        weights = [self.weights.get(column.name, 1.0) for column in original.columns]
        return Scores.even(original, np.array(weights, np.float64))
