"""Written by `python -m dilute.options.signatures` from the options' definitions. Do not edit."""

from typing import Any, Literal, TypedDict

from dilute.options.values import ByColumn, FilePath, Many, Number


class GroupKeywords(TypedDict, total=False):
    quasi: Many[str]
    """A column that a reader may know about a person. People are put in groups alike in these."""
    min_group: int
    """Least people in a group: k-anonymity."""
    sensitive: Many[str]
    """Hide this column first (not under least)."""
    min_diversity: int
    """Least distinct true values of each sensitive column in a group: l-diversity."""


class ReadingKeywords(TypedDict, total=False):
    encoding: str | None
    """Encoding of a text file that is not Unicode, such as cp1252."""
    separator: str | None
    """What stands between cells, if not a comma, tab, ; or |."""
    sheet: str | None
    """The sheet of a workbook to read."""
    unhide: bool
    """Also read a sheet's hidden columns, and its hidden or filtered-out rows."""
    skip_rows: int
    """Lines to skip above the table."""
    no_header: bool
    """The first row is data. Columns are named column1, column2, ..."""
    header_rows: int | None
    """How many rows the header takes."""
    unknown: Many[str]
    """A text that means unknown, anywhere or in one column."""
    keep_spellings: bool
    """Keep values apart that differ only in case or Unicode form."""


class ThresholdKeywords(TypedDict, total=False):
    support: Number
    """Least share of rows that a rule is right about."""
    accuracy: Number
    """Least share of its matches that it gets right."""
    min_z: Number | None
    """Least z-score of a rule."""
    significance: Number | None
    """The same threshold, as a two-sided p-value."""
    max_length: int | Literal["all"]
    """Most conditions in a rule."""


class RequirementKeywords(GroupKeywords, total=False):
    hide: ByColumn[Number]
    """Hide this column in every row, or in that share of rows."""
    hide_rows: ByColumn[Many[str | int]]
    """Hide every cell of the rows with this value. The column need not be released."""
    keep: Many[str]
    """Never widen this column."""
    weight: ByColumn[float]
    """Count this column's cells W times."""
    min_set: int
    """Least members in a hidden cell."""
    min_per_row: int
    """Least hidden cells in each row."""
    keep_certain: bool
    """Every rule that was certain stays certain."""


class SampleKeywords(ReadingKeywords, total=False):
    out: FilePath | None
    """Where to write the drawn table."""
    seed: int | None
    """Seed of the draw. Fresh by default."""
    force: bool
    """Replace an existing file."""


class TableKeywords(ReadingKeywords, total=False):
    decision: str | None
    """The column that rules predict."""
    as_is: bool
    """Do not bin, pool or drop anything."""
    person: str | None
    """The column that says whose each row is, or none. It is not released."""
    drop: Many[str]
    """Leave this column out."""
    category: Many[str]
    """Release this column unbinned, with rare values pooled."""
    verbatim: Many[str]
    """Release this column exactly as it was read."""
    bins: int | ByColumn[int]
    """Most bins, in general or for this column."""
    edges: ByColumn[Many[Any]]
    """Start a bin at each of these values."""
    notation: ByColumn[str]
    """How this column is written: decimal-point, decimal-comma, day-first, month-first."""
    last_year: ByColumn[int]
    """The last year that two digits stand for in this column's dates."""
    min_count: int | None
    """Pool values that fewer people have: 5, or 3 up to 100 rows, or 1 up to 20."""
    allow_copy: Many[str]
    """Release this column though it gives another away."""
    ordered: ByColumn[Many[Any]]
    """Widen this column only to unbroken ranges, in natural order or the one listed."""
    hierarchy: ByColumn[FilePath]
    """Widen this column only to the groups in this file, in ARX's CSV form."""


class PrepareKeywords(TableKeywords, total=False):
    out: FilePath | None
    """Where to write the prepared table, which is private."""
    force: bool
    """Replace an existing file."""


class MineKeywords(ThresholdKeywords, TableKeywords, total=False):
    coverage: Number
    """Least share of rows that match a rule's condition."""
    certain: bool
    """List the rules that pass in every derived table, not just in some."""
    then: str | None
    """List the rules for this decision only."""
    all: bool
    """List the rules that are not minimal too."""
    digest: bool
    """List the most valid of each set of comparable rules. Needs no support or accuracy."""
    top: int | None
    """List the first K of the digest; with --all, of all rules."""
    intervals: bool
    """Mine intervals on numeric and ordered columns, 2 conditions by default."""
    max_ends: int | None
    """Most places in a column where an interval may end."""
    missing: Literal["unknown", "value"]
    """Whether ? may be any value, or is a value of its own."""
    test: Any
    """Score the rules on these held-out rows too."""
    rows: bool
    """List each rule's supporting rows, counting from 1."""
    out: FilePath | None
    """Write the rules there as CSV."""
    force: bool
    """Replace an existing file."""


class VerifyKeywords(ThresholdKeywords, TableKeywords, total=False):
    budget: int | Literal["min"] | None
    """Most unexpected rules allowed: the manifest's number, or else 0."""


class AuditKeywords(VerifyKeywords, total=False):
    quasi: Many[str]
    """A column that a reader may know about a person; by default, the manifest's."""
    sensitive: Many[str]
    """A column that this reader should not learn; by default, the manifest's."""
    report: FilePath | None
    """Also write a private report to sign off."""
    force: bool
    """Replace an existing report."""
    seed: int
    """Seed of the pairing, the samples and the learner."""


class InitKeywords(GroupKeywords, ThresholdKeywords, TableKeywords, total=False):
    out: FilePath | None
    """Where to write the model file: by default here, named after the table."""
    force: bool
    """Replace an existing model file."""


class SearchKeywords(RequirementKeywords, ThresholdKeywords, TableKeywords, total=False):
    objective: Literal["uncertainty", "cells", "bits", "least"]
    """Hide what is hard to guess, the most cells, the most bits, or the least that is required."""
    budget: int | Literal["min"]
    """Most unexpected rules allowed; min finds the fewest that meet the requirements."""
    publish_counts: bool
    """Add noisy two-way counts to the manifest. They make samples realistic, and reveal more."""
    time_limit: float | None
    """Time for the whole run. By default, until more would gain little: 10 minutes at most."""
    work_limit: float | None
    """Stop after this much work instead (about a second each), so a seed repeats a run."""
    seed: int | None
    """Seed of the search; keep it secret. Fresh by default."""


class OptimizeKeywords(SearchKeywords, total=False):
    out: FilePath | None
    """Where to write the release; its manifest goes beside it."""
    report: FilePath | None
    """Also write a private report to sign off."""
    keep_order: bool
    """Keep the original row order, which can give values away."""
    force: bool
    """Replace an existing release."""


class StudyKeywords(TableKeywords, total=False):
    support: Many[Number]
    """Least share of rows that a rule is right about."""
    accuracy: Many[Number]
    """Least share of its matches that it gets right."""
    min_z: Many[Number | None]
    """Least z-score of a rule."""
    significance: Many[Number | None]
    """The same threshold, as a two-sided p-value."""
    max_length: Many[int | Literal["all"]]
    """Most conditions in a rule."""
    quasi: Many[str]
    """A column that a reader may know about a person. People are put in groups alike in these."""
    min_group: Many[int]
    """Least people in a group: k-anonymity."""
    sensitive: Many[str]
    """Hide this column first (not under least)."""
    min_diversity: Many[int]
    """Least distinct true values of each sensitive column in a group: l-diversity."""
    hide: ByColumn[Number]
    """Hide this column in every row, or in that share of rows."""
    hide_rows: ByColumn[Many[str | int]]
    """Hide every cell of the rows with this value. The column need not be released."""
    keep: Many[str]
    """Never widen this column."""
    weight: ByColumn[float]
    """Count this column's cells W times."""
    min_set: int
    """Least members in a hidden cell."""
    min_per_row: int
    """Least hidden cells in each row."""
    keep_certain: bool
    """Every rule that was certain stays certain."""
    objective: Many[Literal["uncertainty", "cells", "bits", "least"]]
    """Hide what is hard to guess, the most cells, the most bits, or the least that is required."""
    budget: Many[int | Literal["min"]]
    """Most unexpected rules allowed; min finds the fewest that meet the requirements."""
    publish_counts: bool
    """Add noisy two-way counts to the manifest. They make samples realistic, and reveal more."""
    time_limit: float
    """Time for each point, with its audit."""
    work_limit: float | None
    """Stop after this much work instead (about a second each), so a seed repeats a run."""
    seed: Many[int | None]
    """Seed of the search; keep it secret. Fresh by default."""
    out: FilePath | None
    """The private folder to fill, or to resume."""
    scheduler: str | None
    """Send the table to this Dask cluster, and run there."""
    jobs: int | None
    """Most points at once. By default, one for every two cores."""
    force: bool
    """If the folder holds a study of other inputs, replace it."""
