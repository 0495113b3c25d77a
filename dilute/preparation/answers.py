"""Questions that allow several answers, such as `bike;car` or `1,3`: a column for each answer."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dilute.preparation.identifiers import why_personal
from dilute.preparation.profile import Profile
from dilute.tables.cells import BLANK, spelling_key
from mining.table import UNKNOWN, Column

YES, NO = "yes", "no"

_SEPARATORS = (";", "|", "\n", ",", " / ", "\u3001", "\uff0c", "\uff1b", " ")
_MOST_ANSWERS = 40
_LEAST_COVERED = 0.8  # of all mentions, by common answers; the rest are written in
_SLIPS = 0.02
_LEAST_UNSORTED_PAIRS = 30  # among so many fractions, some would be like 2,2


@dataclass(frozen=True)
class Answer:
    """One answer to the question in a raw column."""

    question: str
    separator: str
    text: str

    @property
    def heading(self) -> str:
        return f"{self.question}: {self.text}"

    def column(self, question: Column) -> Column:
        """Whether each row gives this answer. A blank gives none."""
        key = spelling_key(self.text)
        given = [key in map(spelling_key, _parts(v, self.separator)) for v in question.domain]
        lookup = np.array([*given, *[UNKNOWN] * (len(question.sets) + 1)], np.int32)
        return Column.plain(self.heading, (NO, YES), lookup[question.codes])


def find_answers(profile: Profile, min_count: int) -> list[Answer]:
    """The answers that `min_count` rows give, if this column's values are lists of answers."""
    column = profile.column
    for separator in _SEPARATORS:
        if not _are_lists([_parts(text, separator) for text in profile.sample], separator):
            continue
        rows: Counter[str] = Counter()
        for index in profile.filled.tolist():
            parts = _parts(column.domain[index], separator)
            rows.update(dict.fromkeys(parts, int(profile.counts[index])))
        common = sorted(text for text, count in rows.items() if count >= min_count)
        if sum(rows[text] for text in common) >= _LEAST_COVERED * rows.total():
            texts = {spelling_key(text): text for text in common}.values()
            are_personal = why_personal(Profile(Column.of(column.name, texts)))
            if 2 <= len(texts) <= _MOST_ANSWERS and not (are_personal or why_personal(profile)):
                return [Answer(column.name, separator, text) for text in texts]
    return []


def _parts(text: str, separator: str) -> list[str]:
    """The answers in a cell, which may be written as a list: `["bike", "car"]`."""
    if text.startswith("[") and text.endswith("]"):
        return [part for raw in text[1:-1].split(separator) if (part := raw.strip(" '\""))]
    return [] if text == BLANK else [part for raw in text.split(separator) if (part := raw.strip())]


def _are_lists(cells: list[list[str]], separator: str) -> bool:
    """Lists vary in length and repeat nothing, and their answers combine freely.

    So many an answer lies between others, unlike the words of `very good` or the halves of `2,5`;
    and many a one is followed by different ones, unlike the parts of `Leeds, England, UK`.
    """
    lists = [cell for cell in cells if len(cell) > 1]
    if len(lists) < 3 or len({len(cell) for cell in cells}) < 2:
        return False
    if sum(len(set(cell)) < len(cell) for cell in lists) > _SLIPS * len(lists):
        return False
    mentions = Counter(part for cell in lists for part in cell)
    repeated = {part for part, count in mentions.items() if count > 1}
    neighbours = {pair for cell in lists for pair in pairwise(cell)}
    successors = Counter(first for first, _ in neighbours)
    between = {second for _, second in neighbours if second in successors} & repeated
    branching = sum(count > 1 for count in successors.values())
    if not 3 <= len(repeated) <= min(_MOST_ANSWERS, 4 * len(between), 4 * branching):
        return False
    if separator == " ":  # as form software writes codes; names and sentences are no lists
        alone = {cell[0] for cell in cells if len(cell) == 1}
        return 2 * len(alone & repeated) > len(repeated) and all(p == p.lower() for p in mentions)
    if all(len(cell) == 2 and re.fullmatch(r"-?\d+,\d+", separator.join(cell)) for cell in lists):
        are_sorted = all(float(first) < float(second) for first, second in lists)
        alone = {cell[0] for cell in cells if len(cell) == 1}
        stand_alone = 3 * len(alone & mentions.keys()) >= 2 * len(mentions)
        return stand_alone and (are_sorted or len(lists) >= _LEAST_UNSORTED_PAIRS)
    return True
