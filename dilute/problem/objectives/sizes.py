"""The objectives that look only at the sizes of cells."""

from dilute.problem.constraints import Undeducible
from dilute.problem.objectives.objective import Objective
from dilute.problem.scores import Scores
from mining.blocks import Blocks


class Cells(Objective):
    """The most hidden cells."""

    def scores(self, original: Blocks) -> Scores:
        return self._weighted(original)._replace(per_cell=1.0)


class Bits(Objective):
    """The most bits: log2 of each cell's released size over its original size."""

    def scores(self, original: Blocks) -> Scores:
        return self._weighted(original)._replace(per_bit=1.0)


class Least(Objective):
    """The fewest bits that the constraints allow."""

    constraints = (Undeducible(),)
    sign = -1

    def scores(self, original: Blocks) -> Scores:
        return self._weighted(original)._replace(per_bit=-1.0)
