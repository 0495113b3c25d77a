"""Which column says whose each row is, in a table with several rows to a person."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from dilute.preparation import identifiers, vocabulary
from dilute.preparation.profile import FEW, Profile
from mining.compiled import Ints
from mining.table import Column

_LEAST_FILLED = 0.9
_MOSTLY_DISTINCT = 0.95  # of the rows; a few namesakes or duplicates leave a column unique
_LEAST_UNNAMED = 6  # people; nothing tells fewer from the arms of a trial
_MOST_SHARE = 0.25  # of the rows, for one person
_LONGEST_RUN = 30  # rows; longer ones suggest a table sorted by some category
_ROWS = 50_000  # enough to see what stays the same for a person
_SLIPS = 0.02
_LEAST_EVIDENCE = 10  # changes that chance would have made


def number_people(column: Column) -> Ints:
    """Each row's person, from 0. Rows with no identifier may all be one person's, so they are."""
    used = np.bincount(column.codes + 1) > 0
    return np.asarray((used.cumsum() - 1)[column.codes + 1])


def find_person(candidates: Sequence[Profile], table: Sequence[Profile]) -> str | None:
    """The identifier that repeats, unless each row is plainly another person."""
    rows = len(table[0].column)
    filled = [p for p in candidates if p.counts[p.filled].sum() >= _LEAST_FILLED * rows]
    found = [p for p in filled if identifiers.heading_numbers_people(p)]
    # A row's doctor, town or salary does not say whose it is.
    others = vocabulary.NAMED_PEOPLE | vocabulary.ANY_FACT | vocabulary.SENSITIVE
    filled = [p for p in filled if not p.says(others)]
    unique = [p for p in filled if len(p.filled) >= _MOSTLY_DISTINCT * rows]
    found = found or [p for p in unique if identifiers.why_personal(p)]
    if not found:
        has_row_key = any(map(identifiers.why_identifying, unique))
        found = [p for p in filled if p not in unique and _stands_for_people(p, table, has_row_key)]
        # A person's pay can look like a number for them.
        found = [p for p in found if not p.measure] or found
    found = found or [p for p in unique if identifiers.is_key(p)]
    # Namesakes share a name, so the finest is the truest.
    best = max(found, key=lambda p: len(p.filled), default=None)
    return best.column.name if best and best.counts[best.filled].max() > 1 else None


def _stands_for_people(profile: Profile, table: Sequence[Profile], has_row_key: bool) -> bool:
    """The less that values look like identifiers, the more their rows must behave like people's."""
    counts = profile.counts[profile.filled]
    several, many = len(counts) > FEW, len(counts) > 2 * FEW
    if _is_plainly_personal(profile, many, has_row_key):
        return True
    if len(counts) < _LEAST_UNNAMED or counts.max() > _MOST_SHARE * counts.sum():
        return False
    looks_so = identifiers.looks_like_labels(profile)
    may_be_label = not profile.measure or _is_counter(profile)
    if not (looks_so or (may_be_label and (many or (several and not has_row_key)))):
        return False
    together = np.count_nonzero(np.diff(profile.column.codes)) < 1.1 * len(counts)
    balanced = counts.min() == counts.max()
    in_short_runs = together and np.median(counts) <= _LONGEST_RUN
    if looks_so and ((together and balanced) or (several and (in_short_runs or balanced))):
        return True
    if together and many:
        # A table may as well be sorted by town, whose rows are many, or by age.
        is_label = not profile.measure or _is_counter(profile, from_one=True)
        if balanced or (is_label and np.median(counts) <= FEW):
            return True
    return _has_traits(profile, table)


def _is_plainly_personal(profile: Profile, many: bool, has_row_key: bool) -> bool:
    kind = identifiers.why_personal(profile)
    if kind != identifiers.NAMES:
        return many and (kind is not None or identifiers.is_key(profile))
    # A given name or a surname alone is shared, and beside a key a name may be a manager's.
    is_headed = bool(vocabulary.PERSONAL_NAME.fullmatch("".join(profile.words)))
    return identifiers.look_like_full_names(profile) and not has_row_key and (many or is_headed)


def _is_counter(profile: Profile, *, from_one: bool = False) -> bool:
    """Whole numbers with few gaps between them, and perhaps from 1, 101 or 1001."""
    if profile.measure is None or profile.holds_dates or profile.share_matching(r"\d+") < 1:
        return False
    numbers = profile.measure.values[profile.filled]
    return bool(np.ptp(numbers) < 2 * len(numbers) and (numbers.min() % 100 == 1 or not from_one))


def _has_traits(profile: Profile, table: Sequence[Profile]) -> bool:
    """Does each value settle a date, such as of birth, or two things that are unrelated?

    A town settles its county and so its country, and a code its label. Neither counts.
    """
    rows = np.flatnonzero(profile.column.single[:_ROWS])
    codes = profile.column.codes[rows]
    order = np.argsort(profile.measure.values[codes] if profile.measure else codes, kind="stable")
    within = np.diff(codes[order]) == 0
    traits = []
    for other in table if not within.all() else ():
        cells = other.column.codes[rows[order]]
        changes = np.diff(cells) != 0
        by_chance = changes[~within].mean() * within.sum()
        if by_chance < _LEAST_EVIDENCE or changes[within].sum() > _SLIPS * by_chance:
            continue
        trait = cells[1:][~within]
        if other.measure and other.holds_dates:
            steps = np.diff(other.measure.values[trait[trait < len(other.column.domain)]])
            if min((steps > 0).sum(), (steps < 0).sum()) > len(trait) / 5:  # unlike a week's date
                return True
        if changes[~within].sum() > 1.5 * len(set(trait)):
            traits.append(trait.tolist())
    return any(
        len(set(zip(a, b, strict=True))) > 1.1 * max(len(set(a)), len(set(b)))
        for a, b in combinations(traits[:FEW], 2)
    )
