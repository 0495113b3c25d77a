"""One rule, in words and figures."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

FIGURES = (
    "hits",
    "misses",
    "support",
    "coverage",
    "accuracy",
    "lift",
    "z",
    "p_value",
    "corrected_p_value",
)


class Interval(str):
    """The value of a condition that spans several, written `low..high`. An open end is None."""

    low: str | None
    high: str | None

    @classmethod
    def between(cls, low: str | None, high: str | None) -> Interval:
        interval = cls(low if low == high else f"{low or ''}..{high or ''}")
        interval.low, interval.high = low, high
        return interval


class Estimate(NamedTuple):
    """A rule's likely figures in the table behind the sets."""

    support: float
    accuracy: float
    z: float


@dataclass(frozen=True)
class Rule:
    """`condition => decision`. Each figure is its (least, greatest) over the derived tables.

    `rows` may support the rule and `sure_rows` surely do, counted from 1. `held_out` is the same
    rule scored on other rows, and `confirmed` the verdict. These four are None unless asked for.
    `estimate` is None unless counts were published with the table.
    """

    condition: dict[str, str]
    decision: str
    certain: bool
    hits: tuple[int, int]
    misses: tuple[int, int]
    support: tuple[float, float]
    coverage: tuple[float, float]
    accuracy: tuple[float, float]
    lift: tuple[float, float]
    z: tuple[float, float]
    p_value: tuple[float, float]
    corrected_p_value: tuple[float, float]
    rows: tuple[int, ...] | None = None
    sure_rows: tuple[int, ...] | None = None
    held_out: Rule | None = None
    confirmed: bool | None = None
    estimate: Estimate | None = None

    def __hash__(self) -> int:
        return hash((frozenset(self.condition.items()), self.decision))

    def __str__(self) -> str:
        return f"{write_condition(self.condition)} => {self.decision}"

    def to_json(self) -> dict[str, Any]:
        document = {"if": dict(self.condition), "then": self.decision, **self._figures()}
        if self.estimate is not None:
            document["estimate"] = self.estimate._asdict()
        spans = {c: [v.low, v.high] for c, v in self.condition.items() if isinstance(v, Interval)}
        if spans:
            document["intervals"] = spans
        if self.rows is not None and self.sure_rows is not None:
            document |= {"rows": list(self.rows), "sure_rows": list(self.sure_rows)}
        if self.held_out is not None:
            document |= {"test": self.held_out._figures(), "confirmed": self.confirmed}
        return document

    def _figures(self) -> dict[str, Any]:
        return {"certain": self.certain} | {name: list(getattr(self, name)) for name in FIGURES}


def write_condition(condition: dict[str, str]) -> str:
    """A condition as text, such as `sex=male & 30 <= age <= 45`."""
    return " & ".join(_write_descriptor(column, value) for column, value in condition.items())


def _write_descriptor(column: str, value: str) -> str:
    if not isinstance(value, Interval) or value.low == value.high:
        return f"{column}={value}"
    if value.high is None:
        return f"{column} >= {value.low}"
    if value.low is None:
        return f"{column} <= {value.high}"
    return f"{value.low} <= {column} <= {value.high}"
