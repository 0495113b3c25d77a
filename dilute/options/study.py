"""The options of `study`: those of the search, some of which may list several values."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from dilute.errors import InputError, named
from dilute.options import values
from dilute.options.definition import Definition, flag, option
from dilute.options.optimize import OptimizeOptions, SearchOptions

# A search can start from its neighbour's release along these, and prefers the earliest.
CHAINED = ("budget", "accuracy", "support", "min_z", "significance", "max_length")
# The plot runs along the earliest of these that is swept.
GRADED = ("min_group", "min_diversity", *CHAINED)
SWEEPABLE = (*GRADED, "objective", "seed")
DEFAULT_BUDGETS = (0, 1, 2, 5, 10, 20)


def _listed(single: Definition) -> Definition:
    """The same option, taking a list or text with commas."""

    def parse(value: Any) -> tuple[Any, ...]:
        if isinstance(value, str):
            value = [item.strip() for item in value.split(",")]
        listed = tuple(map(single.parse, value if isinstance(value, Iterable) else [value]))
        if not listed:
            raise ValueError("needs at least one value")
        return tuple(dict.fromkeys(listed))

    return replace(single, parse=parse, metavar=f"{single.metavar},...", accepts="Many[{}]")


@dataclass(frozen=True, kw_only=True)
class StudyOptions(SearchOptions):
    """`sweep` holds the values of each swept option. Its own field holds the first of them."""

    sweep: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)

    time_limit: float = option(
        8, values.positive, "Time for each point, with its audit.", "SECONDS"
    )
    out: Path | None = option(
        None, values.path, "The private folder to fill, or to resume.", "FOLDER"
    )
    scheduler: str | None = option(
        None, values.text, "Send the table to this Dask cluster, and run there.", "ADDRESS"
    )
    jobs: int | None = option(
        None, values.whole(1), "Most points at once. By default, one for every two cores.", "N"
    )
    force: bool = flag("If the folder holds a study of other inputs, replace it.")

    @classmethod
    def definitions(cls) -> dict[str, Definition]:
        return {
            name: _listed(definition) if name in SWEEPABLE else definition
            for name, definition in super().definitions().items()
        }

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        options = super().parse(given)
        lists = {name: getattr(options, name) for name in SWEEPABLE if name in options.given}
        sweep = {name: listed for name, listed in lists.items() if len(listed) > 1}
        if "min" in sweep.get("budget", ()):
            raise InputError(
                f"{named('budget', 'min')} cannot be listed with others; give it alone"
            )
        if not sweep:
            sweep = {"budget": lists.get("budget", DEFAULT_BUDGETS)}
        return replace(options, sweep=sweep, **{name: lists[name][0] for name in lists})

    @classmethod
    def load(cls, source: Any, given: Mapping[str, Any]) -> tuple[Any, Self]:
        table, options = super().load(source, given)
        if options.scheduler is not None and given.get("scheduler") is None:
            raise InputError(
                "a model file may not send the table to a cluster; "
                f"remove its scheduler line and give {named('scheduler')} yourself"
            )
        return table, options

    def at(self, settings: Mapping[str, Any]) -> OptimizeOptions:
        """The options of the one search that has these values of the swept options."""
        shared = {name: getattr(self, name) for name in SearchOptions.definitions()}
        given = self.given.intersection(shared).union(settings)
        return OptimizeOptions(given=given, **shared | dict(settings))
