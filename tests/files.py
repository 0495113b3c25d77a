"""Awkward text, and small tables and releases, for the tests of reading and publishing."""

from fractions import Fraction
from pathlib import Path

from dilute.options.reading import ReadingOptions
from dilute.preparation.prepared import Prepared
from dilute.preparation.recipe import Recipe
from dilute.releases.checking import check_release
from dilute.releases.manifest import Manifest
from dilute.releases.saving import save_release
from dilute.tables.reading import read_table, reread_table
from mining.table import Table
from mining.thresholds import Thresholds

STORED = Path(__file__).with_name("stored") / "0.1.0"

PIECES = [
    *"{}|\\?,;\t\"'\r\n =+-@#%aA0é\0\x1b\ufeff\xa0\u2028\U0001f600",
    *["\r\n", "(blank)", "NA", "007", "sep=", "-1", "{a|b}"],
]

# Tables 1 and 5 of the dilution paper. Their thresholds are support 0.1 and accuracy 1.
TABLE_1 = "A,B,C,D\n3,1,1,1\n2,1,1,1\n1,1,1,2\n3,1,2,1\n3,1,1,1\n2,2,2,2\n1,2,1,2\n2,2,2,2\n"
TABLE_5 = """A,B,C,D
3,{1|2},{1|2},1
2,1,1,1
{1|2|3},1,1,2
{1|2|3},1,2,1
{1|2|3},{1|2},{1|2},{1|2}
2,{1|2},2,2
1,{1|2},{1|2},2
{1|2|3},2,{1|2},2
"""
THRESHOLDS = Thresholds(Fraction("0.1"), Fraction(1))


def awkward_text(random):
    return "".join(random.choices(PIECES, k=random.randint(1, 5)))


def cells_of(table):
    """A table as plain data: a value, a frozenset or None for each cell, by heading."""

    def plain(members):
        return members and (members[0] if len(members) == 1 else frozenset(members))

    return {c.name: [plain(c.cell(code)) for code in c.codes] for c in table.columns}


def read(source, **options):
    return read_table(source, ReadingOptions.parse(options))


def read_as_version_1(source, **record):
    return reread_table(source, ReadingOptions(), record | {"version": 1})


def table_of(text):
    """The table in CSV text that has no quotes or escapes."""
    names, *rows = (line.split(",") for line in text.splitlines())
    columns = zip(*rows, strict=True)
    cells = [[cell.strip("{}").split("|") for cell in column] for column in columns]
    return Table.of(dict(zip(names, cells, strict=True)))


def publish(prepared, widened, thresholds, out=None, budget=0, force=False, entries=None, **given):
    manifest = Manifest.of(prepared, thresholds, budget, entries)
    checked = check_release(prepared, widened, manifest, **given)
    if out:
        save_release(checked, out, force=force)
    return checked


def publish_as_is(original, widened, out=None, thresholds=THRESHOLDS, **given):
    """Publish a widening of a table whose last column is the decision."""
    prepared = Prepared(original, original, original.names[-1], Recipe.as_is())
    return publish(prepared, widened, thresholds, out, **given)
