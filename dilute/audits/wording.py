"""An audit in plain sentences, the same in the terminal, a notebook and the report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from dilute.errors import named

if TYPE_CHECKING:
    from dilute.audits.crowds import Identification, Risk
    from dilute.audits.guessing import Disclosure
    from dilute.audits.results import Audit

EASY_GUESS = 0.9
PUBLIC_READERS = {
    "chance": "a member at random",
    "commonest_shown": "the member that the release shows most often",
    "low_end": "the low end, in ordered columns",
    "high_end": "the high end, in ordered columns",
    "witness": "what samples of the release have",
    "with_counts": "the likeliest member, given the counts",
    "public": "the best way in each column, without counts",
    "public_with_counts": "the best way in each column, with the counts",
}
_MUCH_DISCLOSED = 0.05  # more of a column's values guessed than were it blank
_UNEQUAL_RATIO, _LEAST_COMPARED_ROWS = 0.5, 30  # of the hidden shares of two decisions
_HABIT_OVER_CHANCE, _LEAST_HABIT_CELLS = 0.25, 50  # at one end of ranges
_MOST_NAMED = 4


def percent(share: float | None) -> str:
    """A whole percentage that reads 0% or 100% only when it is exactly that."""
    if share is None:
        return "-"
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 - 1e-12 else f"{float(share):.0%}"


def counted(number: int, noun: str) -> str:
    if noun == "person" and number != 1:
        return f"{number:,} people"
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    if len(words) > _MOST_NAMED + 1:
        words = [*words[:_MOST_NAMED], f"{len(words) - _MOST_NAMED:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def verdict(audit: Audit) -> str:
    """People, then values. It never says "safe": that depends on who reads the release, and why."""
    if not audit.verdict.valid:
        return f"Do not publish: {'; '.join(audit.verdict.faults)}."
    if not audit.hidden_cells:
        values = "but nothing is hidden: this is the table itself"
    else:
        values = (
            f"and {percent(audit.hidden_share)} of the values are hidden; "
            f"a well-informed reader guesses {percent(audit.guess_rate)} of those"
        )
    return f"{_people(audit)} The rules are kept, {values}."


def _people(audit: Audit) -> str:
    found = audit.identification
    if found is None:
        return (
            f"Nobody's identity is protected by groups, and {percent(audit.crowds.singled_out)} "
            "of rows can be singled out."
        )
    quasi, after = counted(len(found.quasi), "quasi-identifier"), found.after
    if after.smallest_group > 1:
        return (
            f"Everyone is in a group of at least {after.smallest_group:,} people alike in {quasi}."
        )
    if alone := after.people_by_crowd_size["1"]:
        return f"A reader who knows {quasi} can single out {alone:,} of {_tried(found)}."
    return (
        f"People are not in groups; a reader who knows {quasi} re-identifies them at a risk of "
        f"up to {percent(after.highest_risk)}."
    )


def _tried(found: Identification) -> str:
    sampled = " sampled" if found.people_tried < found.people else ""
    return counted(found.people_tried, "person") + sampled


def thresholds(audit: Audit) -> str:
    chosen = audit.verdict.thresholds
    terms = [
        f"support of at least {float(chosen.support * 100):g}%",
        f"accuracy of at least {float(chosen.accuracy * 100):g}%",
    ]
    if chosen.min_z is not None:
        terms.append(f"z of at least {float(chosen.min_z):g}")
    longest = chosen.max_length
    terms.append(f"at most {counted(longest, 'condition')}" if longest else "any length")
    return listed(terms)


def guarantee(audit: Audit) -> str:
    found = audit.verdict
    rules = f"the original's {counted(len(audit.rules), 'rule')} for {audit.decision}"
    if not audit.rules_hold:
        outcome = f"should find {rules}, but does not"
    elif extra := len(found.unexpected):
        outcome = f"finds {rules} and {extra:,} more, within a budget of {found.budget:,}"
    else:
        outcome = f"finds exactly {rules}, and no others"
    return f"Mining the release with {thresholds(audit)} {outcome}."


def disclosure(name: str, shares: Disclosure) -> str:
    return (
        f"A reader is right about {name} in {percent(shares.released)} of all rows; "
        f"with the column left blank, in {percent(shares.blank)}."
    )


def risk_table(found: Identification) -> list[tuple[str, str, str]]:
    """Each figure's name, and its value in the original and in the release."""

    def figures(risk: Risk) -> dict[str, str]:
        return {
            "Smallest group of identical rows": f"{risk.smallest_group:,}",
            "People in crowds under 5": f"{risk.people_in_crowds_under_5:,}",
            "Highest risk of re-identification": f"{risk.highest_risk:.1%}",
            "Mean risk of re-identification": f"{risk.mean_risk:.1%}",
        } | {
            f"People whose {name} can be looked up": f"{column.people:,}"
            for name, column in risk.looked_up.items()
        }

    after = figures(found.after)
    return [(label, before, after[label]) for label, before in figures(found.before).items()]


def sample_quality(audit: Audit) -> str:
    kept, counts = audit.utility, "calibrated" if audit.manifest.counts else "without counts"
    if kept.crosstab_error is None:
        return "No sample of the release was drawn."
    sentence = f"A sample ({counts}) has a cross-tab error of {kept.crosstab_error:.3f}"
    if kept.auc is None:
        return f"{sentence}."
    return (
        f"{sentence}, and trains a classifier to an AUC of {kept.auc:.3f} "
        f"(the original: {kept.original_auc:.3f})."
    )


def concerns(audit: Audit) -> list[str]:
    """What a steward should weigh before signing, the gravest first."""
    topics = _about_releases, _about_people, _about_columns, _about_rows, _about_guesses
    return [concern for topic in topics for concern in topic(audit)]


def _about_releases(audit: Audit) -> Iterator[str]:
    if audit.keeps_order:
        yield (
            "The rows are in the original's order, so a row's place tells whose it is. Do not "
            "publish them in that order."
        )
    if broken := [str(other.name) for other in audit.others if not other.valid]:
        yield f"The guarantee does not hold for {listed(broken)}."
    if together := audit.intersection:
        yield (
            "A reader who matches rows across the releases is left with "
            f"{percent(together.remainder.hidden_share)} of the values hidden, and recovers "
            f"{together.revealed_cells:,} of the {together.hidden_in_all_cells:,} that every "
            "release hides. Publish one release only."
        )


def _about_people(audit: Audit) -> Iterator[str]:
    if found := audit.identification:
        if few := found.after.people_in_crowds_under_5:
            yield (
                f"Knowing {listed(found.quasi)} narrows {few:,} of {_tried(found)} down to fewer "
                "than 5."
            )
        for name, column in found.after.looked_up.items():
            if column.people:
                yield (
                    f"{name} can be looked up from the quasi-identifiers for {column.people:,} of "
                    f"{_tried(found)}. To prevent that, optimize with {named('sensitive', name)} "
                    f"and {named('min_diversity', 2)}."
                )
    else:
        yield (
            f"No quasi-identifiers were named. Give {named('quasi')} to audit to measure the risk "
            "from them, and to optimize to put people in groups."
        )
    if audit.crowds.singled_out:
        yield (
            f"{percent(audit.crowds.singled_out)} of rows are singled out: someone who knows all "
            "of that person's values finds nobody else who fits."
        )


def _about_columns(audit: Audit) -> Iterator[str]:
    for name, shares in audit.disclosure.items():
        if shares.released - shares.blank >= _MUCH_DISCLOSED:
            yield disclosure(name, shares)
    if bare := [name for name in audit.bare_columns if name != audit.decision]:
        yield f"Published almost in full: {listed(bare)}."
    if audit.deducible_cells:
        cells = counted(audit.deducible_cells, "hidden cell")
        yield f"{cells} can be deduced from the public files."
    if doubtful := audit.undeniable_cells - audit.deducible_cells:
        cells = counted(doubtful, "hidden cell")
        yield f"{cells} may be deducible: no table was found that has another value there."


def _about_rows(audit: Audit) -> Iterator[str]:
    if rows := audit.rows_with_nothing_hidden:
        yield (
            f"Nothing is hidden in {counted(rows, 'row')} ({percent(rows / audit.rows)}). "
            f"To require a hidden cell in each, use {named('min_per_row', 1)}."
        )
    shares = sorted(
        (figures.hidden_share, value)
        for value, figures in audit.by_decision.items()
        if figures.rows >= _LEAST_COMPARED_ROWS
    )
    if shares and shares[0][0] < _UNEQUAL_RATIO * shares[-1][0]:
        (least, worst), (most, best) = shares[0], shares[-1]
        yield (
            f"Rows whose {audit.decision} is {worst} have {percent(least)} of their values hidden, "
            f"against {percent(most)} where it is {best}."
        )


def _about_guesses(audit: Audit) -> Iterator[str]:
    easy = [
        name
        for name, column in audit.columns.items()
        if column.guesses and column.guesses.best.value >= EASY_GUESS
    ]
    if easy:
        yield f"Hidden but guessed at least {percent(EASY_GUESS)} of the time: {listed(easy)}."
    habits = [
        f"the {end} end of {percent(share)} of {ends.column}'s sets of {ends.size}"
        for ends in audit.range_ends
        for end, share in (("low", ends.low), ("high", ends.high))
        if ends.cells >= _LEAST_HABIT_CELLS and share >= 1 / ends.size + _HABIT_OVER_CHANCE
    ]
    if habits:
        yield f"Ranges point at the truth, which is {listed(habits)}."
    if cells := audit.cells_guessed_from_counts:
        yield (
            f"The published counts let a reader of the public files guess about {cells:,} more of "
            f"the {audit.hidden_cells:,} hidden cells."
        )
    if links := [f"{x.source} reveals {x.target}" for x in audit.links if x.exposed_cells]:
        yield f"Some hidden cells stand beside a value that gives them away: {listed(links)}."
    if audit.guesses and not audit.guesses.best.reliable:
        yield "There are too few different rows to measure guessing well: mind the intervals."
