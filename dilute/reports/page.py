"""The page that a steward reads before signing a release off."""

from collections.abc import Mapping, Sequence
from itertools import islice

from dilute.audits import wording
from dilute.audits.results import Audit
from dilute.reports.pictures import hidden_map, sample_of_rows
from dilute.reports.record import Record, Requirement
from dilute.reports.templating import render
from mining.rule import Rule

_MOST_RULES, _MOST_NEAR_RULES = 200, 6


__all__ = ["Requirement", "render_report"]


def render_report(
    audit: Audit,
    *,
    inputs: Sequence[object] = (),
    files: Mapping[str, bytes] | None = None,
    requirements: Sequence[Requirement] = (),
    near_rules: Sequence[Rule] | None = None,
) -> str:
    """One self-contained page.

    `inputs` are what the release was made from, and `files` the public files by name. The page
    lists the manifest's promises and then the other `requirements`. `near_rules` are the
    optimiser's, the dearest first.
    """
    return render(
        "report.html",
        audit=audit,
        record=Record.of(audit, inputs, files or {}, requirements),
        identification=audit.identification and wording.risk_table(audit.identification),
        public_readers=wording.PUBLIC_READERS,
        verdict=wording.verdict(audit),
        guarantee=wording.guarantee(audit),
        samples_are_exact=not audit.verdict.budget and audit.verdict.rules.blocks.is_ordinary(),
        concerns=wording.concerns(audit),
        easy_guess=wording.EASY_GUESS,
        sample=sample_of_rows(audit.hiding, audit.decision),
        map=hidden_map(audit.hiding),
        rules=list(islice(audit.rules, _MOST_RULES)),
        unexpected=list(islice(audit.verdict.unexpected, _MOST_RULES)),
        lost=list(islice(audit.verdict.lost, _MOST_RULES)),
        near_rules=list(islice(near_rules or audit.near_rules, _MOST_NEAR_RULES)),
        priced=bool(near_rules),
    )
