"""Spotting columns that identify people: by their values' shape, their heading, or their variety.

A heading alone often misleads: `address` may hold U and R, and `phone` yes and no.
"""

import re

import numpy as np

from dilute.preparation import vocabulary
from dilute.preparation.profile import FEW, Profile
from mining.compiled import Floats

SMALL_TABLE = 100  # rows; up to here, every value is rare
RARE = 5  # rows

_MOST_CATEGORIES = 1_000
_SHAPES = {
    "e-mail addresses": r".*[\w.+-]@[\w-]+\.\w.*",
    "web addresses": r"(?i)(https?://|www\.)\S+",
    "network addresses": r"(?i)(?!\d+(\.\d{3}){3}$)\d{1,3}(\.\d{1,3}){3}|(\w\w[:-]){5}\w\w",
    "keys": r"(?i)\{?(?=.*[a-f])(?=.*\d)[\da-f]{8}(-?[\da-f]{4}){2,}\}?",
    "account numbers": r"\d{3}-\d\d-\d{4}|(\d{4}[ -]){3}\d{4}|[A-Z]{2}\d\d( ?[A-Z\d]){12,30}",
    "phone numbers": r"[+0]\d([ ()/-]*\d){7,13}|(\+?1[ .-])?\(?\d{3}[ ).-]+\d{3}[ .-]\d{4}(x\d+)?",
    "postcodes": r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|\d{5}-\d{4}",
    "street addresses": r"(?is)\d+\w? (?!wheel).+ (street|st|road|rd|avenue|ave|lane|drive)\b.*",
}
_FULL_NAME = r"[^\W\d][^\s\d]*( [^\s\d]+){1,3}"


def why_identifying(profile: Profile) -> str | None:
    """What makes this column unfit for release, if anything."""
    if not len(profile.filled):
        return None
    is_date = profile.measure is not None and profile.measure.is_date
    if is_date and not _heading_names_identifier(profile):
        return None
    for kind, shape in _SHAPES.items():
        if profile.share_matching(shape) >= 0.5:
            return kind
    if _holds_names(profile):
        return "names"
    if _heading_names_identifier(profile):
        return "an identifier, by its heading"
    if profile.measure is None or holds_codes(profile):
        return _why_too_varied(profile)
    return "serial numbers" if _holds_serials(profile, profile.measure.values) else None


def holds_codes(profile: Profile) -> bool:
    """Are these digits labels, such as 007 or a postcode, rather than amounts?"""
    if profile.share_matching(r"\d+") < 0.8 or (profile.measure and profile.measure.is_date):
        return False
    is_named_so = vocabulary.CODES.intersection(profile.words[-1:])
    return bool(is_named_so) or profile.share_matching(r"0\d\d+") > 0


def _holds_names(profile: Profile) -> bool:
    """The less the heading says, the more the values must look like names."""
    if profile.measure is not None or _holds_answers(profile):
        return False
    if vocabulary.PERSONAL_NAME.fullmatch("".join(profile.words)):
        return True
    distinct, last_word = len(profile.sample), "".join(profile.words[-1:])
    named = sum(map(_is_personal_name, profile.sample)) / distinct
    are_full = profile.share_matching(_FULL_NAME) >= 0.8
    if named >= 0.4 and (distinct > 2 or are_full):
        return True
    if sum(text[0].isupper() for text in profile.sample) < 0.8 * distinct:
        return False
    if last_word in vocabulary.NAMED_PEOPLE:
        return distinct > 2 or are_full or named > 0
    if last_word in vocabulary.DESCRIBED_PEOPLE | vocabulary.NUMBERED_PEOPLE:
        return named > 0 or (are_full and distinct > FEW / 2)
    return are_full and named >= 0.15 and distinct > FEW


def _is_personal_name(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.casefold()[:100])
    if not 0 < len(words) <= 5:
        return False
    given = words[1] if "," in text and len(words) > 1 else words[0]
    return given in vocabulary.GIVEN_NAMES or (len(words) > 1 and given in vocabulary.TITLES)


def _holds_answers(profile: Profile) -> bool:
    return all(len(t) == 1 or t.lower() in vocabulary.ANSWERS for t in profile.sample)


def _heading_names_identifier(profile: Profile) -> bool:
    words, distinct = profile.words, len(profile.filled)
    if distinct <= 2 and _holds_answers(profile):
        return False
    if profile.measure is not None and profile.share_matching(r"-?\d+[.,]\d*[1-9]\d*") > 0.5:
        return False  # fractions are amounts, whatever the heading
    if vocabulary.PERSONAL_KEY.fullmatch("".join(words)):
        return True
    if "".join(words) in vocabulary.NUMBERED_PEOPLE and profile.share_matching(r"\D*\d+") >= 0.9:
        return distinct > 2
    is_varied = distinct > FEW or distinct > max(profile.counts[profile.filled].sum() * 0.7, 2)
    if not (is_varied and words):
        return False
    if words[0] == "id" or words[-1] in vocabulary.KEYS:
        return True
    is_contact = bool(vocabulary.CONTACTS.intersection(words[-2:]))
    if profile.measure is None:
        return is_contact and words[-1] not in vocabulary.KINDS
    is_long = profile.share_matching(r"[\d .]{4,}") >= 0.8
    is_postcode = is_contact and words[-1] == "code"
    return is_long and (is_postcode or words[-1] in vocabulary.NUMBERS | vocabulary.CONTACTS)


def _holds_serials(profile: Profile, values: Floats) -> bool:
    """Whole numbers that count the rows, or that are too distinct or too long to be amounts."""
    if profile.share_matching(r"\d+(\.0)?") < 0.95:
        return False
    numbers = values[profile.filled][np.isfinite(values[profile.filled])]
    distinct, span = len(numbers), float(np.ptp(numbers)) + 1
    same_width = len({len(text) for text in profile.sample}) == 1
    if same_width and numbers.min() >= 1e8 and (numbers % 100 != 0).mean() > 0.5:
        return True
    if distinct < max(0.99 * profile.counts[profile.filled].sum(), 5):
        return False
    expected_repeats = distinct**2 / (2 * span)
    return span == distinct or expected_repeats > 10 + distinct / 50


def _why_too_varied(profile: Profile) -> str | None:
    counts = profile.counts[profile.filled]
    distinct, rows = len(counts), int(counts.sum())
    is_prose = profile.share_matching(r"(?s)(\S+\s+){5,}.*") >= 0.5
    if distinct > rows / 2 and (is_prose or vocabulary.NOTES.intersection(profile.words[-1:])):
        return "free text"
    if distinct > max(0.85 * rows, 3) or distinct > max(rows / 2, FEW):
        return "nearly every row has its own value"
    if len(profile.column) > SMALL_TABLE and distinct > FEW:
        if counts[counts < RARE].sum() > rows / 2:
            return "free text" if is_prose else "most rows have a rare value"
        is_numbered = profile.share_matching(r"\D*\d{4,}\D*") >= 0.9
        if is_numbered and distinct > 2 * FEW and counts.max() < rows / 20:
            return "numbered labels that each cover few rows"
    return "too many values" if (counts >= RARE).sum() > _MOST_CATEGORIES else None
