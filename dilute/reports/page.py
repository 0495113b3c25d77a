"""The page that a steward reads before signing a release off."""

from collections.abc import Sequence
from itertools import islice

from dilute.audits import concerns
from dilute.audits.results import Audit
from dilute.reports.pictures import hidden_map, sample_of_rows
from dilute.reports.templating import render
from mining.rule import Rule

_MOST_RULES, _MOST_NEAR_RULES = 200, 6


def render_report(audit: Audit, near_rules: Sequence[Rule] | None = None) -> str:
    """One self-contained page. `near_rules` are the optimiser's, the dearest first."""
    return render(
        "report.html",
        audit=audit,
        verdict=concerns.verdict(audit),
        guarantee=concerns.guarantee(audit),
        concerns=concerns.concerns(audit),
        easy_guess=concerns.EASY_GUESS,
        sample=sample_of_rows(audit.hiding, audit.decision),
        map=hidden_map(audit.hiding),
        rules=list(islice(audit.rules, _MOST_RULES)),
        unexpected=list(islice(audit.verdict.unexpected, _MOST_RULES)),
        lost=list(islice(audit.verdict.lost, _MOST_RULES)),
        near_rules=list(islice(near_rules or audit.near_rules, _MOST_NEAR_RULES)),
        priced=bool(near_rules),
    )
