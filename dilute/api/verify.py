"""`dilute.verify`."""

from dataclasses import replace
from typing import Unpack

from dilute.options.keywords import VerifyKeywords
from dilute.options.signatures import with_keywords
from dilute.options.verify import VerifyOptions
from dilute.releases.opening import ReleaseSource, open_original, open_with, read_manifest
from dilute.releases.parsing import ForeignValueError
from dilute.releases.verdict import Check, Verdict, compare_rules
from dilute.releases.verifying import verify_release
from dilute.tables.reading import Source


@with_keywords(VerifyOptions)
def verify(original: Source, release: ReleaseSource, **options: Unpack[VerifyKeywords]) -> Verdict:
    """Check a release against its original: its rules, its rows and its manifest's promises.

    `release` is a path, a result of `optimize`, or a DataFrame, which is judged as it is now. Each
    brings its manifest, so no options are needed. For a table that has none, give `decision`, the
    thresholds and any options that prepared it. The verdict is true if all is well.

    >>> result = dilute.optimize("models/paper.toml")
    >>> dilute.verify("models/paper.csv", result)
    <Valid: the release has exactly the original's 7 rules.>
    >>> dilute.verify("models/paper.csv", result.release.head(7)).problems[0]
    'it has 7 rows where the original has 8'
    """
    original, chosen = VerifyOptions.load(original, options)
    prepared, manifest = open_original(original, release, chosen)
    try:
        opened = open_with(release, manifest)
    except ForeignValueError as error:
        verdict, _ = compare_rules(prepared.mined, prepared.mined, manifest)
        return replace(verdict, checks=(Check(False, f"{error} (its rules were not compared)"),))
    return verify_release(prepared, opened, read_manifest(release))[0]
