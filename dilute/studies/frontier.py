"""Results as curves along one swept option, and the knee of each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from dilute.options.study import GRADED, StudyOptions
from dilute.studies.outcomes import Figures, Finished
from dilute.studies.plan import Setting, describe

LEAST_BEND = 0.1  # as a share of the curve's height; less is a straight line with noise
LEAST_RISE = 0.005  # as a share of the score; less is flat

Measure = Callable[[Figures], float | None]


@dataclass(frozen=True)
class Step:
    """The points at one value of a curve's option: one for each seed."""

    value: Setting
    runs: tuple[Finished, ...]

    @property
    def score(self) -> float:
        return fmean(run.figures.objective_value for run in self.runs)

    def measured(self, measure: Measure) -> list[float]:
        return [value for run in self.runs if (value := measure(run.figures)) is not None]


@dataclass(frozen=True)
class Curve:
    """Steps in rising order of `option`. `label` names the thresholds that set the curve apart."""

    objective: str
    option: str
    label: str
    steps: tuple[Step, ...]

    @property
    def knee(self) -> Step | None:
        index = find_knee(positions([s.value for s in self.steps]), [s.score for s in self.steps])
        return None if index is None else self.steps[index]

    def name(self, step: Step) -> str:
        return describe({self.option: step.value})

    @property
    def verdict(self) -> str:
        """What the curve shows, for someone who has to pick a point."""
        first, last, knee = self.steps[0], self.steps[-1], self.knee
        if len(self.steps) < 3:
            return "Too few points to find a knee."
        if _is_flat([step.score for step in self.steps]):
            return f"No knee: the score hardly moves from {self.name(first)} to {self.name(last)}."
        if knee is None:
            return (
                f"No knee: the score changes by {change(first.score, last.score)} from "
                f"{self.name(first)} to {self.name(last)}, and does not level off."
            )
        return (
            f"The knee is at {self.name(knee)}. Compared with {self.name(first)}, the score is "
            f"{change(first.score, knee.score)} there and {change(first.score, last.score)} "
            f"at {self.name(last)}."
        )


def curves(finished: Iterable[Finished], options: StudyOptions) -> list[Curve]:
    """One curve for each objective and each combination of the other swept thresholds."""
    option, *others = [name for name in GRADED if name in options.sweep] or ["budget"]
    fixed: dict[str, Setting] = {"objective": options.objective, "budget": options.budget}
    groups: dict[tuple[str, str], dict[Setting, list[Finished]]] = defaultdict(dict)
    for run in finished:
        settings = fixed | run.point.settings
        key = str(settings["objective"]), describe({name: settings[name] for name in others})
        groups[key].setdefault(settings[option], []).append(run)
    return [
        Curve(objective, option, label, tuple(Step(v, tuple(runs[v])) for v in rising(runs)))
        for (objective, label), runs in groups.items()
    ]


def rising(values: Iterable[Setting]) -> list[Setting]:
    return sorted(values, key=lambda value: (isinstance(value, str), value))


def positions(values: Sequence[Setting]) -> list[float]:
    """Where rising values lie on an axis. A word, such as `all`, comes just past the numbers."""
    numbers = [float(value) for value in values if not isinstance(value, str)]
    return numbers + [max(numbers, default=0) + 1] * (len(values) - len(numbers))


def find_knee(xs: Sequence[float], ys: Sequence[float]) -> int | None:
    """The point highest above the line from the first to the last, if it is clearly above."""
    if len(xs) < 3 or _is_flat(ys):
        return None
    slope = (ys[-1] - ys[0]) / (xs[-1] - xs[0])
    bends = [y - ys[0] - slope * (x - xs[0]) for x, y in zip(xs, ys, strict=True)]
    return bends.index(max(bends)) if max(bends) >= LEAST_BEND * (max(ys) - min(ys)) else None


def change(before: float, after: float) -> str:
    return f"{(after - before) / before:+.1%}" if before > 0 else f"{after - before:+,.1f}"


def _is_flat(ys: Sequence[float]) -> bool:
    return max(ys) - min(ys) <= LEAST_RISE * abs(max(ys))
