"""Which column says whose each row is, in a table with several rows to a person."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from dilute.preparation import identifiers, vocabulary
from dilute.preparation.profile import FEW, Profile
from mining.compiled import Ints
from mining.table import Column, Table

_LEAST_FILLED = 0.9
_MOSTLY_DISTINCT = 0.95  # of the rows; a few namesakes or duplicates leave a column unique
_LEAST_UNNAMED = 6  # people; nothing tells fewer from the arms of a trial
_MOST_SHARE = 0.25  # of the rows, for one person
_ROWS = 50_000  # enough to see what stays the same for a person
_SLIPS = 0.02
_LEAST_EVIDENCE = 10  # changes that chance would have made


def number_people(column: Column) -> Ints:
    """Each row's person, from 0. Rows with no identifier may all be one person's, so they are."""
    used = np.bincount(column.codes + 1) > 0
    return np.asarray((used.cumsum() - 1)[column.codes + 1])


def find_person(profiles: Sequence[Profile], table: Table) -> str | None:
    """The identifier among `profiles` that repeats, unless each row is plainly another person."""
    rows = len(table)
    filled = [p for p in profiles if p.counts[p.filled].sum() >= _LEAST_FILLED * rows]
    marks = {p: identifiers.why_personal(p) for p in filled}
    if headed := [p for p in filled if identifiers.heading_numbers_people(p)]:
        best = max(headed, key=lambda p: len(p.filled))
        return best.column.name if best.counts[best.filled].max() > 1 else None
    # A row's doctor or town is not whose the row is.
    filled = [p for p in filled if not p.says(vocabulary.NAMED_PEOPLE | vocabulary.ANY_FACT)]
    unique = [p for p in filled if len(p.filled) >= _MOSTLY_DISTINCT * rows]
    if own := [p for p in unique if marks[p]]:
        best = max(own, key=lambda p: len(p.filled))
        return best.column.name if len(best.filled) < rows else None
    has_row_key = any(map(identifiers.why_identifying, unique))
    repeating = [
        p
        for p in filled
        if p not in unique and _stands_for_people(p, marks[p], table, has_row_key=has_row_key)
    ]
    # A person's income can look like a number for them, and namesakes share a name.
    repeating.sort(key=lambda p: (p.measure is not None and not marks[p], -len(p.filled)))
    repeating = repeating or [p for p in unique if identifiers.is_key(p) and len(p.filled) < rows]
    return repeating[0].column.name if repeating else None


def _stands_for_people(
    profile: Profile, mark: str | None, table: Table, *, has_row_key: bool
) -> bool:
    """The less that values look like identifiers, the more their rows must behave like people's.

    A person's rows often stand together, are equally many, and agree in other columns.
    """
    counts = profile.counts[profile.filled]
    many = len(counts) > 2 * FEW
    if mark == identifiers.NAMES:  # a given name or a surname alone is shared
        are_whole = identifiers.look_like_full_names(profile)
        if are_whole and not has_row_key and (many or _says_name(profile)):
            return len(counts) > 1
    elif mark and many:
        return True
    if many and identifiers.is_key(profile):
        return True
    if len(counts) < _LEAST_UNNAMED or counts.max() > _MOST_SHARE * counts.sum():
        return False
    looks_so = bool(mark) or identifiers.is_key(profile) or identifiers.looks_like_labels(profile)
    is_enough = looks_so or many or (len(counts) > FEW and not has_row_key)
    if not is_enough or (profile.measure and not (looks_so or _is_counter(profile))):
        return False
    codes = profile.column.codes
    together = np.count_nonzero(np.diff(codes)) < 1.1 * len(counts)
    balanced = counts.min() == counts.max()
    if (together and balanced and (looks_so or many)) or (
        looks_so and len(counts) > FEW and (together or balanced)
    ):
        return True
    traits = list(_traits(profile, table))
    if traits and together and many and profile.measure:
        return True
    # A town settles its county and so its country; a person settles things that are unrelated.
    return any(
        len(np.unique(a.astype(np.int64) << 32 | b + 1)) > 1.1 * max(len(set(a)), len(set(b)))
        for a, b in combinations(traits[:FEW], 2)
    )


def _says_name(profile: Profile) -> bool:
    return bool(vocabulary.PERSONAL_NAME.fullmatch("".join(profile.words)))


def _is_counter(profile: Profile) -> bool:
    """Whole numbers with few gaps between them."""
    assert profile.measure is not None
    if profile.measure.is_date or profile.share_matching(r"\d+") < 1:
        return False
    return bool(np.ptp(profile.measure.values[profile.filled]) < 2 * len(profile.filled))


def _traits(profile: Profile, table: Table) -> Iterator[Ints]:
    """The columns that stay the same within each of its values, other than its labels or bands."""
    rows = np.flatnonzero(profile.column.single[:_ROWS])
    codes = profile.column.codes[rows]
    order = np.argsort(profile.measure.values[codes] if profile.measure else codes, kind="stable")
    within = np.diff(codes[order]) == 0
    if within.all():
        return
    for column in table.columns:
        trait = column.codes[rows[order]]
        changes = np.diff(trait) != 0
        by_chance = changes[~within].mean() * within.sum()
        is_steady = by_chance >= _LEAST_EVIDENCE and changes[within].sum() <= _SLIPS * by_chance
        if is_steady and changes[~within].sum() > 1.5 * len(np.unique(trait)):
            yield trait[1:][~within]
