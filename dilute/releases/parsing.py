"""Reading a release exactly as it is written: nothing is skipped, merged or prepared."""

from collections.abc import Mapping

from dilute.errors import InputError, named
from dilute.options.reading import ReadingOptions
from dilute.tables.cells import parse_cell
from dilute.tables.columns import encode
from dilute.tables.delimited import read_delimited
from dilute.tables.grid import Texts, TextTable
from dilute.tables.layout import find_table
from mining.table import Column, Table

Domains = Mapping[str, tuple[str, ...]]

ONE_HEADER_ROW = ReadingOptions(header_rows=1)


class ForeignValueError(InputError):
    """A release holds a value that is not in its column's domain."""


def parse_release(data: bytes, label: str, domains: Domains) -> Table:
    texts = find_table(read_delimited(data, label, ","), ONE_HEADER_ROW)
    return over_domains(texts, label, domains)


def over_domains(texts: TextTable, label: str, domains: Domains) -> Table:
    """The texts as a table with exactly the given columns, in their order."""
    if missing := [name for name in domains if name not in texts.columns]:
        raise InputError(f"{label} has no column {missing[0]!r}; check that it is the right file")
    if extra := [name for name in texts.columns if name not in domains]:
        raise InputError(
            f"{label} has an unexpected column, {extra[0]!r}; check that it is the right file, "
            f"with its own manifest or the options that made it, such as {named('as_is', True)}"
        )
    return Table(
        tuple(_column(n, texts.columns[n], domain, label) for n, domain in domains.items())
    )


def _column(name: str, texts: Texts, domain: tuple[str, ...], label: str) -> Column:
    try:
        return encode(name, list(map(parse_cell, texts.distinct)), domain).take(texts.codes)
    except KeyError as error:
        raise ForeignValueError(
            f"{label} has the value {error} in column {name!r}, outside its domain; check that it "
            "is unedited, with its own manifest or the options that made it, "
            f"such as {named('as_is', True)}"
        ) from None
