"""`dilute.verify`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

import numpy as np

from dilute.options.keywords import VerifyKeywords
from dilute.options.signatures import with_keywords
from dilute.options.verify import VerifyOptions
from dilute.releases.manifest import same_rules
from dilute.releases.opening import is_release, open_original, open_with
from dilute.releases.pairing import pair_most
from dilute.releases.parsing import ForeignValueError
from dilute.releases.trie import NO_ROW
from dilute.releases.verdict import Verdict, compare_rules
from dilute.tables.reading import Source
from mining.table import Table

_RULE_OPTIONS = {"support", "accuracy", "min_z", "significance", "max_length"}


@with_keywords(VerifyOptions)
def verify(original: Source, release: Source, **options: Unpack[VerifyKeywords]) -> Verdict:
    """Check that a release has the original's rules, and that its rows contain the original's.

    With a manifest beside the release no options are needed. Without one, give `decision`, the
    thresholds and any options that prepared the table. The verdict is true if all is well.
    """
    original, chosen = VerifyOptions.load(original, options)
    prepared, manifest = open_original(original, release, chosen)
    try:
        opened = open_with(release, manifest)
    except ForeignValueError as error:
        verdict, _ = compare_rules(prepared.mined, prepared.mined, manifest)
        return replace(verdict, problems=(f"{error} (its rules were not compared)",))
    verdict, rules = compare_rules(prepared.mined, opened.mined, manifest)
    problems = list(_pairing_problems(prepared.table, opened.table))
    is_stated = is_release(release) and not chosen.given & _RULE_OPTIONS
    if is_stated and not same_rules(rules, manifest.rules):
        problems.append("its manifest lists other rules than it has")
    return replace(verdict, problems=tuple(problems))


def _pairing_problems(original: Table, release: Table) -> Iterator[str]:
    if len(original) != len(release):
        yield f"it has {len(release):,} rows where the original has {len(original):,}"
    elif len(unpaired := np.flatnonzero(pair_most(original, release) == NO_ROW)):
        yield (
            f"its rows do not pair off with original rows that they contain ({len(unpaired):,} "
            f"left over, such as row {unpaired[0] + 1:,})"
        )
