"""`dilute audit`: what a reader of a release could still work out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import dilute
from dilute.audits import wording
from dilute.audits.wording import counted, percent
from dilute.cli.parameters import json_flag, with_options
from dilute.cli.terminal import say, show_json, show_table
from dilute.options.audit import AuditOptions

if TYPE_CHECKING:
    from dilute.audits.rates import Rate
    from dilute.audits.results import Audit, DecisionFigures, Intersection, Protection

_MOST_LINKS, _MOST_DECISIONS = 3, 12


@click.command()
@click.argument("original")
@click.argument("releases", metavar="RELEASE...", nargs=-1, required=True)
@with_options(AuditOptions)
@json_flag
def audit(original: str, releases: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Measure what a reader of a release could still work out.

    Given several releases of ORIGINAL, also measure what they reveal together.
    """
    found = dilute.audit(original, *releases, **options)
    if as_json:
        show_json(found.to_json())
    else:
        _show_all(found)
        if options["report"]:
            say(f"Wrote {options['report']}, which is private.")
    if not found.valid:
        raise click.exceptions.Exit(1)


def _show_all(first: Audit) -> None:
    for one in (first, *first.others):
        if first.others:
            say(f"== {one.name}")
        _show(one)
    if first.intersection:
        _show_intersection(first.intersection)
    say(*dict.fromkeys(note for one in (first, *first.others) for note in one.notes))


def _show(found: Audit) -> None:
    say(wording.verdict(found), wording.guarantee(found), "")
    show_table(
        ("Column", "Hidden", "Bits", "Deducible", "Public", "Learner", "Blank"),
        [_line(name, column) for name, column in [*found.columns.items(), ("(all)", found)]],
    )
    say(
        "How often a hidden cell is guessed, with a 95% interval. Public: from the public files",
        "alone. Learner: knowing half of the true rows. Blank: were the whole column left blank.",
        "",
    )
    _show_people(found)
    say(*_facts(found), "")
    if weighed := wording.concerns(found):
        say("Weigh before you publish:", *(f"- {concern}" for concern in weighed), "")


def _show_people(found: Audit) -> None:
    if people := found.identification:
        say(f"A reader who knows {', '.join(people.quasi)}:")
        show_table(("", "Original", "Release"), wording.risk_table(people))
        say("")
    least_hidden = sorted(found.by_decision.items(), key=lambda item: item[1].hidden_share)
    show_table(
        (found.decision, "Rows", "Hidden", "Guessed", "Decision hidden", "Singled out"),
        [_decision_line(*item) for item in least_hidden[:_MOST_DECISIONS]],
    )
    say("")


def _decision_line(value: str, one: DecisionFigures) -> list[str]:
    shares = one.hidden_share, one.guess_rate, one.decision_hidden_share, one.singled_out
    return [value, f"{one.rows:,}", *map(percent, shares)]


def _line(name: str, column: Protection) -> list[str]:
    g = column.guesses
    rates = ["-"] * 3
    if g:
        rates = [
            _rate(g.public_with_counts or g.public),
            _rate(g.learner),
            percent(g.blank_best.value),
        ]
    hidden = [percent(column.hidden_share), f"{column.bits:,.0f}", f"{column.deducible_cells:,}"]
    return [name, *hidden, *rates]


def _rate(rate: Rate) -> str:
    return f"{percent(rate.value)} {100 * rate.low:.0f}-{100 * rate.high:.0f}"


def _facts(found: Audit) -> list[str]:
    crowds, rules = found.crowds, found.rules
    facts = [
        f"Rows with nothing hidden: {found.rows_with_nothing_hidden:,} of {found.rows:,}",
        f"People who fit a whole row: median {crowds.median:,}, least {crowds.smallest:,}",
        f"Singled out: {percent(crowds.singled_out)} of rows "
        f"({percent(crowds.singled_out_in_original)} in the original)",
        f"Decisions that can be looked up from the other values: {percent(crowds.decision_shown)}",
        *(wording.disclosure(*column) for column in found.disclosure.items()),
    ]
    if (guesses := found.guesses) and guesses.low_end and guesses.high_end:
        facts.append(
            f"In ordered columns the truth is a set's low end in {percent(guesses.low_end.value)} "
            f"of hidden cells, and its high end in {percent(guesses.high_end.value)}"
        )
    facts += [
        f"{link.source} gives {link.target} away in {percent(link.coverage)} of rows: "
        f"{counted(link.exposed_cells, 'hidden cell')} exposed"
        for link in found.links[:_MOST_LINKS]
        if link.exposed_cells
    ]
    if len(rules):
        facts.append(
            f"Median width of a rule's range: accuracy {percent(rules.median_width('accuracy'))}, "
            f"support {percent(rules.median_width('support'))}; "
            f"{rules.certain_after:,} of {rules.certain_before:,} still certain"
        )
    return [*facts, wording.sample_quality(found)]


def _show_intersection(intersection: Intersection) -> None:
    left = intersection.remainder
    lines = [
        (name, intersection.hidden_in_all[name], intersection.revealed[name], column)
        for name, column in left.columns.items()
    ]
    lines.append(("(all)", intersection.hidden_in_all_cells, intersection.revealed_cells, left))
    say("== Together, if a reader can match their rows")
    show_table(
        ("Column", "Hidden in all", "Revealed", "Still hidden", "Guessed"),
        [
            (name, f"{hidden:,}", f"{lost:,}", percent(rest.hidden_share), percent(rest.guess_rate))
            for name, hidden, lost, rest in lines
        ],
    )
    say(f"Singled out: {percent(left.crowds.singled_out)} of rows", "")
