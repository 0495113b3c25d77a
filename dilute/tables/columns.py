"""From a column of texts to a column of values and sets."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from dilute.errors import named
from dilute.tables.cells import BLANK, parse_cell, spelling_key
from dilute.tables.grid import Texts
from dilute.tables.limits import check_sets
from mining.table import UNKNOWN, Column

Members = tuple[str, ...] | None
_EXAMPLES = 3


def read_column(
    name: str, texts: Texts, unknown: Sequence[str], keep_spellings: bool
) -> tuple[Column, list[str]]:
    """The column, with its values sorted as its domain, and notes on what was done to them."""
    cells = _parse(texts.distinct, unknown)
    values = {value for cell in cells if cell for value in cell}
    notes = _notes_on_broken_sets(name, texts.distinct, values)
    if not keep_spellings and len(set(map(spelling_key, values))) < len(values):
        usual = _usual_spellings(cells, texts.counts().tolist())
        cells = [cell and tuple({usual.get(value, value) for value in cell}) for cell in cells]
        values -= usual.keys()
        notes.append(_note_on_spellings(name, usual))
    return encode(name, cells, sorted(values)).take(texts.codes), notes


def encode(name: str, cells: Sequence[Members], domain: Sequence[str]) -> Column:
    """A column of the given cells. A value outside the domain raises KeyError."""
    position = dict(zip(domain, range(len(domain)), strict=True))
    codes = np.array([position[cell[0]] if cell else UNKNOWN for cell in cells], np.int32)
    wide = {row: cell for row, cell in enumerate(cells) if cell and len(cell) > 1}
    if not wide:
        return Column.plain(name, domain, codes)
    check_sets(name, len(wide), len(domain))
    flags = np.zeros((len(wide), len(domain)), np.bool_)
    owners = np.repeat(np.arange(len(wide)), [len(cell) for cell in wide.values()])
    flags[owners, [position[value] for cell in wide.values() for value in cell]] = True
    # `{a|b}` and `{b|a}` are one set.
    packed = np.packbits(flags, axis=1)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    codes[list(wide)] = len(domain) + which
    return Column(name, tuple(domain), codes, flags[first])


def _parse(texts: list[str], unknown: Sequence[str]) -> list[Members]:
    if not unknown:
        return list(map(parse_cell, texts))
    keys = set(map(unknown_key, unknown))
    return [None if unknown_key(text) in keys else parse_cell(text) for text in texts]


def unknown_key(text: str) -> str:
    return spelling_key(text.strip() or BLANK)


def _usual_spellings(cells: list[Members], counts: list[int]) -> dict[str, str]:
    """For each spelling that has a commoner one, the commonest. Row order breaks no ties."""
    rows: Counter[str] = Counter()
    for cell, count in zip(cells, counts, strict=True):
        for value in cell or ():
            rows[value] += count
    spellings = defaultdict(list)
    for value in sorted(rows, key=lambda value: (-rows[value], value)):
        spellings[spelling_key(value)].append(value)
    return {other: usual for usual, *others in spellings.values() for other in others}


def _note_on_spellings(name: str, usual: dict[str, str]) -> str:
    examples = ", ".join(f"{other!r} as {usual[other]!r}" for other in sorted(usual)[:_EXAMPLES])
    more = f" and {len(usual) - _EXAMPLES:,} more" if len(usual) > _EXAMPLES else ""
    keep = named("keep_spellings", True)
    return f"{name}: merged spellings, reading {examples}{more}; {keep} keeps them apart"


def _notes_on_broken_sets(name: str, texts: list[str], values: set[str]) -> list[str]:
    broken = (text for text in texts if text[:1] == "{" and "|" in text and text in values)
    example = next(broken, None)
    return [f"{name}: {example!r} is not a well-formed set, so it is one value"] if example else []
