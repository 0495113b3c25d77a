"""The stated limits on a prepared table and on the work of mining it."""

from collections.abc import Iterator
from contextlib import contextmanager

from dilute.errors import InputError, named
from mining.apriori import TooManyImplicationsError
from mining.table import Table

MAX_COLUMNS = 1_000
MAX_VALUES = 2_000  # in one column
MAX_ROWS_BY_VALUES = 4_000_000_000  # which keeps the miner's bit sets within 1 GB


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"the table has {columns:,} columns and the limit is {MAX_COLUMNS:,}; "
            f"leave some out with {named('drop')}"
        )


def check_size(table: Table) -> None:
    """Refuse a table that has too many values to mine."""
    largest = max(table.columns, key=lambda column: len(column.domain))
    fix = f"leave {largest.name!r} out with {named('drop')}, or let preparation bin or pool it"
    if len(largest.domain) > MAX_VALUES:
        raise InputError(
            f"a column has {len(largest.domain):,} values and the limit is {MAX_VALUES:,}; {fix}"
        )
    values = sum(len(column.domain) for column in table.columns)
    if len(table) * values > MAX_ROWS_BY_VALUES:
        raise InputError(
            f"{len(table):,} rows times {values:,} values is past the limit of "
            f"{MAX_ROWS_BY_VALUES:,}; use fewer rows, or {fix}"
        )


@contextmanager
def refusing_too_many() -> Iterator[None]:
    """Turn the miner's refusal into one that says what to lower."""
    try:
        yield
    except TooManyImplicationsError as error:
        raise InputError(
            f"{error}; lower {named('max_length')}, raise {named('support')}, "
            f"or leave columns out with {named('drop')}"
        ) from None
