"""An audit in plain sentences, for the terminal and the page alike."""

from collections.abc import Iterator, Sequence

from dilute.audits.results import Audit
from dilute.audits.wording import counted, percent

EASY_GUESS = 0.9
_SCANT_DECISION = 0.1
_MOST_NAMED = 4


def verdict(audit: Audit) -> str:
    """One sentence. It never says "safe": that depends on who reads the release, and why."""
    if not audit.verdict.valid:
        return f"Do not publish: {'; '.join(audit.verdict.faults)}."
    if audit.guess_rate is None:
        return "The guarantee holds, but nothing is hidden: this is the table itself."
    return (
        f"The guarantee holds and {percent(audit.hidden_share)} of the values are hidden; "
        f"a well-informed reader guesses {percent(audit.guess_rate)} of those."
    )


def guarantee(audit: Audit) -> str:
    thresholds = audit.verdict.thresholds
    terms = [
        f"support of at least {float(thresholds.support * 100):g}%",
        f"accuracy of at least {float(thresholds.accuracy * 100):g}%",
    ]
    if thresholds.min_z is not None:
        terms.append(f"z of at least {float(thresholds.min_z):g}")
    longest = thresholds.max_length
    terms.append(f"at most {counted(longest, 'condition')}" if longest else "any length")
    rules = f"the original's {counted(len(audit.rules), 'rule')} for {audit.decision}"
    if not audit.verdict.valid:
        outcome = f"should find {rules}, but does not"
    elif extra := len(audit.verdict.unexpected):
        outcome = f"finds {rules} and {extra:,} more, within a budget of {audit.verdict.budget:,}"
    else:
        outcome = f"finds exactly {rules}, and no others"
    return f"Anyone who mines the release with {_listed(terms)} {outcome}."


def concerns(audit: Audit) -> list[str]:
    """What a steward should weigh before signing, the gravest first."""
    topics = _about_releases, _about_columns, _about_rows, _about_guesses
    return [concern for topic in topics for concern in topic(audit)]


def _listed(words: Sequence[str]) -> str:
    if len(words) > _MOST_NAMED + 1:
        words = [*words[:_MOST_NAMED], f"{len(words) - _MOST_NAMED:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _about_releases(audit: Audit) -> Iterator[str]:
    if broken := [str(other.name) for other in audit.others if not other.valid]:
        yield f"The guarantee does not hold for {_listed(broken)}."
    if together := audit.intersection:
        yield (
            "A reader who matches rows across the releases is left with "
            f"{percent(together.remainder.hidden_share)} of the values hidden, and recovers "
            f"{together.revealed_cells:,} of the {together.hidden_in_all_cells:,} that every "
            "release hides. Publish one release only."
        )


def _about_columns(audit: Audit) -> Iterator[str]:
    if audit.decision_hidden_share < _SCANT_DECISION:
        yield (
            f"The decision, {audit.decision}, is hidden in {percent(audit.decision_hidden_share)} "
            "of rows. If it is sensitive, ask for more with --hide."
        )
    if bare := [name for name in audit.bare_columns if name != audit.decision]:
        yield f"Published almost in full: {_listed(bare)}."
    if audit.undeniable_cells:
        advice = "The default objective avoids this."
        if not audit.pairing_known:
            advice = "That is under a drawn pairing of rows; the true one may have none."
        yield (
            f"In {counted(audit.undeniable_cells, 'hidden cell')} no decoy is deniable, so the "
            f"published rules may give the value away. {advice}"
        )


def _about_rows(audit: Audit) -> Iterator[str]:
    if rows := audit.rows_with_nothing_hidden:
        yield (
            f"Nothing is hidden in {counted(rows, 'row')} ({percent(rows / audit.rows)}). "
            "To require a hidden cell in each, use --min-per-row 1."
        )
    if audit.crowds.singled_out:
        yield (
            f"{percent(audit.crowds.singled_out)} of rows are singled out: someone who knows "
            "that person's values finds only one released row that fits."
        )


def _about_guesses(audit: Audit) -> Iterator[str]:
    easy = [
        name
        for name, column in audit.columns.items()
        if column.guesses and column.guesses.best.value >= EASY_GUESS
    ]
    if easy:
        yield f"Hidden but guessed at least {percent(EASY_GUESS)} of the time: {_listed(easy)}."
    if links := [f"{x.source} reveals {x.target}" for x in audit.links if x.exposed_cells]:
        yield f"Some hidden cells stand beside a value that gives them away: {_listed(links)}."
    if audit.guesses and not audit.guesses.best.reliable:
        yield "There are too few different rows to measure guessing well: mind the intervals."
