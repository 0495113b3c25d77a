"""Results as curves along one swept option, and the knee of each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from dilute.options.study import GRADED, StudyOptions
from dilute.studies.measures import Measure, protection
from dilute.studies.plan import SweptValue, describe
from dilute.studies.points import Finished

LEAST_BEND = 0.1  # as a share of the curve's height; less is a straight line with noise
LEAST_GAIN = 0.005  # as a share of the figure; less is flat even if it was measured exactly


@dataclass(frozen=True)
class Step:
    """The points at one value of a curve's option: one for each seed."""

    value: SweptValue
    runs: tuple[Finished, ...]

    def measured(self, measure: Measure) -> list[float]:
        return [value for run in self.runs if (value := measure.of(run.figures)) is not None]


@dataclass(frozen=True)
class Curve:
    """Steps in rising order of `option`. `label` names the other settings that set it apart."""

    option: str
    label: str
    steps: tuple[Step, ...]

    def means(self, measure: Measure) -> dict[SweptValue, float]:
        """Over the seeds, at each value where it was measured."""
        return {step.value: fmean(ys) for step in self.steps if (ys := step.measured(measure))}

    @cached_property
    def knee(self) -> Step | None:
        measure = protection(self.option)
        values = list(self.means(measure))
        index = find_knee(positions(values), self._gains, self._noise)
        return None if index is None else next(s for s in self.steps if s.value == values[index])

    def name(self, value: SweptValue) -> str:
        return describe({self.option: value})

    @property
    def verdict(self) -> str:
        """What the curve shows, for someone who has to pick a point."""
        measure = protection(self.option)
        means = self.means(measure)
        if len(means) < 3:
            return "Too few points to find a knee."
        first, *_, last = means
        shown = [first, self.knee.value, last] if self.knee else [first, last]
        figures = ", ".join(f"{measure.text(means[v])} at {self.name(v)}" for v in shown)
        if self.knee:
            finding = f"The knee is at {self.name(self.knee.value)}."
        elif max(self._gains) <= self._noise:
            finding = f"No knee: no step protects measurably more than {self.name(first)}."
        else:
            finding = "No knee: protection does not level off."
        return f"{finding} {measure.name.capitalize()}: {figures}."

    @property
    def _gains(self) -> list[float]:
        """How much more each step protects than the first."""
        measure = protection(self.option)
        ys = list(self.means(measure).values())
        return [ys[0] - y if measure.lower_is_better else y - ys[0] for y in ys]

    @property
    def _noise(self) -> float:
        measure = protection(self.option)
        chance = max(
            fmean(measure.noise(run.figures) for run in step.runs) / len(step.runs) ** 0.5
            for step in self.steps
        )
        # A gain is the difference of two figures, each with its own error.
        return max(
            2**0.5 * float(chance), LEAST_GAIN * max(self.means(measure).values(), default=0)
        )


def curves(finished: Iterable[Finished], options: StudyOptions) -> list[Curve]:
    """One curve for each combination of the other swept options, but for the seed."""
    option = next((name for name in GRADED if name in options.sweep), "budget")
    others = [name for name in options.sweep if name not in (option, "seed")]
    by_label: dict[str, dict[SweptValue, list[Finished]]] = defaultdict(dict)
    for run in finished:
        settings = run.point.settings
        label = describe({name: settings[name] for name in others})
        by_label[label].setdefault(settings.get(option, options.budget), []).append(run)
    return [
        Curve(option, label, tuple(Step(value, tuple(runs[value])) for value in rising(runs)))
        for label, runs in by_label.items()
    ]


def rising(values: Iterable[SweptValue]) -> list[SweptValue]:
    return sorted(values, key=lambda value: (isinstance(value, str), value))


def positions(values: Sequence[SweptValue]) -> list[float]:
    """Where rising values lie on an axis. A word, such as `all`, comes just past the numbers."""
    numbers = [float(value) for value in values if not isinstance(value, str)]
    return numbers + [max(numbers, default=0) + 1] * (len(values) - len(numbers))


def find_knee(xs: Sequence[float], gains: Sequence[float], noise: float) -> int | None:
    """The point highest above the line from the first to the last, if it is clearly above.

    It must gain more than every point before it, and more than `noise`. The first gains 0.
    """
    candidates = [i for i in range(1, len(xs) - 1) if gains[i] > max(noise, *gains[:i])]
    bends = {i: gains[i] - gains[-1] * (xs[i] - xs[0]) / (xs[-1] - xs[0]) for i in candidates}
    knee = max(bends, key=bends.__getitem__, default=None)
    if knee is None or bends[knee] < LEAST_BEND * (max(gains) - min(gains)):
        return None
    return knee
