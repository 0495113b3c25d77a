"""A result in plain sentences, the same in a terminal and a notebook."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dilute.audits.wording import counted, disclosure, listed
from dilute.errors import named

if TYPE_CHECKING:
    from dilute.api.optimize.result import Result

_ENDINGS = {
    "optimal": "the release is proved optimal",
    "converged": "more time would gain little",
    "limit": "the limit was reached",
    "interrupted": "the search was interrupted",
}


def findings(result: Result) -> Iterator[str]:
    """People, values, the search, and last the rules."""
    glance = result.glance
    yield from _about_people(result)
    yield (
        f"Hid {result.hidden_cells:,} of {result.cells:,} cells "
        f"({result.hidden_cells / max(result.cells, 1):.1%}); "
        f"rows with nothing hidden: {glance.rows_with_nothing_hidden:,}."
    )
    if glance.guess_rate is not None:
        some = f"Up to {result.deducible_cells:,}" if result.deducible_cells else "None"
        yield (
            f"{some} of the hidden cells can be deduced, "
            f"and a quick reader guesses {glance.guess_rate:.0%} of them."
        )
    yield from (disclosure(name, shares) for name, shares in glance.disclosure.items())
    if glance.bare_columns:
        yield "Published almost in full: " + ", ".join(glance.bare_columns) + "."
    if result.published.manifest.counts:
        yield "The manifest has noisy counts, which help analysts and guessers alike."
    yield _about_objective(result)
    yield f"Stopped after {result.seconds:.1f} s: {_ENDINGS[result.stopped]}."
    rules = f"the original's {counted(result.rules, 'rule')}"
    if result.unexpected_rules:
        others = f"{result.unexpected_rules:,} unexpected (budget {result.budget:,})"
        yield f"Checked: the release has {rules}, and {others}."
    else:
        yield f"Checked: the release has exactly {rules}."


def _about_people(result: Result) -> Iterator[str]:
    stated, found = result.published.manifest.groups, result.groups
    if not (stated and found):
        yield f"Nobody's identity is protected: for that, give {named('quasi')} columns."
        return
    size = counted(found.smallest, "person" if stated.counts_people else "row")
    yield f"Every group alike in {listed(stated.quasi)} has at least {size}."
    for name, least in found.least_diversity.items():
        if least > 1:
            yield f"Every group has at least {least:,} true values of {name}."
        else:
            yield f"Some group has only one value of {name}; see {named('min_diversity')}."


def _about_objective(result: Result) -> str:
    places = 0 if isinstance(result.objective, int) else 1
    reached = f"Objective ({result.options.objective}) {result.objective:,.{places}f}"
    if result.bound_is_trivial:
        return f"{reached}; there is no bound on how much better a release could be."
    return f"{reached}, bound {result.bound:,.{places}f}."
