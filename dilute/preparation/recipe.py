"""How a table was read and prepared, in terms that may be published."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from dilute.preparation.bins import Bins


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

    @classmethod
    def as_is(cls) -> Recipe:
        """The recipe that changes nothing."""
        return cls()

    @property
    def ordered(self) -> frozenset[str]:
        return frozenset(self.ranked)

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
        }

    @classmethod
    def from_json(cls, stored: Any) -> Recipe:
        """The inverse of `to_json`. Anything else raises ValueError."""
        try:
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
            )
        except (AttributeError, KeyError, OverflowError, TypeError) as error:
            raise ValueError(f"its recipe is damaged ({error!r})") from None
