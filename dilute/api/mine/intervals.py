"""Interval rules for a table as users have it."""

from dataclasses import replace

from dilute.api.mine.scales import Scale, line_up
from dilute.api.mine.subject import Subject
from dilute.errors import InputError, named
from dilute.options.mine import MineOptions
from dilute.preparation.limits import check_size
from mining.intervals.miner import IntervalMiner, TooManyIntervalsError
from mining.rule import Interval
from mining.rules import Rules
from mining.table import Column
from mining.thresholds import Thresholds

_DIGEST_LENGTH = 1_000  # the whole digest of intervals can run to millions of rules
_MOST_ENDS = 1_000
_ROWS_BY_ENDS = 400_000_000  # over all columns, which keeps the bit sets within 300 MB


def mine_intervals(
    subject: Subject,
    scales: dict[str, Scale],
    thresholds: Thresholds,
    then: str | None,
    options: MineOptions,
) -> Rules:
    """The digest or the most general rules, with notes on whatever limited the search."""
    if not scales:
        raise InputError(
            f"{named('intervals')} needs a numeric or ordered column; "
            f"name one with {named('ordered')}"
        )
    affordable = _ROWS_BY_ENDS // (len(subject.table) * len(scales))
    ends = options.max_ends or max(min(affordable, _MOST_ENDS), 2)
    lined_up = {name: line_up(subject.table[name], scale, ends) for name, scale in scales.items()}
    table = subject.table.replacing(column for column, _ in lined_up.values())
    try:
        check_size(table)
    except InputError as error:
        fix = f", or lower {named('max_ends')}" if options.max_ends else ""
        raise InputError(f"{error}{fix}") from None
    ordered = {name: count for name, (_, count) in lined_up.items()}
    miner = IntervalMiner(table, subject.decision, ordered, thresholds, options.certain, then)
    rules = _search(miner, options)
    notes = []
    if joined := [name for name in scales if _joins_values(table[name])]:
        notes.append(
            f"Intervals end at up to {ends:,} quantiles of {', '.join(joined)} "
            f"(see {named('max_ends')})."
        )
    if options.digest and options.top is None and len(rules) == _DIGEST_LENGTH:
        notes.append(f"These are the first {_DIGEST_LENGTH:,} of the digest (see {named('top')}).")
    return replace(rules, notes=tuple(notes))


def _search(miner: IntervalMiner, options: MineOptions) -> Rules:
    try:
        if options.by_validity:
            return miner.digest(options.top or _DIGEST_LENGTH)
        return miner.most_general()
    except TooManyIntervalsError as error:
        fix = f"{'lower' if options.by_validity else 'use'} {named('top')}"
        limits = f"{named('max_length')} or {named('max_ends')}"
        raise InputError(f"{error}; {fix}, or lower {limits}") from None


def _joins_values(column: Column) -> bool:
    return any(isinstance(value, Interval) and value.low != value.high for value in column.domain)
