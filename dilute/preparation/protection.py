"""Proposing quasi-identifiers and sensitive columns."""

import numpy as np

from dilute.preparation import vocabulary
from dilute.preparation.prepared import Prepared
from dilute.preparation.profile import Profile
from dilute.preparation.recoding import count_people
from mining.table import Column

_MOST_QUASI = 5
# The share of rows in groups that are too small. Widening more of them usually breaks a rule.
_MOST_TO_REGROUP = 0.2
_YOUNGEST, _OLDEST = (10, 25), (55, 105)  # in a column of ages with no telling heading


def propose_quasi(prepared: Prepared, min_group: int) -> list[str]:
    """A handful of the best known facts about a person, as far as groups stay within reach."""
    profiles = [Profile(prepared.raw[n]) for n in prepared.mined.names if n != prepared.decision]
    facts = [[p for p in profiles if p.says(words)] for words in vocabulary.KNOWN_FACTS]
    facts[0] = facts[0] or [p for p in profiles if _holds_ages(p)][:1]
    facts[1] = facts[1] or [p for p in profiles if _holds_sexes(p)]
    chosen: list[str] = []
    groups = np.zeros(len(prepared.table), np.int64)
    # Of `age` and `car_age` the plainer heading, and of `JobRole` and `JobLevel` the text.
    for found in filter(None, facts):
        name = min(found, key=lambda p: (len(p.words), p.measure is not None)).column.name
        finer = np.unique(groups << 32 | prepared.table[name].codes + 1, return_inverse=True)[1]
        sizes = count_people(Column.plain("", [""] * (finer.max() + 1), finer), prepared.people)
        is_in_reach = (sizes[finer] < min_group).mean() <= _MOST_TO_REGROUP
        if is_in_reach and name not in chosen and len(chosen) < _MOST_QUASI:
            chosen.append(name)
            groups = finer
    return chosen


def propose_sensitive(prepared: Prepared, quasi: list[str]) -> list[str]:
    """The columns whose headings say so or, failing any, the decision of people in groups."""
    others = [Profile(column) for column in prepared.mined.columns if column.name not in quasi]
    found = [p.column.name for p in others if p.says(vocabulary.SENSITIVE)]
    return found or ([prepared.decision] if quasi and prepared.decision not in quasi else [])


def _holds_sexes(profile: Profile) -> bool:
    return len(vocabulary.SEXES.intersection(map(vocabulary.fold, profile.sample))) >= max(
        2, len(profile.filled) - 2
    )


def _holds_ages(profile: Profile) -> bool:
    if profile.measure is None or profile.share_matching(r"\d+") < 0.9:
        return False
    values = profile.measure.values[profile.filled]
    low, high = np.nanmin(values), np.nanmax(values)
    return bool(_YOUNGEST[0] <= low <= _YOUNGEST[1] and _OLDEST[0] <= high <= _OLDEST[1])
