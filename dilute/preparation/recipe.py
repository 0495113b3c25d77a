"""How a table was read and prepared, in terms that may be published."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from dilute.options import values
from dilute.preparation.answers import Answer
from dilute.preparation.bins import Bins
from dilute.preparation.recoding import OTHER
from dilute.tables.cells import BLANK

_FORMAT_1_MIN_COUNT = 5  # the default, which those manifests do not state


@dataclass(frozen=True)
class Recipe:
    """With the released domains, this rebuilds the prepared table from the original.

    It speaks only of what is released. A column that has no domain was left out, and a value that
    is in no domain was pooled, so neither needs naming.
    """

    reading: dict[str, Any] = field(default_factory=dict)  # the reading options that were given
    bins: dict[str, Bins] = field(default_factory=dict)
    pooled: tuple[str, ...] = ()
    passed_through: tuple[str, ...] = ()
    ranked: dict[str, int] = field(default_factory=dict)  # how many leading values are in order
    hierarchies: dict[str, tuple[frozenset[str], ...]] = field(default_factory=dict)
    min_counts: dict[str, int] = field(default_factory=dict)  # see `least_counts`; 1 is not stated
    person: int | None = None  # which of the unreleased columns says whose each row is, from 0
    answers: dict[str, Answer] = field(default_factory=dict)  # by released column

    @classmethod
    def as_is(cls) -> Recipe:
        """The recipe that changes nothing."""
        return cls()

    @property
    def ordered(self) -> frozenset[str]:
        return frozenset(self.ranked)

    def least_counts(self, domains: Mapping[str, Sequence[str]]) -> dict[str, dict[str, int]]:
        """How many rows a reader knows each value to have at least, where that is not 1.

        Pooling leaves every named value and bin with `min_count` people, even in a column that had
        nothing to pool. A declared value, or a bin between given edges, may have none.
        """
        return {
            name: {value: least for value in domains[name] if value not in (BLANK, OTHER)}
            for name, least in self.min_counts.items()
            if name in domains
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "reading": self.reading,
            "bins": {name: bins.to_json() for name, bins in self.bins.items()},
            "pooled": list(self.pooled),
            "passed_through": list(self.passed_through),
            "ordered": self.ranked,
            "hierarchies": {
                name: [sorted(group) for group in groups]
                for name, groups in self.hierarchies.items()
            },
            "min_counts": self.min_counts,
            "person": self.person,
            "answers": {name: asdict(answer) for name, answer in self.answers.items()},
        }

    @classmethod
    def from_json(cls, stored: Any) -> Recipe:
        """The inverse of `to_json`. Anything else raises ValueError."""
        try:
            pooled = (name for name in stored["pooled"] if name not in stored["bins"])
            min_counts = stored.get("min_counts", dict.fromkeys(pooled, _FORMAT_1_MIN_COUNT))
            person = stored.get("person")
            return cls(
                dict(stored["reading"]),
                {name: Bins.from_json(bins) for name, bins in stored["bins"].items()},
                tuple(map(str, stored["pooled"])),
                tuple(map(str, stored["passed_through"])),
                {name: int(count) for name, count in stored["ordered"].items()},
                {
                    name: tuple(frozenset(group) for group in groups)
                    for name, groups in stored["hierarchies"].items()
                },
                {name: values.whole(0)(least) for name, least in min_counts.items()},
                None if person is None else values.whole(0)(person),
                {
                    name: Answer(**{key: values.text(text) for key, text in answer.items()})
                    for name, answer in stored.get("answers", {}).items()
                },
            )
        except (AttributeError, KeyError, OverflowError, TypeError) as error:
            raise ValueError(f"its recipe is damaged ({error!r})") from None
